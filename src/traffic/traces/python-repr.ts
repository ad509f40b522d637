import { jsonOrText } from '../../support/json.ts';

/** A Python string literal, in either kind of quotes. */
export const PYTHON_STRING = String.raw`'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"`;

// An open quote takes the rest of the text, so that a cut string is scanned only once.
const TOKEN = new RegExp(
  String.raw`(${PYTHON_STRING})|['"].*|\b(?:True|False|None)\b|,?\s?[)\]}]|\(|(?<=[{,] ?)\d+(?=:)`,
  'gs',
);
const ESCAPE = /\\(x[\da-f]{2}|u[\da-f]{4}|U00(?:0[\da-f]|10)[\da-f]{4}|.)/gs;
const ESCAPED: Record<string, string> = { n: '\n', r: '\r', t: '\t' };
const WORDS: Record<string, string> = { True: 'true', False: 'false', None: 'null', '(': '[' };

export const pythonString = (literal: string): string =>
  literal
    .slice(1, -1)
    .replace(ESCAPE, (_, code: string) =>
      code.length > 1
        ? String.fromCodePoint(Number.parseInt(code.slice(1), 16))
        : (ESCAPED[code] ?? code),
    );

function asJson(token: string, literal: string | undefined): string {
  if (literal) return JSON.stringify(pythonString(literal));
  if (/^\d/.test(token)) return `"${token}"`;
  if (/^['"]/.test(token)) return '!';
  return WORDS[token] ?? (token.endsWith('}') ? '}' : ']');
}

/** The value of a repr that is made of literals, such as `{'sku': 'a', 'gift': True}`. */
export function parsePythonRepr(text: string): unknown {
  const value = jsonOrText(text.replace(TOKEN, asJson));
  return typeof value === 'string' ? undefined : value;
}
