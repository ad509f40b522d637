import type { Finding } from '../model/finding.ts';
import type { UnreadableLines } from '../traffic/sources/read-messages.ts';
import { countOnce } from '../model/sides.ts';

const MAX_SIDES = 64;

/** The lines of one route, of which several are one message when both ends recorded it. */
export class RouteLines {
  lines = 0;
  readonly #bySide = new Map<string, number>();

  add(side: string): void {
    const before = this.#bySide.get(side);
    if (before === undefined && this.#bySide.size >= MAX_SIDES) return;
    this.#bySide.set(side, (before ?? 0) + 1);
    this.lines++;
  }

  get messages(): number {
    return this.#bySide.size === 1 ? this.lines : countOnce(this.#bySide);
  }
}

export function unreadableFindings({ first }: UnreadableLines): (Finding & { source: string })[] {
  return first.map(({ file, line, reason }) => ({
    code: 'unreadable-line',
    severity: 'warning',
    path: '',
    message: `${file}:${line} ${reason}.`,
    fix: 'Mend or remove the line, or give the log a mapping in the configuration.',
    source: `${file}:${line}`,
  }));
}
