import { endOf, matchAt, type DetectionRule, type SensitiveSpan } from './rule.ts';
import { kindUnder } from './table-columns.ts';

/** A text, or anything else such as `NULL` and `now()`, and what ends it. */
const VALUE =
  /\s{0,80}(?:N?'((?:[^']|''){0,2000})'|([\w.+-]{1,80})(?:\([^()]{0,200}\))?) ?([,)])/dy;
const NEXT_ROW = /\s{0,80},\s{0,80}\(/y;

function readRows(insert: RegExpExecArray): SensitiveSpan[] {
  const { input: text } = insert;
  const columns = (insert[1] as string).split(',').map((column) => column.replace(/\W/g, ''));
  const spans: SensitiveSpan[] = [];
  let column = 0;
  for (let value = matchAt(VALUE, text, endOf(insert)); value;) {
    const [start, end] = value.indices?.[1] ?? value.indices?.[2] ?? [0, 0];
    const isCall = text.charAt(end) === '(';
    const kind = !isCall && kindUnder(columns[column] ?? '', text.slice(start, end));
    if (kind) spans.push({ start, end, kind });
    const isLast = value[3] === ')';
    column = isLast ? 0 : column + 1;
    const gap: RegExpExecArray | null = isLast ? matchAt(NEXT_ROW, text, endOf(value)) : value;
    value = gap && matchAt(VALUE, text, endOf(gap));
  }
  return spans;
}

/** Values that are told by their column in `INSERT INTO users (name, password) VALUES (…)`. */
export const SQL_INSERTS: DetectionRule = {
  signs: 'insert',
  pattern: /insert into [^\s(]{1,100} ?\(([^()]{1,1000})\)\s{1,80}values\s{0,80}\(/iy,
  read: readRows,
};
