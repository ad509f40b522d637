import type { LinePosition } from '../../../traffic/sources/source.ts';
import { BoundedTable, type Levels } from './bounded-table.ts';
import {
  comparePositions,
  DRIFT_ROWS,
  type DriftRow,
  FILE_ROWS,
  type FileRow,
  GAP_ROWS,
  type GapRow,
  GROUP_ROWS,
  type GroupRow,
  REJECTION_ROWS,
  type RejectionRow,
  ROUTE_ROWS,
  type RouteRow,
  RULE_ROWS,
  type RuleRow,
} from './rows.ts';

const LISTED_UNREADABLE = 100;

interface UnreadableRow {
  first: LinePosition;
  reason: string;
}

/** What some lines came to. Plain JSON, of bounded size. Tallies merge exactly, in any order. */
export interface Tally {
  routes: Levels<RouteRow>;
  groups: Levels<GroupRow>;
  rejections: Levels<RejectionRow>;
  drift: Levels<DriftRow>;
  gaps: Levels<GapRow>;
  files: Levels<FileRow>;
  rules: Levels<RuleRow>;
  conversations: { seen: number; cutOff: number };
  /** Messages that are to be judged together with others. */
  unsettled: number;
  unreadable: number;
  /** The earliest of them. */
  unreadableLines: UnreadableRow[];
  /** Messages that the filter left out. */
  filtered: number;
  /** Lines of a log that are not JSON, and that its `where` leaves out. */
  skipped: number;
}

/** A tally while it is being made. */
export class TallyBuilder {
  readonly routes = new BoundedTable(ROUTE_ROWS);
  readonly groups = new BoundedTable(GROUP_ROWS);
  readonly rejections = new BoundedTable(REJECTION_ROWS);
  readonly drift = new BoundedTable(DRIFT_ROWS);
  readonly gaps = new BoundedTable(GAP_ROWS);
  readonly files = new BoundedTable(FILE_ROWS);
  readonly rules = new BoundedTable(RULE_ROWS);
  readonly conversations = { seen: 0, cutOff: 0 };
  unsettled = 0;
  filtered = 0;
  #skipped = 0;
  #unreadable = 0;
  #unreadableLines: UnreadableRow[] = [];

  addSkipped(): void {
    this.#skipped++;
  }

  addUnreadable(first: LinePosition, reason: string): void {
    this.#unreadable++;
    if (this.#unreadableLines.push({ first, reason }) > 2 * LISTED_UNREADABLE) this.#keepEarliest();
  }

  /** Takes `tally` over, and may change it. */
  add(tally: Tally): void {
    this.routes.addLevels(tally.routes);
    this.groups.addLevels(tally.groups);
    this.rejections.addLevels(tally.rejections);
    this.drift.addLevels(tally.drift);
    this.gaps.addLevels(tally.gaps);
    this.files.addLevels(tally.files);
    this.rules.addLevels(tally.rules);
    this.conversations.seen += tally.conversations.seen;
    this.conversations.cutOff += tally.conversations.cutOff;
    this.unsettled += tally.unsettled;
    this.filtered += tally.filtered;
    this.#skipped += tally.skipped;
    this.#unreadable += tally.unreadable;
    this.#unreadableLines.push(...tally.unreadableLines);
    this.#keepEarliest();
  }

  toTally(): Tally {
    this.#keepEarliest();
    return {
      routes: this.routes.levels(),
      groups: this.groups.levels(),
      rejections: this.rejections.levels(),
      drift: this.drift.levels(),
      gaps: this.gaps.levels(),
      files: this.files.levels(),
      rules: this.rules.levels(),
      conversations: { ...this.conversations },
      unsettled: this.unsettled,
      unreadable: this.#unreadable,
      unreadableLines: this.#unreadableLines,
      filtered: this.filtered,
      skipped: this.#skipped,
    };
  }

  #keepEarliest(): void {
    this.#unreadableLines
      .sort((a, b) => comparePositions(a.first, b.first))
      .splice(LISTED_UNREADABLE);
  }
}

/** Takes `tallies` over, and may change them. */
export function mergeTallies(tallies: readonly Tally[]): Tally {
  const builder = new TallyBuilder();
  for (const tally of tallies) builder.add(tally);
  return builder.toTally();
}

/** Changes every place in a tally. `move` must keep their order. */
export function movePositions(tally: Tally, move: (place: LinePosition) => LinePosition): void {
  const { routes, groups, gaps, unreadableLines } = tally;
  for (const row of [...routes.flat(), ...groups.flat(), ...gaps.flat(), ...unreadableLines]) {
    row.first = move(row.first);
  }
}
