import type * as Jsonc from 'jsonc-parser';
import { InputError } from '../input-error.ts';
import { MAX_NESTING, TOO_DEEP } from '../json.ts';
import { loadJsonc } from '../on-demand.cjs';

const CAUSES: Record<string, string> = {
  InvalidCommentToken: 'JSON has no comments',
  InvalidNumberFormat: 'a number is malformed',
  UnexpectedEndOfNumber: 'a number is malformed',
  PropertyNameExpected: 'a key in double quotes is expected',
  ValueExpected: 'a value is expected',
  ColonExpected: 'a colon is expected',
  CommaExpected: 'a comma is expected',
  CloseBraceExpected: 'a } is expected',
  CloseBracketExpected: 'a ] is expected',
  EndOfFileExpected: 'more follows the end of the document',
  UnexpectedEndOfString: 'a string is not closed on its line',
  InvalidUnicode: 'a string holds a malformed \\u escape',
  InvalidEscapeCharacter: 'a string holds a backslash that is not written as \\\\',
  InvalidCharacter: 'a string holds a tab or control character that is not escaped',
};

/** What people and other languages write in place of JSON. */
const FOREIGN: [start: RegExp, cause: string][] = [
  [/^['‘’“”]/, 'only straight double quotes enclose a string'],
  [/^(?:True|False|None)\b/, 'true, false and null are written so, in lower case'],
  [/^(?:NaN|-?Infinity)\b/, 'JSON has no NaN or Infinity'],
  [/^(?:<{7}|={7}|>{7})/, 'a merge conflict is not resolved'],
  [/^```/, 'a Markdown fence stands'],
  [/^\0/, 'a NUL byte stands, as in UTF-16 text,'],
];

function causeAt(text: string, offset: number, code: string): string {
  const rest = text.slice(offset, offset + 16);
  if (rest === '') return 'it breaks off';
  if (/^[}\]]/.test(rest) && text.slice(0, offset).trimEnd().endsWith(',')) {
    return 'a comma follows the last item';
  }
  const foreign = FOREIGN.find(([start]) => start.test(rest));
  return foreign?.[1] ?? CAUSES[code] ?? 'there is text without double quotes';
}

export const atPlace = (line: number, column: number): string =>
  `at line ${line + 1}, column ${column + 1}`;

/**
 * Throws for the first fault of `text`, with its place, which JSON.parse often leaves out.
 * It is slow, so it is for text that is under suspicion. It quotes no value.
 */
export function throwFirstFault(text: string, { hasUniqueKeys = false } = {}): void {
  const jsonc = loadJsonc();
  const open: Set<string>[] = [];
  function enter(_offset: number, _length: number, line: number, column: number): void {
    if (open.push(new Set()) > MAX_NESTING)
      throw new InputError(`${TOO_DEEP} ${atPlace(line, column)}`);
  }
  const leave = (): void => void open.pop();
  const visitor: Jsonc.JSONVisitor = {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: leave,
    onArrayEnd: leave,
    onObjectProperty(key, _offset, _length, line, column) {
      const keys = hasUniqueKeys ? open.at(-1) : undefined;
      if (keys?.has(key)) {
        throw new InputError(
          `has the key ${JSON.stringify(key)} twice in one object, the second time ${atPlace(line, column)}. Keep one.`,
        );
      }
      keys?.add(key);
    },
    onError(error, offset, _length, line, column) {
      const cause = causeAt(text, offset, jsonc.printParseErrorCode(error));
      throw new InputError(`is not valid JSON: ${cause} ${atPlace(line, column)}`);
    },
  };
  jsonc.visit(text, visitor, { disallowComments: true });
}
