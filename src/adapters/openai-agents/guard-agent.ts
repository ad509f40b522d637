import type { Agent, FunctionTool } from '@openai/agents';
import { checkOptions, ContractsByName } from '../options.ts';
import { AgentChecks, type AgentGuardOptions } from './agent-checks.ts';
import { guardHandoffs } from './guard-handoffs.ts';
import { guardOutput, outputName } from './guard-output.ts';
import { guardTool } from './guard-tool.ts';
import { isInNamespace } from './sdk-traits.ts';

const guarded = new WeakMap<object, AgentChecks>();
/** The agents that were given to `guardAgent` themselves. They keep their own options. */
const named = new WeakSet<Agent>();

const checksOf = (agent: object): AgentChecks | undefined => guarded.get(agent);

const targetsOf = (agent: Agent): Agent[] =>
  agent.handoffs.map((handoff) => ('agent' in handoff ? handoff.agent : handoff) as Agent);

const functionsOf = (tools: Agent['tools']): FunctionTool[] =>
  tools.filter((tool) => tool.type === 'function') as FunctionTool[];

function install(agent: Agent, first: AgentChecks): void {
  const isInstalled = guarded.has(agent);
  guarded.set(agent, first);
  if (isInstalled) return;
  const checks = (): AgentChecks => guarded.get(agent) ?? first;
  const getAllTools = agent.getAllTools.bind(agent);
  const clone = agent.clone.bind(agent);
  guardHandoffs(agent, checks);
  guardOutput(agent, checks);

  // The SDK asks before every turn, so tools and handoffs that were added later are found too.
  agent.getAllTools = async (...args) => {
    const tools = await getAllTools(...args);
    const own = new Set(agent.tools);
    for (const tool of functionsOf(tools)) guardTool(tool, checksOf, !own.has(tool));
    for (const target of targetsOf(agent)) {
      if (!guarded.has(target)) install(target, checks().for(target.name));
    }
    return tools;
  };
  agent.clone = (config) => {
    const copy = clone(config);
    install(copy, checks().for(copy.name));
    return copy;
  };
}

function namesIn(agent: Agent): string[] {
  const handoffs = agent.handoffs.map((handoff) =>
    'toolName' in handoff ? handoff.toolName : `transfer_to_${handoff.name}`,
  );
  const outputs = agent.outputType === 'text' ? [] : [outputName(agent)];
  return [...functionsOf(agent.tools).map(({ name }) => name), ...handoffs, ...outputs];
}

/**
 * Checks and records the tool calls, handoffs and output of an agent, and of every agent that it can
 * hand off to. It changes the agents in place, and returns the one that it was given.
 */
export function guardAgent<Given extends Pick<Agent, 'name' | 'handoffDescription'>>(
  agent: Given,
  options: AgentGuardOptions = {},
): Given {
  checkOptions('guardAgent', options, ['caller', 'user']);
  const root = agent as unknown as Agent;
  const reached = new Set([root]);
  for (const each of reached) {
    for (const target of targetsOf(each)) if (!named.has(target)) reached.add(target);
  }
  const agents = [...reached];
  const contracts = new ContractsByName(options.contracts);
  // What an MCP server offers is not known yet, and a namespace shows only in a call.
  const hasUnknownNames = agents.some(
    ({ mcpServers, tools }) => mcpServers.length > 0 || tools.some(isInNamespace),
  );
  if (!hasUnknownNames) contracts.requireUse('guardAgent', agents.flatMap(namesIn));
  named.add(root);
  for (const each of agents) install(each, new AgentChecks(each.name, contracts, options));
  return agent;
}
