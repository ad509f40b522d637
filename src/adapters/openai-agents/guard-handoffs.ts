import type { Agent, Handoff, RunContext } from '@openai/agents';
import { refusal } from '../../checks/guard/refusal.ts';
import type { AgentChecks } from './agent-checks.ts';

/**
 * The SDK has no way to refuse a handoff but to end the run. So a refused one leads back to the
 * agent that asked for it, whose instructions for the next turn say what to correct.
 */
export function guardHandoffs(agent: Agent, checks: () => AgentChecks): void {
  const refusals = new WeakMap<RunContext, string>();
  const getEnabledHandoffs = agent.getEnabledHandoffs.bind(agent);
  const getSystemPrompt = agent.getSystemPrompt.bind(agent);

  function guarded(handoff: Handoff): Handoff {
    const {
      toolName: name,
      inputJsonSchema: schema,
      strictJsonSchema: isStrict,
      inputFilter,
    } = handoff;
    return handoff.clone({
      async onInvokeHandoff(context, text) {
        const stop = await checks().handoff({ name, schema, isStrict }, handoff.agentName, text);
        if (!stop) return handoff.onInvokeHandoff(context, text);
        refusals.set(context, refusal(name, 'schema', stop.findings).text);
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
