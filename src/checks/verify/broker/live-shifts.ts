import {
  type KeptSamples,
  receivedPart,
  type SampleSet,
} from '../../../broker/protocol/kept-samples.ts';
import { shortCommits } from '../../../broker/protocol/short-commits.ts';
import { atRoot, isError } from '../../../model/finding.ts';
import { type Outcome, worstOf } from '../../../model/outcome.ts';
import { routeKey } from '../../../model/route.ts';
import type { Shift } from '../../../model/shift.ts';
import type { MessageSchema } from '../../../schema/types.ts';
import { InputError } from '../../../support/input-error.ts';
import { groupBy } from '../../../support/lists.ts';
import { compareSamples, type SamplePair } from '../../shift/compare-samples.ts';
import { asError, asksToFail } from '../../shift/severity.ts';
import type { VerifyFinding } from '../report.ts';
import type { JudgedInteraction } from './results.ts';

/** The sender's live versions, with the samples that they kept for a receiver. */
export type FetchLive = (receiver: string) => Promise<KeptSamples['senders']>;

const expectedOf = ({ case: { interaction } }: JudgedInteraction): MessageSchema | undefined =>
  receivedPart(interaction).expected;

function amend({ report }: JudgedInteraction, findings: VerifyFinding[], outcome: Outcome): void {
  report.findings.push(...findings);
  report.outcome = worstOf([report.outcome, outcome]);
  report.ok = report.outcome === 'holds';
  if (outcome !== 'holds') delete report.awaitsReceiver;
}

function tell(judged: JudgedInteraction, found: readonly Shift[]): void {
  const { route, waivers } = judged.case;
  const shifts = found
    .filter((shift) => routeKey(shift) === routeKey(route))
    .map((shift) => {
      const live = shortCommits(shift.baselineVersion ?? '');
      return { ...shift, fix: `${shift.fix} Compared with the live version ${live}.` };
    })
    .flatMap((shift) => (asksToFail(expectedOf(judged), shift) ? asError(shift, waivers) : shift));
  if (shifts.length === 0) return;
  judged.report.shifts = shifts;
  const findings = shifts.map(({ code, severity, path, message, fix, waived }): VerifyFinding => {
    return { code, severity, path, message, fix, ...(waived && { waived }), route };
  });
  amend(judged, findings, shifts.some(isError) ? 'broken' : 'holds');
}

function pairsOf(
  judged: readonly JudgedInteraction[],
  sets: readonly SampleSet[],
  live: KeptSamples['senders'],
): SamplePair[] {
  const routes = new Map(judged.map(({ case: { route } }) => [route.type, route]));
  return [...routes.values()].flatMap((route) => {
    const ofType = sets.filter(({ type }) => type === route.type);
    const peer = ofType.some((set) => set.peer === route.to) ? route.to : undefined;
    const made = ofType.filter((set) => set.peer === peer && set.kept.length > 0);
    return live
      .map(({ version, sets: kept }) => {
        return { route, version, made, live: kept.filter(({ type }) => type === route.type) };
      })
      .filter((pair) => made.length > 0 && pair.live.some(({ kept }) => kept.length > 0));
  });
}

/**
 * Compares a run's samples with those of the live versions, and adds what has shifted to the first
 * interaction of each route in each pact. Gives remarks for the report.
 */
export async function addShifts(
  judged: readonly JudgedInteraction[],
  sets: readonly SampleSet[],
  fetchLive: FetchLive,
): Promise<string[]> {
  const sampled = judged.filter(({ report }) => report.samples > 0);
  const notices = new Set<string>();
  const scarceTypes = new Set<string>();
  for (const [receiver, own] of groupBy(sampled, ({ report }) => report.receiver)) {
    const firsts = [...groupBy(own, (each) => each.case.pact).values()].flatMap((ofPact) =>
      [...groupBy(ofPact, (each) => each.case.route.type).values()].map(
        (alike) => alike.find((each) => expectedOf(each)?.failOnShift) ?? alike[0]!,
      ),
    );
    const asking = firsts.filter((each) => expectedOf(each)?.failOnShift);
    try {
      const pairs = pairsOf(own, sets, await fetchLive(receiver));
      const { shifts, scarce } = compareSamples(pairs);
      for (const { type } of asking.map((each) => each.case.route)) {
        if (!pairs.some(({ route }) => route.type === type))
          notices.add(
            `${receiver} fails on shifts of ${type}, but there are no kept samples of a live version to compare.`,
          );
      }
      for (const each of firsts) tell(each, shifts);
      for (const { route } of scarce) scarceTypes.add(route.type);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      // The samples were paid for, so the run goes on.
      notices.add(`The samples were not compared with the live version's: ${error.message}`);
      const message = "was not compared with the live version's samples, as its receiver asks.";
      const finding = atRoot('not-compared', message, 'Run it again when the broker gives them.');
      for (const each of asking) amend(each, [{ ...finding, route: each.case.route }], 'undecided');
    }
  }
  if (scarceTypes.size > 0) {
    notices.add(
      `Too few samples of ${[...scarceTypes].join(', ')} to show most shifts from the live version. Take 20 or more in each version, with --samples.`,
    );
  }
  return [...notices];
}
