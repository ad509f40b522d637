import { endOf, matchAt, type DetectionRule, type SensitiveSpan } from './rule.ts';
import { kindUnder } from './table-columns.ts';

/** The groups are the cell's text, and the end of the row if the cell is its last. */
const cellOf = (tag: string): RegExp =>
  new RegExp(
    String.raw`(?:\s{0,80}<(?:/thead|tbody|tr)\b[^<>]{0,200}>){0,3}\s{0,80}<${tag}\b[^<>]{0,200}>(?:<\w{1,8}>)?([^<]{0,400})(?:</\w{1,8}>)?</${tag}>(\s{0,80}</tr>)?`,
    'diy',
  );
const [HEADING, CELL] = [cellOf('th'), cellOf('td')];
const MOST_COLUMNS = 50;

function readTable(match: RegExpExecArray): SensitiveSpan[] {
  const { input: text } = match;
  const headings: string[] = [];
  let index = endOf(match);
  for (let isLast = false; !isLast;) {
    const heading = matchAt(HEADING, text, index);
    if (heading === null || headings.length === MOST_COLUMNS) return [];
    headings.push((heading[1] as string).trim());
    [index, isLast] = [endOf(heading), heading[2] !== undefined];
  }
  const spans: SensitiveSpan[] = [];
  let column = 0;
  for (let cell = matchAt(CELL, text, index); cell; cell = matchAt(CELL, text, endOf(cell))) {
    const [start, end] = cell.indices?.[1] ?? [0, 0];
    const kind = kindUnder(headings[column] ?? '', text.slice(start, end).trim());
    if (kind) spans.push({ start, end, kind });
    column = cell[2] === undefined ? column + 1 : 0;
  }
  return spans;
}

/** Values that are told by the heading of their column in an HTML table. */
export const HTML_COLUMNS: DetectionRule = {
  signs: '<tr',
  pattern: /<tr\b[^<>]{0,200}>/iy,
  read: readTable,
};
