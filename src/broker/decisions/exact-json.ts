import type { Json } from '../../finding/json.ts';

// JavaScript reads 1.0 as 1 and rounds 9007199254740993, but pacts come from languages that tell
// them apart. Such numbers pass through parsing as marked strings.
const MARK = 'agent-pact-number-6f1c2e9b:';
const NUMBER = String.raw`-?\d[\d.eE+-]*`;
const ESCAPE_QUOTE_OR_NUMBER = new RegExp(String.raw`\\.|"|${NUMBER}`, 'g');
const MARKED = new RegExp(`"${MARK}(${NUMBER})"`, 'g');
const MAY_CHANGE = /[:,[]\s*(?:-?\d+[.eE]|-?\d{16}|-0)/;

/** `parsed`, which is `text` parsed, with every number that parsing changed kept as it was spelled. */
export function keepNumbers(text: string, parsed: Json): Json {
  if (!MAY_CHANGE.test(text)) return parsed;
  let isInString = false;
  const marked = text.replace(ESCAPE_QUOTE_OR_NUMBER, (token) => {
    if (token !== '"')
      return isInString || String(Number(token)) === token ? token : `"${MARK}${token}"`;
    isInString = !isInString;
    return token;
  });
  return marked === text ? parsed : (JSON.parse(marked) as Json);
}

export function stringifyExactly(value: Json): string {
  return JSON.stringify(value).replace(MARKED, '$1');
}
