import { hasHiddenRule } from '../../../broker/protocol/hidden-rules.ts';
import {
  type InheritableSet,
  type KeptSample,
  receivedPart,
  type Rejection,
} from '../../../broker/protocol/kept-samples.ts';
import { requestHash, requestsByHash } from '../../../contracts/pact/request-hash.ts';
import { isError } from '../../../model/finding.ts';
import { applyWaivers } from '../../../model/waiver.ts';
import type { CheckOptions } from '../../../schema/checker.ts';
import { sum } from '../../../support/lists.ts';
import { reportable } from '../../../traffic/masking/reportable.ts';
import { judgeOf, type VerifyCase } from '../case.ts';
import { judgeKept } from '../judge.ts';
import type { SamplingJob } from '../plan.ts';
import { SampleTally } from '../tally.ts';

/** Whether the receiver accepts all that the sender's schema allows, and so whatever a mask stands for. */
type IsProved = (each: VerifyCase) => boolean;

const amountOf = (samples: readonly { count: number }[]): number =>
  sum(samples, ({ count }) => count);

const isMasked = ({ messages }: KeptSample): boolean =>
  messages.some(({ redacted, metadataMarks }) => redacted?.length || metadataMarks);

async function rejectionsNow(
  each: VerifyCase,
  set: InheritableSet,
  request: CheckOptions['request'],
): Promise<Rejection[]> {
  const rejections = set.faults.count > 0 ? [set.faults] : [];
  for (const { messages, count } of set.kept) {
    const findings = [];
    for (const message of messages) {
      findings.push(...reportable(await judgeKept(each, message, request), message.body));
    }
    if (findings.some(isError)) rejections.push({ count, findings });
  }
  return rejections;
}

/** What one set shows of one interaction, and how many of its samples that judgement covers in full. */
async function judgeSet(
  each: VerifyCase,
  set: InheritableSet,
  isProved: IsProved,
): Promise<{ rejections: Rejection[]; judged: number }> {
  const { interaction, validators } = each;
  const { made, kept, faults } = set;
  const earlier = set.rejections?.[judgeOf(each)];
  const isStock = interaction.origin === 'stock';
  const request = requestsByHash(interaction).get(set.request);
  const now = isStock ? [faults] : await rejectionsNow(each, set, request);
  // The run that made them judged them all, and unmasked. But the receiver's own code may have changed.
  if (earlier && validators.length === 0) return { rejections: earlier, judged: made };
  const seen = amountOf(kept) + faults.count;
  const isExact = seen === made && !kept.some(isMasked);
  const isHidden =
    isStock ||
    (!earlier && hasHiddenRule(receivedPart(interaction), kept, request) && !isProved(each));
  return {
    rejections: earlier && !isExact && amountOf(earlier) > amountOf(now) ? earlier : now,
    judged: isHidden ? 0 : seen,
  };
}

/** Starts the tallies of a job's cases from earlier samples, judged by today's pacts and waivers. */
export async function countInherited(job: SamplingJob, isProved: IsProved): Promise<void> {
  const { cases, inherited, requests, interaction } = job;
  const answered = new Map(cases.map((each) => [each, new Set<string | undefined>()]));
  for (const set of inherited) {
    for (const each of cases) {
      const { route, waivers } = each;
      const { rejections, judged } = await judgeSet(each, set, isProved);
      const tally = new SampleTally();
      for (const { count, findings } of rejections.filter((one) => one.count > 0)) {
        const counted = applyWaivers(findings, route, waivers);
        tally.add(
          counted.map((finding) => ({ ...finding, route, evidence: 'tested' })),
          count,
        );
      }
      // A set with gaps, or with a rule that a mask hides, can show a break but no pass.
      const passed = set.origin.hasGaps ? 0 : Math.max(0, judged - tally.samples);
      const unsure = tally.failed > 0 ? set.made - tally.samples - passed : 0;
      tally.add([], passed + unsure);
      tally.unsure = unsure;
      if (tally.samples === 0) continue;
      if (passed > 0) answered.get(each)!.add(set.request);
      each.inherited.push({ origin: set.origin, tally });
      each.tally.merge(tally);
    }
    for (const own of new Set(cases.flatMap((each) => each.own ?? []))) {
      own.samples += set.made;
      own.failed += set.faults.count;
    }
  }
  const isCovered = [...answered.values()].every((hashes) =>
    requests.every((request) => hashes.has(requestHash(interaction, request))),
  );
  if (isCovered) job.least = 0;
  // A sender may choose its prompt by the sample's number, so the numbers go on, in whole rounds of requests.
  const round = Math.max(1, requests.length);
  job.firstSample = Math.ceil(sum(inherited, ({ made }) => made) / round) * round;
  if (job.sampling.tolerance) return;
  const sure = Math.min(...cases.map(({ tally }) => tally.samples - tally.unsure));
  const isBroken = cases.every(({ tally }) => tally.failed > 0);
  job.wanted = job.allowed = isBroken ? 0 : Math.max(job.wanted - sure, job.least);
}
