import { printable } from '../../../support/text.ts';

/** Lines of aligned columns under their headings. */
export function tableLines(headings: string[], rows: (string | null | undefined)[][]): string[] {
  const cells = [headings, ...rows].map((row) => row.map((cell) => printable(cell ?? '')));
  const widths = headings.map((_, column) =>
    cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}
