import { readFileSync, statSync } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { InputError, messageOf, within } from '../finding/input-error.ts';
import { type Json, MAX_NESTING, nestsDeeperThan } from '../finding/json.ts';

const MAX_DOCUMENT_MIB = 128;

/** Says in plain words why `file` could not be read or written. */
export function fileError(file: string, error: unknown): InputError {
  const { errno } = error as NodeJS.ErrnoException;
  const reason = getSystemErrorMap().get(errno ?? 0)?.[1] ?? messageOf(error);
  return new InputError(`${file}: ${reason}`, { cause: error });
}

/** The text of a UTF-8 file, or of standard input for `-`. */
export function readText(file: string): string {
  try {
    if (file !== '-' && statSync(file).size > MAX_DOCUMENT_MIB * 2 ** 20) {
      throw new Error(`is larger than the limit of ${MAX_DOCUMENT_MIB} MiB`);
    }
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file === '-' ? 0 : file));
  } catch (error) {
    throw fileError(file, error);
  }
}

export function refuseDeepNesting(value: Json): Json {
  if (!nestsDeeperThan(value, MAX_NESTING)) return value;
  throw new InputError(`nests deeper than the limit of ${MAX_NESTING} levels`);
}

/** Parses JSON text. The error gives the line and column where the parser gives a position. */
export function parseJson(text: string): Json {
  if (text.trim() === '') throw new InputError('is empty');
  let value: Json;
  try {
    value = JSON.parse(text) as Json;
  } catch (error) {
    const reason = messageOf(error).replace(/(?: in JSON)? at position (\d+).*/, (_, offset) => {
      const lines = text.slice(0, Number(offset)).split('\n');
      return ` at line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
    });
    throw new InputError(`is not valid JSON: ${reason.replace(/\s+/g, ' ')}`, { cause: error });
  }
  return refuseDeepNesting(value);
}

export function readJson(file: string): Json {
  const text = readText(file);
  return within(file, () => parseJson(text));
}

export function isYamlFile(file: string): boolean {
  return /\.ya?ml$/i.test(file);
}

/** Reads JSON or, by the file's extension, YAML. The YAML parser is loaded only when needed. */
export async function readDocument(file: string): Promise<Json> {
  return isYamlFile(file) ? (await import('./read-yaml.ts')).readYaml(file) : readJson(file);
}
