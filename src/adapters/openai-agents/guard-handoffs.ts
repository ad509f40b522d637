import type { Agent, Handoff, RunContext } from '@openai/agents';
import { type AgentAdapter, checkMessage, type SdkSubject } from './agent-checks.ts';
import { refusalText } from '../adapter.ts';
import { requirePeer } from '../../support/peers.ts';
import { WANTED } from './sdk-traits.ts';

export const handoffSubject = (handoff: Handoff): SdkSubject => ({
  name: handoff.toolName,
  schema: handoff.inputJsonSchema,
  isStrict: handoff.strictJsonSchema,
});

/**
 * The SDK has no way to refuse a handoff but to end the run. So a refused one leads back to the
 * agent that asked for it, whose instructions for the next turn say what to correct.
 */
export function guardHandoffs(agent: Agent, adapter: () => AgentAdapter): void {
  const refusals = new WeakMap<RunContext, string>();
  const getEnabledHandoffs = agent.getEnabledHandoffs.bind(agent);
  const getSystemPrompt = agent.getSystemPrompt.bind(agent);

  function guarded(handoff: Handoff): Handoff {
    const { toolName: name, agentName: to, inputFilter } = handoff;
    const subject = handoffSubject(handoff);
    requirePeer('clone' in handoff, 'guardAgent', WANTED);
    return handoff.clone({
      async onInvokeHandoff(context, text) {
        const stop = await checkMessage(adapter(), subject, text, { from: agent.name, to });
        if (!stop) return handoff.onInvokeHandoff(context, text);
        refusals.set(context, refusalText(name, 'request', stop));
        return agent;
      },
      ...(inputFilter && {
        inputFilter: (data) =>
          data.runContext && refusals.has(data.runContext) ? data : inputFilter(data),
      }),
    });
  }

  agent.getEnabledHandoffs = async (context) => (await getEnabledHandoffs(context)).map(guarded);
  agent.getSystemPrompt = async (context) => {
    const instructions = await getSystemPrompt(context);
    const refused = refusals.get(context);
    refusals.delete(context);
    return refused === undefined ? instructions : `${instructions ?? ''}\n\n${refused}`.trimStart();
  };
}
