// What a value is called where its own key does not say: a neighbour names it.

import type { Json, JsonObject } from '../../support/json.ts';
import { isCredentialName } from './credentials.ts';

/** Keys that say nothing about what they hold: `value`, `ParameterValue`, `new`, `answer`. */
const HOLDER = /value$|^(?:val|v|old|new|before|after|default|answer|input|text|content)$/i;
const NAMER =
  /(?:name|key|setting|variable|property|attribute|parameter|option)$|^(?:k|id|target|field|label|header|path|question|selector|element|type)$/i;
const HEADINGS = /^(?:columns|headers?|fields|keys)$/i;
const QUALIFIED =
  /(?:password|api_?key)_?(?:for_?[a-z]{1,24}|admin|root|user|db|primary|secondary|backup|again|repeat)$/i;
const LONGEST_NAME = 100;
const MOST_MEMBERS = 16;

/** `input[name="password"]` and "Your password?" without what follows the name. */
const bare = (name: string): string => name.replace(/(?: (?:field|input|box))?\W{0,4}$/, '');

export function labelOf(object: JsonObject, keys: readonly string[], key: string): string {
  if (!HOLDER.test(key)) return key;
  const isValue = /^value$/i.test(key);
  for (const other of keys.slice(0, MOST_MEMBERS)) {
    const name = object[other];
    if (typeof name !== 'string' || name.length > LONGEST_NAME || !NAMER.test(other)) continue;
    // A file or a tool has text, whatever it is called.
    if (
      /^(?:text|content|input)$/i.test(key) &&
      /(?:path|id|name|field)$/i.test(other) &&
      !/^[A-Z\d_]+$/.test(name)
    )
      continue;
    if (/^question$/i.test(other) && !/^what\b/i.test(name)) continue;
    // `{ type: "token", text }` is a piece of a model's answer.
    if (/^type$/i.test(other) && !/password/i.test(name)) continue;
    if (isCredentialName(bare(name))) return bare(name);
  }
  const name = isValue && (object.name ?? object.key ?? object.Name ?? object.Key ?? object.type);
  return typeof name === 'string' && !/token$/i.test(name) ? name : key;
}

/** A credential's name, also as a form or a setting spells it: `Password:`, `pw`, `password_admin`. */
export const announcesCredential = (name: string): boolean =>
  isCredentialName(bare(name)) ||
  /(?:^|[-_. ])(?:pw|pswd|psk|creds)$/i.test(name) ||
  QUALIFIED.test(name);

/** A header as a pair, or a flag and its value among a command's arguments. */
export function labelBefore(list: Json[], index: number): string | undefined {
  const label = index > 0 && list[index - 1];
  if (typeof label !== 'string') return undefined;
  const isHeader = index % 2 === 1 && /^(?:x-|authorization$|(?:set-)?cookie$)/i.test(label);
  if (!(list.length === 2 || isHeader || label.startsWith('--'))) return undefined;
  return /^[\w-]+$/.test(label) ? label : undefined;
}

/** The names of the columns of a table's `rows`: beside them, or in the first row. */
export function headingsIn(object: JsonObject, keys: readonly string[], key: string): Json[] {
  if (!/^(?:rows|data|values)$/i.test(key)) return [];
  const headings = object[keys.find((other) => HEADINGS.test(other)) ?? ''];
  if (Array.isArray(headings)) return headings;
  const [first] = object[key] as Json[];
  // Rows of two are more often pairs of a name and a value.
  return Array.isArray(first) && first.length > 2 && key !== 'data' ? first : [];
}

/** Where a list is a command, the words before an argument, which may tell that it is a secret. */
export function commandBefore(list: Json[], index: number, program = ''): string {
  const isFlag = (item: Json | undefined): boolean => typeof item === 'string' && item[0] === '-';
  if (!isFlag(list[index]) && !isFlag(list[index - 1])) return '';
  const words = list.slice(Math.max(0, index - MOST_MEMBERS), index);
  return `${program.slice(-LONGEST_NAME)} ${words.filter((word): word is string => typeof word === 'string' && word.length <= LONGEST_NAME).join(' ')} `;
}
