import { type Route, routeKey } from '../../model/route.ts';
import { countOnce } from '../../model/sides.ts';
import { groupBy, obtain, sum } from '../../support/lists.ts';
import { count } from '../../support/text.ts';
import type { RouteTraits } from './route-traits.ts';
import { type TimelineOptions, timelineOf, type TimelineStep } from './timeline.ts';
import type { Turn } from './turn.ts';
import type { Verdict } from './verdicts.ts';

export type Counts = Record<Verdict, number>;

export const noCounts = (): Counts => ({
  holds: 0,
  broken: 0,
  cutOff: 0,
  incomplete: 0,
  pastLimit: 0,
});
export const VERDICTS = Object.keys(noCounts()) as Verdict[];

export const timeOf = ({ time }: Turn): number | undefined =>
  Number.isNaN(time) ? undefined : time;

/** The verdicts of one check on one route, as one side recorded it. */
export interface VerdictRow {
  traits: RouteTraits;
  check: number;
  counts: Counts;
  /** The times of its first and last message. */
  start: number;
  end: number;
  /** The earliest line that breaks it. */
  first?: { order: number; line: number; time: number | undefined; timeline: TimelineStep[] };
}

/** Counts verdicts, and keeps one timeline for each finding. */
export class VerdictCounter {
  readonly #options: TimelineOptions;
  readonly #entries = new Map<RouteTraits, VerdictRow[]>();

  constructor(options: TimelineOptions) {
    this.#options = options;
  }

  count(traits: RouteTraits, check: number, verdict: Verdict, time: number): VerdictRow {
    const entries = this.#entries.get(traits) ?? obtain(this.#entries, traits, () => []);
    const entry = (entries[check] ??= {
      traits,
      check,
      counts: noCounts(),
      start: Infinity,
      end: -Infinity,
    });
    if (verdict === 'holds') entry.counts.holds++;
    else entry.counts[verdict]++;
    if (time < entry.start) entry.start = time;
    if (time > entry.end) entry.end = time;
    return entry;
  }

  add(
    turn: Turn,
    check: number,
    verdict: Verdict,
    turns: readonly Turn[],
    related?: Turn,
  ): VerdictRow {
    const { order, line } = turn;
    const entry = this.count(turn.traits, check, verdict, turn.time);
    const { first } = entry;
    if (verdict !== 'broken') return entry;
    const time = timeOf(turn);
    const sooner = (time ?? Infinity) - (first?.time ?? Infinity);
    if (!first || (sooner || order - first.order || line - first.line) < 0)
      entry.first = {
        order,
        line,
        time,
        timeline: timelineOf(turn, turns, related, this.#options),
      };
    return entry;
  }

  /** What was counted since the last call. */
  take(): VerdictRow[] {
    const entries = [...this.#entries.values()].flat();
    this.#entries.clear();
    return entries;
  }
}

/** How one rule fared. It counts messages of `each`. */
export interface RuleReport extends Counts {
  rule: string;
}

interface SideCounts {
  route: Route;
  side: string;
  counts: Counts;
}

/** A message that both ends recorded counts once. */
export function totalOf(entries: readonly SideCounts[]): Counts {
  const routes = [...groupBy(entries, ({ route }) => routeKey(route)).values()];
  const total = noCounts();
  for (const verdict of VERDICTS)
    total[verdict] = sum(routes, (sides) =>
      countOnce(sides.map(({ side, counts }) => [side, counts[verdict]])),
    );
  return total;
}

/** It had messages and could judge none, or some were past a limit. */
export const isUndecided = ({ holds, broken, cutOff, incomplete, pastLimit }: Counts): boolean =>
  pastLimit > 0 || (holds + broken === 0 && cutOff + incomplete > 0);

export function describeRule({
  rule,
  holds,
  broken,
  cutOff,
  incomplete,
  pastLimit,
}: RuleReport): string {
  const parts = [
    [holds, 'holds for'],
    [broken, 'is broken by'],
    [cutOff, 'is not judged where the recording is cut off, for'],
    [incomplete, 'lacks a value or a conversationId in'],
    [pastLimit, 'is past the limit of memory for'],
  ] as const;
  const said = parts
    .filter(([amount]) => amount > 0)
    .map(([amount, words]) => `${words} ${count(amount, 'message')}`);
  return `${rule}  ${said.join('; ') || 'had no message of each'}`;
}
