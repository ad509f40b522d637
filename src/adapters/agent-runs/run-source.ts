// The runs of an agent, as a source of samples. Each run also feeds the job of each type that it sent.

import { once } from 'node:events';
import {
  checkConversations,
  type ConversationFinding,
} from '../../checks/conversation/check-conversations.ts';
import type { SamplingJob } from '../../checks/verify/plan.ts';
import type { Sampler } from '../../checks/verify/sampler.ts';
import type { SampleSource, SenderReply } from '../../checks/verify/senders/sender.ts';
import { tokensOf } from '../../checks/verify/senders/usage.ts';
import { atRoot, type Finding, findingKey } from '../../model/finding.ts';
import { routeKey } from '../../model/route.ts';
import { type JsonObject } from '../../support/json.ts';
import { obtain, sum } from '../../support/lists.ts';
import { AgentRun, type RunnableAgent } from './agent-run.ts';
import { hasFault, replyOf, runFindings } from './replies.ts';
import { type AgentRunOptions, type Outlet } from './types.ts';
import type { ConversationRule } from '../../model/rule.ts';
import type { Waiver } from '../../model/waiver.ts';

/** The job for one type of message. It draws nothing itself, and is fed by the runs. */
export interface FedJob {
  job: SamplingJob;
  sampler: Sampler;
  outlets: Outlet[];
}

interface RunSetup {
  /** Names all that decides what the runs are like. */
  key: string;
  rules: readonly ConversationRule[];
  waivers: readonly Waiver[];
  /** May still be filled until the first run. */
  fedJobs: readonly FedJob[];
}

interface RunSource {
  source: SampleSource;
  /** Settles when each run that was begun has fed its jobs. */
  allFed(): Promise<unknown>;
  /** Why a prompt has given no sample, for each that has not. */
  gaps(): Finding[];
  conversationFindings(): ConversationFinding[];
}

const nothingSent = (prompt: number): Finding =>
  atRoot(
    'nothing-sent',
    `was not checked: on prompt ${prompt} the agent sent no tool call, handoff or structured output.`,
    'Give prompts on which it sends one.',
  );
const ruleNotJudged = (prompt: number): Finding =>
  atRoot(
    'nothing-sent',
    `was not checked: on prompt ${prompt} no message had the values that a conversation rule needs.`,
    'Check the pointers of the rules.',
  );

export function runSource<Prompt>(
  agent: RunnableAgent<Prompt>,
  options: AgentRunOptions<Prompt>,
  { key, rules, waivers, fedJobs }: RunSetup,
): RunSource {
  const { name, outlets } = agent;
  const { prompts, signal } = options;
  const conversations = new Map<string, ConversationFinding>();
  /** By prompt, why it has given no sample. Null once it has. */
  const unjudged = new Map<number, Finding | null>();
  const feeding = new Set<Promise<unknown>>();

  /** All the messages of one type in a run are one sample, since they are not independent. */
  async function feed({ sent }: AgentRun): Promise<void> {
    for (const { job, sampler, outlets: served } of fedJobs) {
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
    const gap = run.sent.length === 0 ? nothingSent : talk.outcome === 'undecided' && ruleNotJudged;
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
  return {
    source,
    allFed: () => Promise.allSettled(feeding),
    gaps: () => [...unjudged.values()].filter((gap) => gap !== null),
    conversationFindings: () => [...conversations.values()],
  };
}
