import { isCredentialName, NAME_SIGNS } from '../credentials.ts';
import { isPersonalName, PERSONAL_NAME_SIGNS, personalKindOf } from './personal-names.ts';
import {
  endOf,
  IN_LINE,
  LINE_BREAK,
  lineBefore,
  matchAt,
  type Rule,
  type SensitiveKind,
  type SensitiveSpan,
} from './rule.ts';
import { isSecretCell } from './secret-values.ts';

const { raw } = String;
const LONGEST_HEADINGS = 400;
const SIGNS = `${NAME_SIGNS}|${PERSONAL_NAME_SIGNS}`;

const NEXT_ROW = new RegExp(raw`${LINE_BREAK}(${IN_LINE}{1,4000})`, 'y');
const RULER = /^[-=:|+│─┼├┤ ]+$/;
const HEADING = /^[\p{L}\d_ #.()/-]{0,40}$/u;

interface Cell {
  start: number;
  value: string;
}

/** The cells of a row, without the space, quotes and emphasis around them. */
function cellsOf(row: string, delimiter: string): Cell[] {
  const cells: Cell[] = [];
  const cell = new RegExp(raw`(?:"[^"]{0,400}"|\\\||[^${delimiter}])*`, 'y');
  for (let index = 0; index <= row.length;) {
    const written = matchAt(cell, row, index)?.[0] ?? '';
    const trimmed = written.trim();
    const value =
      /^(\\*"|`|\*\*|')(.+)\1$/.exec(
        trimmed.slice(0, 1) === '\\' ? trimmed.slice(0, 400) : trimmed,
      )?.[2] ?? trimmed;
    cells.push({ start: index + written.indexOf(value), value });
    index += written.length + 1;
  }
  return cells;
}

function kindUnder(heading: string, value: string): SensitiveKind | undefined {
  if (!isCredentialName(heading)) return personalKindOf(heading, value);
  return isSecretCell(heading, value) ? 'secret' : undefined;
}

function readColumn(match: RegExpExecArray): SensitiveSpan[] {
  const { input: text, index } = match;
  const before = lineBefore(text, index, LONGEST_HEADINGS);
  const line = before + match[0];
  const delimiter = ['|', '│', '\t', ',', ';'].find((candidate) => line.includes(candidate));
  if (delimiter === undefined) return [];
  // Headings begin a table. This also keeps each row from being read once for every row above it.
  const above = lineBefore(text, Math.max(0, index - before.length - 1), 4000);
  const width = line.split(delimiter).length;
  if (above.split(delimiter).length === width && !/^\s*[┌+]/.test(above)) return [];

  // In JSON text, the first heading follows the quotation mark that opens the table.
  const headings = cellsOf(line, delimiter).map(({ value }) => value.replace(/^.*"/, ''));
  const column = before.split(delimiter).length - 1;
  const heading = headings[column] ?? '';
  if (!headings.every((each) => HEADING.test(each))) return [];
  if (!isCredentialName(heading) && !isPersonalName(heading)) return [];

  const spans: SensitiveSpan[] = [];
  for (
    let row = matchAt(NEXT_ROW, text, endOf(match));
    row;
    row = matchAt(NEXT_ROW, text, endOf(row))
  ) {
    const written = row[1] as string;
    if (RULER.test(written)) continue;
    const cells = cellsOf(written, delimiter);
    if (cells.length !== headings.length) break;
    const { start, value } = cells[column] as Cell;
    const kind = kindUnder(heading, value);
    const at = endOf(row) - written.length + start;
    if (kind) spans.push({ start: at, end: at + value.length, kind });
  }
  return spans;
}

/** Values that are told by the heading of their column, in Markdown, CSV or a database's output. */
export const TABLE_COLUMNS: Rule = {
  signs: SIGNS,
  pattern: new RegExp(
    raw`(?:${SIGNS})(?=[\w *\x60"]{0,20}(?:[|│\t,;]|${LINE_BREAK}))${IN_LINE}{0,${LONGEST_HEADINGS}}(?=${LINE_BREAK})`,
    'iy',
  ),
  read: readColumn,
};
