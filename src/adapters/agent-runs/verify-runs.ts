// Runs an agent on its prompts, and verifies all that it sends. The runs are one sampling job, so
// they are retried, stopped and inherited like any other. Each type of message is a job that they feed.

import { once } from 'node:events';
import { inspect } from 'node:util';
import {
  checkConversations,
  type ConversationFinding,
} from '../../checks/conversation/check-conversations.ts';
import type { VerifyOptions } from '../../checks/verify/options.ts';
import type { SamplingJob } from '../../checks/verify/plan.ts';
import { reportOf, type VerifyReport } from '../../checks/verify/report.ts';
import type { DrawnSamples, Sampler } from '../../checks/verify/sampler.ts';
import type { SampleSource, SenderReply } from '../../checks/verify/senders/sender.ts';
import { tokensOf } from '../../checks/verify/senders/usage.ts';
import { planVerification, type Verification } from '../../checks/verify/verification.ts';
import { costOf } from '../../broker/protocol/kept-samples.ts';
import { loadConfig } from '../../config/load-config.ts';
import { checkConversationRules } from '../../model/check-conversation-rules.ts';
import { atRoot, type Finding, findingKey } from '../../model/finding.ts';
import { routeKey } from '../../model/route.ts';
import { canonicalHash } from '../../support/canonical.ts';
import { type JsonObject, throughJson } from '../../support/json.ts';
import { mapValues, obtain, sum } from '../../support/lists.ts';
import { AgentRun, isExecuted, type RunnableAgent } from './agent-run.ts';
import { checkToolNames } from './check-options.ts';
import { derive } from './derive.ts';
import { hasFault, replyOf, runFindings } from './replies.ts';
import { type AgentReport, type AgentRunOptions, type Outlet, SHARED_OPTIONS } from './types.ts';
import { dayOf } from '../../model/waiver.ts';

interface Follower {
  job: SamplingJob;
  sampler: Sampler;
  outlets: Outlet[];
}

const WHOLE = { depth: 6, maxArrayLength: null, maxStringLength: null };

const NOTHING_SENT = (prompt: number): Finding =>
  atRoot(
    'nothing-sent',
    `was not checked: on prompt ${prompt} the agent sent no tool call, handoff or structured output.`,
    'Give prompts on which it sends one.',
  );
const RULE_NOT_JUDGED = (prompt: number): Finding =>
  atRoot(
    'nothing-sent',
    `was not checked: on prompt ${prompt} no message had the values that a conversation rule needs.`,
    'Check the pointers of the rules.',
  );
const NOT_REACHED = atRoot(
  'not-reached',
  'was not checked: no run sent it.',
  'Add a prompt on which the agent sends it.',
);

/** A run that timed out, or was not made, may have been the one with a fault in this type. */
function shareGaps({ job, sampler }: Follower, runs: SamplingJob, ofRuns: DrawnSamples): void {
  const drawn = sampler.drawnOf(job);
  const { timedOut, outage } = ofRuns;
  Object.assign(drawn, { timedOut, outage, running: 0 });
  job.allowed = drawn.begun;
  const isCut = ofRuns.calls >= runs.allowed && ofRuns.begun < runs.wanted;
  job.wanted = drawn.begun + (isCut ? runs.wanted - ofRuns.begun : 0);
  if (!isReached({ job })) drawn.gaps = [NOT_REACHED];
}

const isReached = ({ job }: Pick<Follower, 'job'>): boolean =>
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
      [agent.identity, inspect(agent.settings, WHOLE), prompts, execute, rules],
      outlets.map((each) => [routeKey(each), each.expected?.accepted()]),
      mapValues(results, (result) => (typeof result === 'function' ? String(result) : result)),
      // The runs are not kept, so what these excuse in them cannot be judged again.
      rules.length > 0 && waivers.filter(({ expires }) => expires >= dayOf(Date.now())),
    ]),
  );

  const followers: Follower[] = [];
  const conversations = new Map<string, ConversationFinding>();
  /** By prompt, why it has given no sample. Null once it has. */
  const unjudged = new Map<number, Finding | null>();
  const feeding = new Set<Promise<unknown>>();

  /** All the messages of one type in a run are one sample, since they are not independent. */
  async function feed({ sent }: AgentRun): Promise<void> {
    for (const { job, sampler, outlets: served } of followers) {
      const own = sent.filter(({ outlet }) => served.includes(outlet));
      if (own.length === 0) continue;
      await sampler.feed(job, await Promise.all(own.map((each) => replyOf(each, job.cases))));
    }
  }

  async function play(run: AgentRun, prompt: Prompt): Promise<void> {
    run.prompt(name, prompt);
    try {
      await Promise.race([agent.run(prompt, run), once(run.signal, 'abort')]);
    } catch (error) {
      // The framework's error names no field, and the message's own finding does.
      if (!(error instanceof Error && agent.isRefusal(error) && (await hasFault(run)))) throw error;
    } finally {
      await feed(run);
    }
  }

  function judge(run: AgentRun, index: number): SenderReply[] | null {
    const talk = checkConversations(run.trajectory, { rules, waivers });
    for (const found of talk.findings) {
      const id = routeKey(found) + findingKey(found);
      obtain(conversations, id, () => ({ ...found, count: 0 })).count += found.count;
    }
    const findings = runFindings(run, outlets, talk.findings);
    const gap =
      run.sent.length === 0 ? NOTHING_SENT : talk.outcome === 'undecided' && RULE_NOT_JUDGED;
    if (gap && findings.length === 0) {
      if (!unjudged.has(index)) unjudged.set(index, gap(index + 1));
      return null;
    }
    unjudged.set(index, null);
    const told = run.usages.flatMap(
      (usage) => tokensOf({ metadata: { usage } as JsonObject }) ?? [],
    );
    const metadata = told.some(Boolean) ? { usage: sum(told, (amount) => amount) } : undefined;
    return [{ metadata, ...(findings.length > 0 ? { findings } : { value: {} }) }];
  }

  const source: SampleSource = {
    key,
    isPerRequest: true,
    isStartedByUs: true,
    async draw({ request, signal: expiry }) {
      const { index } = request as { index: number };
      const stop = signal ? AbortSignal.any([expiry, signal]) : expiry;
      const run = new AgentRun(outlets, options, stop);
      const playing = play(run, prompts[index]!);
      feeding.add(playing);
      await playing.finally(() => feeding.delete(playing));
      return stop.aborted ? null : judge(run, index);
    },
  };
  const requests = prompts.map((prompt, index) => ({ index, prompt: throughJson(prompt) }));

  const verifications = new Map<string, Verification>();
  const derivedPacts = new Set<unknown>();
  try {
    for (const sender of new Set([name, ...outlets.map(({ from }) => from)])) {
      const isFirst = sender === name;
      const derived = derive(sender, outlets, key, isFirst ? { requests, source } : undefined);
      const verification = await planVerification(sender, sharedOptions(options, isFirst), derived);
      verifications.set(sender, verification);
      for (const pact of derived.pacts) derivedPacts.add(pact);
      const { jobs, sampler } = verification;
      for (const job of jobs.filter((each) => each.source.isFed)) {
        followers.push({ job, sampler, outlets: derived.outletsOf(job.source) });
        // Until the runs have ended, its samples can show a break but no pass.
        sampler.drawnOf(job).running = 1;
      }
    }
    const { jobs, sampler } = verifications.get(name)!;
    const runs = jobs.find((each) => each.source === source)!;
    runs.followers = followers.map(({ job }) => job);
    // A mask may hide from a new pact all that the inherited samples could tell it.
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
    await Promise.allSettled(feeding);
    const ofRuns = sampler.drawnOf(runs);
    ofRuns.gaps = [...unjudged.values()].filter((gap) => gap !== null);
    for (const follower of followers) shareGaps(follower, runs, ofRuns);

    const reports: VerifyReport[] = [];
    // The first agent is published last: whoever inherits its runs must find what they sent.
    for (const verification of [...verifications.values()].toReversed()) {
      if (ofRuns.couldNotRun && verification.sampler !== sampler) continue;
      for (const check of verification.checks) {
        const isIdle = followers.some(
          (each) => each.job.cases.includes(check.case) && !isReached(each),
        );
        if (!isIdle || !derivedPacts.has(check.case.pact)) await check.run();
      }
      reports.unshift(await verification.finish());
    }

    const reached = new Set(followers.filter(isReached).flatMap((each) => each.outlets));
    const unreached = outlets.filter((each) => !reached.has(each) && each.kind !== 'state');
    const leftOut = hostedTools.filter((tool) => !isExecuted(options, tool));
    return {
      ...joined(reports, [
        ...(agent.notices ?? []),
        ...listed(
          'No run reached',
          unreached.map((each) => `${each.from}'s ${each.name}`),
        ),
        ...listed('These tools cannot be given a result, so the model was not offered', leftOut),
      ]),
      unreached: unreached.map(({ from, to, type }) => ({ from, to, type })),
      conversations: [...conversations.values()],
    };
  } finally {
    for (const each of [...verifications.values()].toReversed()) await each.close();
  }
}

const listed = (start: string, names: string[]): string[] =>
  names.length > 0 ? [`${start} ${names.join(', ')}.`] : [];

function joined(reports: VerifyReport[], notices: string[]): VerifyReport {
  const interactions = reports.flatMap(({ sender, interactions: own }) =>
    // A type that is fed costs no call of its own.
    own.map((each) => ({ ...each, sender, calls: each.calls || reports[0]!.calls })),
  );
  // The agent's own schemas are contracts, so it needs no pact.
  const findings = reports
    .flatMap((each) => each.findings)
    .filter(({ code }) => code !== 'no-pacts');
  const pactless = reports.filter((each) => each.findings.some(({ code }) => code === 'no-pacts'));
  const all = [
    ...notices,
    ...listed(
      'No receiver has a pact with',
      pactless.map(({ sender }) => sender),
    ),
    ...reports.flatMap((each) => each.notices),
  ];
  return { ...reportOf(reports[0]!.sender, interactions, findings, all), ...costOf(reports) };
}
