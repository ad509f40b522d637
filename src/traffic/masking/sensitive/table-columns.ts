import { isCredentialName, NAME_SIGNS } from '../credentials.ts';
import { isPersonalName, PERSONAL_NAME_SIGNS, personalKindOf } from './personal-names.ts';
import {
  endOf,
  IN_LINE,
  LINE_BREAK,
  lineBefore,
  matchAt,
  type DetectionRule,
  type SensitiveKind,
  type SensitiveSpan,
} from './rule.ts';
import { isSecretCell } from './secret-values.ts';

const { raw } = String;
const LONGEST_HEADINGS = 400;
const SIGNS = `${NAME_SIGNS}|${PERSONAL_NAME_SIGNS}`;

/** A line break, and with it the line that a table draws between two rows. */
const ROW_BREAK = raw`${LINE_BREAK}(?:[-=:|+│─┼├┤ ]{3,400}${LINE_BREAK})?`;
const ROW = raw`(${IN_LINE}{1,4000})`;
const NEXT_ROW = new RegExp(ROW_BREAK + ROW, 'y');
const ROW_ABOVE = new RegExp(raw`(?<=${ROW}${ROW_BREAK})`, 'y');
const HEADING = /^[\p{L}\d_ #.()/-]{0,40}$/u;

/** For each delimiter, what a cell is. The first that is in the headings is the table's. */
const CELLS = [
  ...['|', '│', '\t', ';', ','].map((delimiter) => ({
    delimiter,
    cell: new RegExp(raw` ?(?:\\{0,3}"[^"]{0,400}")*(?:\\\||[^${delimiter}])*`, 'y'),
  })),
  { delimiter: '  ', cell: / *(?:\S| (?! ))*/y },
];

interface Cell {
  start: number;
  value: string;
}

/** The cells of a row, without the space, quotes and emphasis around them. */
function cellsOf(row: string, cell: RegExp): Cell[] {
  const cells: Cell[] = [];
  // Such a line announces a table, whatever commas it holds.
  if (row.endsWith(':')) return cells;
  for (let index = 0; index <= row.length;) {
    const written = matchAt(cell, row, index)?.[0] ?? '';
    const value = /^(\\{0,3}"|`|\*\*|')(.+)\1$/.exec(written.trim())?.[2] ?? written.trim();
    cells.push({ start: index + written.indexOf(value), value });
    index += written.length + 1;
  }
  return cells;
}

export function kindUnder(heading: string, value: string): SensitiveKind | undefined {
  if (!isCredentialName(heading)) return personalKindOf(heading, value);
  return isSecretCell(heading, value) ? 'secret' : undefined;
}

function readColumn(match: RegExpExecArray): SensitiveSpan[] {
  const { input: text, index } = match;
  const before = lineBefore(text, index, LONGEST_HEADINGS);
  const line = before + match[0];
  const cell = CELLS.find(({ delimiter }) => line.includes(delimiter))?.cell;
  if (cell === undefined || line.length >= LONGEST_HEADINGS) return [];

  const headings = cellsOf(line, cell);
  // A table can begin in the middle of a line, after a quotation mark or an error's own words.
  const names = headings.map(({ value }) =>
    value.replace(/(?<=\w)\\*"$/, '').replace(/^.*[":] ?/, ''),
  );
  const column = headings.findLastIndex(({ start }) => start <= before.length);
  const heading = names[column] ?? '';
  if (names.length < 2 || !names.every((name) => HEADING.test(name))) return [];
  if (!isCredentialName(heading) && !isPersonalName(heading)) return [];
  // Headings begin a table. This also keeps a row from being read once for every row above it.
  const above = matchAt(ROW_ABOVE, text, index - before.length)?.[1] ?? '';
  if (cellsOf(above, cell).length === names.length) return [];

  const spans: SensitiveSpan[] = [];
  for (
    let row = matchAt(NEXT_ROW, text, endOf(match));
    row;
    row = matchAt(NEXT_ROW, text, endOf(row))
  ) {
    const written = row[1] as string;
    const cells = cellsOf(written, cell);
    if (cells.length !== names.length) break;
    const { start, value } = cells[column] as Cell;
    const kind = kindUnder(heading, value);
    const at = endOf(row) - written.length + start;
    if (kind) spans.push({ start: at, end: at + value.length, kind });
  }
  return spans;
}

/** Values that are told by the heading of their column, in Markdown, CSV or a database's output. */
export const TABLE_COLUMNS: DetectionRule = {
  signs: SIGNS,
  pattern: new RegExp(
    raw`(?:${SIGNS})(?=[\w *\x60"\\]{0,20}(?:[|│\t,;]|  |${LINE_BREAK}))${IN_LINE}{0,${LONGEST_HEADINGS}}(?=${LINE_BREAK})`,
    'iy',
  ),
  read: readColumn,
};
