import type { Agent, FunctionTool, Tool } from '@openai/agents';
import type { AgentAdapter, AgentGuardOptions } from './agent-checks.ts';
import { guardHandoffs } from './guard-handoffs.ts';
import { guardOutput, outputName } from './guard-output.ts';
import { guardTool } from './guard-tool.ts';
import { overhearResults } from './mcp-results.ts';
import { requireUseOf } from './namespaces.ts';
import { isServed, WANTED } from './sdk-traits.ts';
import { Adapter } from '../adapter.ts';
import { requirePeer } from '../../support/peers.ts';

const guarded = new WeakMap<object, AgentAdapter>();
/** The agents that were given to `guardAgent` themselves. They keep their own options. */
const named = new WeakSet<Agent>();

const targetsOf = (agent: Agent): Agent[] =>
  agent.handoffs.map((handoff) => ('agent' in handoff ? handoff.agent : handoff) as Agent);

/** An agent, and all that it can hand off to by way of those that are not `isApart`. */
export function reachableFrom(first: Agent, isApart?: (agent: Agent) => boolean): Agent[] {
  const reached = new Set([first]);
  for (const each of reached) {
    for (const target of targetsOf(each)) if (!isApart?.(target)) reached.add(target);
  }
  return [...reached];
}

export const isFunctionTool = (tool: Tool): tool is FunctionTool => tool.type === 'function';

const functionsOf = (tools: Agent['tools']): FunctionTool[] => tools.filter(isFunctionTool);

function install(agent: Agent, first: AgentAdapter): void {
  const isInstalled = guarded.has(agent);
  guarded.set(agent, first);
  if (isInstalled) return;
  const adapter = (): AgentAdapter => guarded.get(agent) ?? first;
  const getAllTools = agent.getAllTools.bind(agent);
  const clone = agent.clone.bind(agent);
  guardHandoffs(agent, adapter);
  guardOutput(agent, adapter);

  // The SDK asks before every turn, so tools and handoffs that were added later are found too.
  agent.getAllTools = async (...args) => {
    const tools = await getAllTools(...args);
    agent.mcpServers.forEach(overhearResults);
    const own = new Set(agent.tools);
    for (const tool of functionsOf(tools))
      guardTool(tool, (each) => guarded.get(each), !own.has(tool));
    for (const target of targetsOf(agent)) {
      if (!guarded.has(target)) install(target, adapter());
    }
    return tools;
  };
  agent.clone = (config) => {
    const copy = clone(config);
    install(copy, adapter());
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
  const adapter = new Adapter('guardAgent', options, ['caller', 'user']);
  const root = agent as unknown as Agent;
  requirePeer(isServed(root), 'guardAgent', WANTED);
  const agents = reachableFrom(root, (each) => named.has(each));
  // What an MCP server offers is not known yet.
  const hasMcp = agents.some(({ mcpServers }) => mcpServers.length > 0);
  if (!hasMcp) requireUseOf(adapter, agents.flatMap(namesIn));
  named.add(root);
  for (const each of agents) install(each, adapter);
  return agent;
}
