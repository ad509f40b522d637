import { type Json, jsonOrText, MAX_NESTING, textNestsDeeperThan } from '../../support/json.ts';
import { stringifyAsRead } from '../../support/numerals.ts';

/** A string, with its colon if it is a key, or a number. */
const TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|-?\d[\d.eE+-]*/g;
const UNIT = /\\u.{4}|\\.|[^]/g;

/** What became of the keys and the values of a document. */
export interface JsonChanges {
  keys: Map<string, string>;
  values: Map<unknown, Json>;
  /** How many keys it has, changed or not. */
  keyCount: number;
}

/** The object or list that a text holds as JSON, if it does. */
export function parseContainer(text: string): Json | undefined {
  if (!/^\s*[[{]/.test(text) || !/[\]}]$/.test(text.trimEnd())) return undefined;
  if (textNestsDeeperThan(text, MAX_NESTING)) return undefined;
  const parsed = jsonOrText(text);
  return typeof parsed === 'string' ? undefined : parsed;
}

/** Spells `mask` with the escapes that `token` has, so that both have the same length. */
function respell(token: string, mask: string): string {
  let index = 0;
  const inner = token.slice(1, -1).replace(UNIT, (spelling) => {
    const unit = mask.charAt(index++);
    if (spelling.length === 1) return unit;
    if (spelling.length === 2) return spelling;
    return `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
  return `"${inner}"`;
}

const countTokens = (text: string): number => text.match(TOKEN)?.length ?? 0;

/** Whether `text` may have more keys than were parsed from it, because one stands twice. */
export const mayRepeatKey = (text: string, { keyCount }: JsonChanges): boolean =>
  (text.match(/(?<!\\)"\s*:/g)?.length ?? 0) > keyCount;

/** The JSON text of `changed`, with the spacing and the spelling that `text` has. */
export function rewriteJson(text: string, changed: Json, { keys, values }: JsonChanges): string {
  const edited = text.replace(TOKEN, (token, quoted?: string, colon?: string) => {
    const value = JSON.parse(quoted ?? token) as string | number;
    const mask = colon ? keys.get(value as string) : values.get(value);
    if (mask === undefined) return token;
    const isAlike = quoted && typeof mask === 'string' && mask.length === String(value).length;
    return (isAlike ? respell(quoted, mask) : JSON.stringify(mask)) + (colon ?? '');
  });
  const plain = stringifyAsRead(changed);
  // A key that stands twice has a value that parsing hides, and a value may be secret in one place only.
  const isExact =
    countTokens(edited) === countTokens(plain) && stringifyAsRead(parseContainer(edited)) === plain;
  return isExact ? edited : plain.padEnd(text.length);
}
