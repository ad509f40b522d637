import type { ReplaySummary } from '../../../broker/protocol/extras.ts';
import { isError } from '../../../model/finding.ts';
import { formatEachFinding, formatRoute } from '../../../model/format.ts';
import type { Outcome } from '../../../model/outcome.ts';
import { routeKey } from '../../../model/route.ts';
import type { Shift } from '../../../model/shift.ts';
import { groupBy } from '../../../support/lists.ts';
import { count } from '../../../support/text.ts';
import type { UncomparedRoute } from '../../shift/compare-traffic.ts';

/** What a baseline adds to a replay's report. */
export interface ShiftReport {
  shifts: Shift[];
  baseline: {
    messages: number;
    /** Lines of the baseline that are no message. */
    unreadable: number;
    /** Messages of either side that were left out, because there are too many routes. */
    beyondLimit: number;
    /** How many routes had enough conversations on both sides. */
    compared: number;
    uncompared: UncomparedRoute[];
    /** Whether a shift could have been an error, so that a failure to compare counts. */
    isRequired: boolean;
    /** How many of the uncompared routes have a receiver that fails on shifts. */
    unmet: number;
  };
}

/** What the comparison says by itself. Undefined where it has gaps that nobody asked to count. */
export function shiftOutcome({ shifts, baseline }: ShiftReport): Outcome | undefined {
  if (shifts.some(isError)) return 'broken';
  const isCompared = baseline.compared > 0 || shifts.length > 0;
  const isWhole = isCompared && baseline.unreadable + baseline.beyondLimit + baseline.unmet === 0;
  if (isWhole) return 'holds';
  return baseline.isRequired ? 'undecided' : undefined;
}

/** Clauses for the verdict, such as "2 shifts since the baseline". */
export function shiftClauses({ shifts = [], baseline }: Partial<ShiftReport>): string[] {
  if (!baseline) return [];
  const { compared, unreadable, beyondLimit, unmet } = baseline;
  const found = shifts.length > 0 ? count(shifts.length, 'shift') : 'no shift';
  return [
    compared > 0 || shifts.length > 0
      ? `${found} since the baseline`
      : 'no route has enough conversations to compare with the baseline',
    ...(unmet > 0 ? [`${count(unmet, 'route')} with failOnShift could not be compared`] : []),
    ...(unreadable > 0 ? [`the baseline has ${count(unreadable, 'unreadable line')}`] : []),
    ...(beyondLimit > 0
      ? [`the limit of routes left ${count(beyondLimit, 'message')} uncompared`]
      : []),
  ];
}

export const shiftsByRoute = (shifts: readonly Shift[] = []): [heading: string, Shift[]][] => [
  ...groupBy(shifts, (shift) => `${formatRoute(shift)}  (against the baseline)`),
];

export const shiftSections = (shifts: readonly Shift[] | undefined): string[] =>
  shiftsByRoute(shifts).map(([heading, own]) => {
    const lines = formatEachFinding(own);
    return [heading, ...own.map(({ kind }, at) => `${lines[at]} [${kind}]`)].join('\n');
  });

export const uncomparedOf = ({
  baseline,
}: Partial<ShiftReport>): { heading: string; lines: string[] } => ({
  heading: 'Routes with too few conversations to compare with the baseline',
  lines: (baseline?.uncompared ?? []).map(
    (route) => `${formatRoute(route)}  ${route.before} before, ${route.after} now`,
  ),
});

/** A shift goes with the summaries of its route. One that has none goes with another of its receiver. */
export function withShifts(summaries: ReplaySummary[], shifts?: readonly Shift[]): ReplaySummary[] {
  if (!shifts) return summaries;
  const routes = new Set(summaries.map(routeKey));
  function homeOf(shift: Shift): string | undefined {
    if (routes.has(routeKey(shift))) return routeKey(shift);
    const home =
      summaries.find(({ from, to }) => from === shift.from && to === shift.to) ??
      summaries.find(({ from, to }) => to === shift.to || from === shift.from);
    return home && routeKey(home);
  }
  const byHome = groupBy(shifts, homeOf);
  return summaries.map((each) => ({ ...each, shifts: byHome.get(routeKey(each)) ?? [] }));
}
