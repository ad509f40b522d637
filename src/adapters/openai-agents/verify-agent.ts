import type { Agent, Handoff } from '@openai/agents';
import { InputError } from '../../support/input-error.ts';
import { requirePeer } from '../../support/peers.ts';
import type { Adapter } from '../adapter.ts';
import { checkRunOptions } from '../agent-runs/check-options.ts';
import type { AgentReport, Outlet } from '../agent-runs/types.ts';
import { expectationOf, type SdkSubject } from './agent-checks.ts';
import { reachableFrom, isFunctionTool } from './guard-agent.ts';
import { handoffSubject } from './guard-handoffs.ts';
import { outputSubject } from './guard-output.ts';
import { toolSubject } from './guard-tool.ts';
import { isServed, WANTED } from './sdk-traits.ts';
import {
  type SdkOutlet,
  isRefusal,
  runCopies,
  type Sdk,
  type Prompt,
  type VerifyAgentOptions,
} from './run-copies.ts';

async function outletsOf(
  agent: Agent,
  sdk: Sdk,
  adapter: Adapter,
  context: unknown,
): Promise<SdkOutlet[]> {
  function outlet(kind: Outlet['kind'], to: string, subject: SdkSubject): SdkOutlet {
    const { type, message: expected } = expectationOf(adapter, subject);
    return { kind, from: agent.name, to, type, name: subject.name, expected, subject };
  }
  const fromMcp = await sdk.withTrace(new sdk.NoopTrace(), () =>
    agent.getMcpTools(new sdk.RunContext(context)),
  );
  return [
    ...[...fromMcp, ...agent.tools].filter(isFunctionTool).map((tool) => {
      const name = sdk.getToolSearchRuntimeToolKey(tool) ?? tool.name;
      return outlet('tool', name, toolSubject(name, tool));
    }),
    ...agent.handoffs
      .map((each) => ('agent' in each ? each : sdk.handoff(each)) as Handoff)
      .map((each) => outlet('handoff', each.agentName, handoffSubject(each))),
    ...(agent.outputType === 'text' ? [] : [outlet('output', 'user', outputSubject(agent))]),
  ];
}

/** Runs an agent on some prompts, and verifies all that it and those that it hands off to send. */
export async function verifyAgent(
  agent: Pick<Agent, 'name' | 'handoffDescription'>,
  options: VerifyAgentOptions,
): Promise<AgentReport> {
  const adapter = checkRunOptions('verifyAgent', options, ['runner', 'context', 'maxTurns']);
  const first = agent as Agent;
  requirePeer(isServed(Object(first) as Agent), 'verifyAgent', WANTED);
  const sdk = await import('@openai/agents');
  if (!options.runner && !(agent instanceof sdk.Agent)) {
    throw new InputError(
      'This agent is of another copy of the SDK. Give runner: new Runner() of that copy.',
    );
  }
  const agents = reachableFrom(first);
  const found = await Promise.all(
    agents.map((each) => outletsOf(each, sdk, adapter, options.context)),
  );
  const outlets = found.flat();
  adapter.requireUse(outlets.map(({ name }) => name));
  const { verifyRuns } = await import('../agent-runs/verify-runs.ts');
  return verifyRuns<Prompt>(
    {
      name: first.name,
      outlets,
      hostedTools: agents.flatMap(({ tools }) =>
        tools.flatMap((tool) => (isFunctionTool(tool) ? [] : tool.name)),
      ),
      identity: agents.map(({ instructions, model, modelSettings, tools }) => [
        [String(instructions), typeof model === 'string' && model, modelSettings],
        tools.filter(isFunctionTool).map(({ description }) => description),
      ]),
      settings: [options.context, options.maxTurns],
      run: (prompt, run) => runCopies(first, prompt, run, { sdk, adapter, outlets, options }),
      isRefusal,
    },
    options,
  );
}
