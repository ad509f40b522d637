import { isDeepStrictEqual } from 'node:util';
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
  UnexpectedEndOfString:
    'a string is not closed on its line, or holds a line break that is not written as \\n,',
  InvalidUnicode: 'a string holds a malformed \\u escape',
  InvalidEscapeCharacter: 'a string holds a backslash that is not written as \\\\',
  InvalidCharacter: 'a string holds a tab or control character that is not escaped',
};

/** What people and other languages write in place of JSON. */
const FOREIGN: [start: RegExp, cause: string][] = [
  [/^'/, 'it has single quotes as in Python, but only straight double quotes enclose a string'],
  [/^[‘’“”]/, 'it has curly quotes, but only straight double quotes enclose a string'],
  [
    /^(?:True|False|None)\b/,
    "it has Python's True, False or None, but true, false and null are written so, in lower case",
  ],
  [
    /^(?:undefined|nil|NULL|Null|TRUE|FALSE)\b/,
    "another language's literal stands in place of true, false or null",
  ],
  [/^(?:\(|[A-Za-z_][\w.]*\()/, 'code stands in place of a value, such as a tuple or a call,'],
  [/^(?:\.\.\.|…)/, 'an ellipsis stands in place of values'],
  [/^=>/, 'it has => as in Ruby or PHP, but a colon follows a key'],
  [/^\\"/, 'its quotes are escaped, as if it stood inside a string,'],
  [/^#/, 'JSON has no comments'],
  [/^(?:NaN|-?Infinity)\b/, 'JSON has no NaN or Infinity'],
  [/^(?:<{7}|={7}|>{7})/, 'a merge conflict is not resolved'],
  [/^```/, 'a Markdown fence stands'],
  [/^\0/, 'a NUL byte stands, as in UTF-16 text,'],
];

function causeAt(text: string, offset: number, code: string): string {
  const rest = text.slice(offset, offset + 32);
  if (rest === '') return 'it breaks off';
  if (/^[}\]]/.test(rest) && text.slice(0, offset).trimEnd().endsWith(',')) {
    return 'a comma follows the last item';
  }
  const foreign = FOREIGN.find(([start]) => start.test(rest));
  if (!foreign && /^\w+\s*:/.test(rest)) return 'a key is without double quotes';
  if (!foreign && /^\w/.test(rest) && text[offset - 1] === '"') {
    return 'a string holds a double quote that is not escaped';
  }
  return foreign?.[1] ?? CAUSES[code] ?? 'there is text without double quotes';
}

const atPlace = (line: number, column: number): string =>
  `at line ${line + 1}, column ${column + 1}`;

export interface SyntaxFault {
  /** With its line and column, which JSON.parse often leaves out. It quotes no value. */
  cause: string;
  offset: number;
  /** The text ends while a value is still open. */
  isCutOff?: boolean;
  /** A whole value stands before the fault. */
  isAfterEnd?: boolean;
}

/** The start of a literal, of a number, or of a string without its closing quote. */
function isUnfinishedToken(token: string): boolean {
  if (!token.startsWith('"')) {
    return (
      ['true', 'false', 'null'].some((word) => word.startsWith(token)) ||
      /^(-|-?\d+(\.|(\.\d+)?e[-+]?))$/i.test(token)
    );
  }
  for (let at = 1; at < token.length; at++) {
    if (token[at] === '"') return false;
    if (token[at] === '\\') at++;
  }
  return true;
}

/** The first fault of `text` as JSON. It is slow, so it is for text that is under suspicion. */
export function firstSyntaxFault(text: string): SyntaxFault | undefined {
  const jsonc = loadJsonc();
  let [depth, hasEnded] = [0, false];
  let found: SyntaxFault | undefined;
  function stop(fault: SyntaxFault): never {
    found = fault;
    throw new RangeError('The visitor has no other way to stop.');
  }
  function enter(offset: number, _length: number, line: number, column: number): void {
    if (++depth > MAX_NESTING) stop({ cause: `it ${TOO_DEEP} ${atPlace(line, column)}`, offset });
  }
  const leave = (): void => void (hasEnded = --depth === 0);
  const visitor: Jsonc.JSONVisitor = {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: (offset) => text[offset] === '}' && leave(),
    onArrayEnd: (offset) => text[offset] === ']' && leave(),
    onError(error, offset, _length, line, column) {
      const cause = causeAt(text, offset, jsonc.printParseErrorCode(error));
      const isCutOff = !hasEnded && isUnfinishedToken(text.slice(offset));
      stop({ cause: `${cause} ${atPlace(line, column)}`, offset, isCutOff, isAfterEnd: hasEnded });
    },
  };
  try {
    jsonc.visit(text, visitor, { disallowComments: true });
  } catch (error) {
    if (!found) throw error;
  }
  return found;
}

/** Refuses a key that stands twice in one object of a JSON text, unless both values are the same. */
export function refuseRepeatedKeys(text: string): void {
  const { parseTree, getNodeValue } = loadJsonc();
  function visit({ type, children = [] }: Jsonc.Node): void {
    const members = new Map<string, Jsonc.Node>();
    for (const member of type === 'object' ? children : []) {
      const [key, value] = member.children as [Jsonc.Node, Jsonc.Node];
      const earlier = members.get(key.value as string);
      if (earlier && !isDeepStrictEqual(getNodeValue(earlier), getNodeValue(value))) {
        throw new InputError(
          `has the key ${JSON.stringify(key.value)} twice in one object, the second time ${placeIn(text, key.offset)}. Keep one.`,
        );
      }
      members.set(key.value as string, value);
    }
    children.forEach(visit);
  }
  visit(parseTree(text) as Jsonc.Node);
}

export function placeIn(text: string, offset: number): string {
  let [line, start] = [0, 0];
  for (let at = text.indexOf('\n'); at !== -1 && at < offset; at = text.indexOf('\n', at + 1)) {
    [line, start] = [line + 1, at + 1];
  }
  return atPlace(line, offset - start);
}
