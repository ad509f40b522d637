import { parse } from 'yaml';
import { InputError, messageOf, within } from '../finding/input-error.ts';
import type { Json } from '../finding/json.ts';
import { readText, refuseDeepNesting } from './read-document.ts';

const MAX_ALIASES = 10_000;

function parseYaml(text: string): Json {
  try {
    const options = { merge: true, schema: 'core', maxAliasCount: MAX_ALIASES };
    return parse(text, { ...options, logLevel: 'error' }) as Json;
  } catch (error) {
    const [reason = ''] = messageOf(error).split(':\n');
    throw new InputError(`is not valid YAML: ${reason}`, { cause: error });
  }
}

export function readYaml(file: string): Json {
  const text = readText(file);
  return within(file, () => refuseDeepNesting(parseYaml(text)));
}
