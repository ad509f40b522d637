import * as yaml from 'js-yaml';
import { InputError, within } from '../input-error.ts';
import { type Json, MAX_NESTING, TOO_DEEP } from '../json.ts';
import { atPlace } from './json-faults.ts';
import { readText } from './read-document.ts';
import { count } from '../text.ts';

const MAX_YAML_MIB = 64;
/** How many values and characters aliases may add to a document. */
const MAX_EXPANSION = 10_000_000;
const MAX_MERGED_KEYS = 1_000_000;

// js-yaml 5 refuses a closing bracket in the column of its key, which is how people type it.
// The published types of 4 lack its limits and its merge key.
const { merge } = (yaml as unknown as { types: { merge: yaml.Type } }).types;

const BEFORE_COLON = / *:(?![^\s,[\]{}])/y;
const LAST_WORD = /[^\s,[{]+(?= *$)/;
const MAX_NUMBER_LENGTH = 400;

/** A key is a name. Read as a number, `01` would become `1`, and `1.10` would become `1.1`. */
function keepKeyAsWritten(event: yaml.EventType, state: yaml.State): void {
  if (event === 'open' || state.kind !== 'scalar' || typeof state.result === 'string') return;
  const { input, position } = state;
  BEFORE_COLON.lastIndex = position;
  if (!BEFORE_COLON.test(input)) return;
  const before = input.slice(Math.max(0, position - MAX_NUMBER_LENGTH), position);
  state.result = LAST_WORD.exec(before)?.[0] ?? state.result;
}

const OPTIONS = {
  listener: keepKeyAsWritten,
  schema: yaml.CORE_SCHEMA.extend({ implicit: [merge] }),
  maxDepth: MAX_NESTING + 2,
  maxTotalMergeKeys: MAX_MERGED_KEYS,
};

/** Aliases share their value, so what is small here can be vast for whoever walks it. */
function refuseExpansion(root: Json, textLength: number): Json {
  let left = textLength + MAX_EXPANSION;
  function walk(value: Json, depth: number): void {
    left -= typeof value === 'string' ? value.length + 1 : 1;
    if (left < 0) {
      throw new InputError(
        `has aliases that add more than the limit of ${count(MAX_EXPANSION, 'character')}`,
      );
    }
    if (typeof value !== 'object' || value === null) return;
    if (depth === MAX_NESTING) throw new InputError(TOO_DEEP);
    for (const member of Object.values(value)) walk(member, depth + 1);
  }
  walk(root, 0);
  return root;
}

function faultOf(reason: string, place: string): string {
  if (reason.includes('maxDepth')) return `${TOO_DEEP} ${place}`;
  if (reason.includes('maxTotalMergeKeys')) {
    return `merges more than the limit of ${count(MAX_MERGED_KEYS, 'key')} ${place}`;
  }
  // These reasons quote the value, which may be a password.
  if (/\b(tag|alias)\b/.test(reason)) {
    return `is not valid YAML: an unknown alias or tag ends ${place}. Put a value that starts with * or ! in quotes.`;
  }
  return `is not valid YAML: ${reason} ${place}`;
}

function documentsOf(text: string): Json[] {
  try {
    return yaml.loadAll(text, null, OPTIONS) as Json[];
  } catch (error) {
    if (!(error instanceof yaml.YAMLException)) throw error;
    const { reason, mark } = error;
    // The exception is not kept as the cause: it quotes the lines around, which may hold a token.
    throw new InputError(faultOf(reason, atPlace(mark.line, mark.column)));
  }
}

export function readYaml(file: string): Json {
  const text = readText(file, MAX_YAML_MIB);
  return within(file, () => {
    const [document = null, ...others] = documentsOf(text).filter((each) => each !== null);
    if (others.length > 0) {
      throw new InputError(`holds ${others.length + 1} YAML documents. Keep one.`);
    }
    return refuseExpansion(document, text.length);
  });
}
