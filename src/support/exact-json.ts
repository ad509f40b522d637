import type { Json } from './json.ts';
import { endOfString } from './numerals.ts';

// JavaScript reads 1.0 as 1 and rounds 9007199254740993, but pacts come from languages that tell
// them apart. Such numbers pass through parsing as marked strings.
const MARK = 'agent-pact-number-6f1c2e9b:';
const NUMBER = String.raw`-?\d[\d.eE+-]*`;
const QUOTE_OR_NUMBER = new RegExp(`"|${NUMBER}`, 'g');
const MARKED = new RegExp(`"${MARK}(${NUMBER})"`, 'g');
const MAY_CHANGE = /[:,[]\s*(?:-?\d+[.eE]|-?\d{16}|-0)/;

/** `parsed`, which is `text` parsed, with every number that parsing changed kept as it was spelled. */
export function keepNumbers(text: string, parsed: Json): Json {
  if (!MAY_CHANGE.test(text)) return parsed;
  const tokens = new RegExp(QUOTE_OR_NUMBER);
  let [marked, copied] = ['', 0];
  for (let match = tokens.exec(text); match; match = tokens.exec(text)) {
    const [token] = match;
    if (token === '"') tokens.lastIndex = endOfString(text, tokens.lastIndex);
    else if (String(Number(token)) !== token) {
      marked += `${text.slice(copied, match.index)}"${MARK}${token}"`;
      copied = tokens.lastIndex;
    }
  }
  return copied === 0 ? parsed : (JSON.parse(marked + text.slice(copied)) as Json);
}

/** JSON text of a value from `keepNumbers`, with those numbers as they were spelled. */
export const spellNumbers = (text: string): string => text.replace(MARKED, '$1');

export const stringifyExactly = (value: Json): string => spellNumbers(JSON.stringify(value));
