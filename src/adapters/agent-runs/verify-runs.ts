// Runs an agent on its prompts, and verifies all that it sends. The runs are one sampling job, so
// they are retried, stopped and inherited like any other. Each type of message is a job that they feed.

import { once } from 'node:events';
import { inspect } from 'node:util';
import type { VerifyOptions } from '../../checks/verify/options.ts';
import type { SamplingJob } from '../../checks/verify/plan.ts';
import type { VerifyReport } from '../../checks/verify/report.ts';
import type { DrawnSamples } from '../../checks/verify/sampler.ts';
import { planVerification, type Verification } from '../../checks/verify/verification.ts';
import { loadConfig } from '../../config/load-config.ts';
import { checkConversationRules } from '../../model/check-conversation-rules.ts';
import { atRoot } from '../../model/finding.ts';
import { routeKey } from '../../model/route.ts';
import { canonicalHash } from '../../support/canonical.ts';
import { throughJson } from '../../support/json.ts';
import { mapValues } from '../../support/lists.ts';
import { isExecuted, type RunnableAgent } from './agent-run.ts';
import { checkToolNames } from './check-options.ts';
import { derivePacts } from './derive.ts';
import { type AgentReport, type AgentRunOptions, SHARED_OPTIONS } from './types.ts';
import { dayOf } from '../../model/waiver.ts';
import { noticeOf, joinReports } from './join-reports.ts';
import { type FedJob, runSource } from './run-source.ts';

const IN_FULL = { depth: 6, maxArrayLength: null, maxStringLength: null };

const NOT_REACHED = atRoot(
  'not-reached',
  'was not checked: no run sent it.',
  'Add a prompt on which the agent sends it.',
);

/**
 * Gives a fed job the gaps of the runs: one that timed out, or was not made, may have had a fault
 * of its type.
 */
function shareGaps({ job, sampler }: FedJob, runs: SamplingJob, ofRuns: DrawnSamples): void {
  const drawn = sampler.drawnOf(job);
  const { timedOut, outage } = ofRuns;
  Object.assign(drawn, { timedOut, outage, running: 0 });
  job.allowed = drawn.begun;
  const isCut = ofRuns.calls >= runs.allowed && ofRuns.begun < runs.wanted;
  job.wanted = drawn.begun + (isCut ? runs.wanted - ofRuns.begun : 0);
  if (!isReached({ job })) drawn.gaps = [NOT_REACHED];
}

const isReached = ({ job }: Pick<FedJob, 'job'>): boolean =>
  job.cases.some(({ tally }) => tally.samples > 0);

function sharedOptions(options: AgentRunOptions<unknown>, isFirst: boolean): VerifyOptions {
  const given = SHARED_OPTIONS.filter((key) => isFirst || key !== 'sends');
  const contracts = options.contracts && Object.values(options.contracts);
  return { ...Object.fromEntries(given.map((key) => [key, options[key]])), contracts };
}

export async function verifyRuns<Prompt>(
  agent: RunnableAgent<Prompt>,
  options: AgentRunOptions<Prompt>,
): Promise<AgentReport> {
  checkToolNames(agent, options);
  const { name, outlets, hostedTools = [] } = agent;
  const { prompts, results = {}, execute, signal } = options;
  const { waivers, conversations: configured = [] } = await loadConfig(options);
  const rules = [...configured, ...(options.conversations ?? [])];
  checkConversationRules(rules);
  const key = canonicalHash(
    throughJson([
      [agent.identity, inspect(agent.settings, IN_FULL), prompts, execute, rules],
      outlets.map((each) => [routeKey(each), each.expected?.accepted()]),
      mapValues(results, (result) => (typeof result === 'function' ? String(result) : result)),
      // Whole runs are not kept, so new runs are needed once a waiver of a conversation rule changes.
      rules.length > 0 && waivers.filter(({ expires }) => expires >= dayOf(Date.now())),
    ]),
  );

  const fedJobs: FedJob[] = [];
  const running = runSource(agent, options, { key, rules, waivers, fedJobs });
  const { source } = running;
  const requests = prompts.map((prompt, index) => ({ index, prompt: throughJson(prompt) }));

  const verifications = new Map<string, Verification>();
  const derivedPacts = new Set<unknown>();
  try {
    for (const sender of new Set([name, ...outlets.map(({ from }) => from)])) {
      const isFirst = sender === name;
      const derived = derivePacts(sender, outlets, key, isFirst ? { requests, source } : undefined);
      const verification = await planVerification(sender, sharedOptions(options, isFirst), derived);
      verifications.set(sender, verification);
      for (const pact of derived.pacts) derivedPacts.add(pact);
      const { jobs, sampler } = verification;
      for (const job of jobs.filter((each) => each.source.isFed)) {
        fedJobs.push({ job, sampler, outlets: derived.outletsOf(job.source) });
        // Until the runs have ended, its samples can show a break but no pass.
        sampler.drawnOf(job).running = 1;
      }
    }
    const { jobs, sampler } = verifications.get(name)!;
    const runs = jobs.find((each) => each.source === source)!;
    runs.followers = fedJobs.map(({ job }) => job);
    // Inherited samples are masked. If that leaves a pact with none that it can judge, run again.
    const isBlind = ({ inherited, cases }: SamplingJob): boolean =>
      inherited.length > 0 && cases.some(({ tally }) => tally.samples === 0);
    if (runs.followers.some(isBlind)) {
      runs.wanted = runs.sampling.samples * prompts.length;
      runs.allowed = Math.min(runs.wanted, options.maxCalls ?? Infinity);
    }

    signal?.throwIfAborted();
    await Promise.race([sampler.run(runs), ...(signal ? [once(signal, 'abort')] : [])]);
    signal?.throwIfAborted();
    await sampler.settle();
    await running.allFed();
    const ofRuns = sampler.drawnOf(runs);
    ofRuns.gaps = running.gaps();
    for (const fed of fedJobs) shareGaps(fed, runs, ofRuns);

    const reports: VerifyReport[] = [];
    // The first agent is published last: whoever inherits its runs must find what they sent.
    for (const verification of [...verifications.values()].toReversed()) {
      if (ofRuns.couldNotRun && verification.sampler !== sampler) continue;
      for (const check of verification.checks) {
        const isIdle = fedJobs.some(
          (each) => each.job.cases.includes(check.case) && !isReached(each),
        );
        if (!isIdle || !derivedPacts.has(check.case.pact)) await check.run();
      }
      reports.unshift(await verification.finish());
    }

    const reached = new Set(fedJobs.filter(isReached).flatMap((each) => each.outlets));
    const unreached = outlets.filter((each) => !reached.has(each) && each.kind !== 'state');
    const leftOut = hostedTools.filter((tool) => !isExecuted(options, tool));
    return {
      ...joinReports(reports, [
        ...(agent.notices ?? []),
        ...noticeOf(
          'No run reached',
          unreached.map((each) => `${each.from}'s ${each.name}`),
        ),
        ...noticeOf('These tools cannot be given a result, so the model was not offered', leftOut),
      ]),
      unreached: unreached.map(({ from, to, type }) => ({ from, to, type })),
      conversations: running.conversationFindings(),
    };
  } finally {
    for (const each of [...verifications.values()].toReversed()) await each.close();
  }
}
