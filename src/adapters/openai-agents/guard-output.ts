import type { Agent, AgentOutputType } from '@openai/agents';
import { isObject } from '../../support/json.ts';
import { asObject } from '../../protocols/fields.ts';
import { type AgentAdapter, checkMessage, type SdkSubject } from './agent-checks.ts';
import { GUARDRAIL } from './guard-tool.ts';
import { isStandardSchema } from '../../contracts/library.ts';

export const outputName = (agent: Agent): string => `${agent.name}.output`;

export function outputSubject(agent: Agent): SdkSubject {
  const type: AgentOutputType = agent.outputType;
  const isLibrary = isStandardSchema(type);
  const { schema, strict } = asObject(type);
  return {
    name: outputName(agent),
    schema: (isLibrary ? type : schema) as object | undefined,
    isStrict: isLibrary || strict === true,
  };
}

/**
 * The SDK parses an output several times, and redacts what is thrown meanwhile. So the parser only
 * keeps the text, and an output guardrail, which runs once, judges it.
 */
export function guardOutput(agent: Agent, adapter: () => AgentAdapter): void {
  // A clone comes with the guardrail of its original.
  agent.outputGuardrails = agent.outputGuardrails.filter(({ name }) => name !== GUARDRAIL);
  if (agent.outputType === 'text') return;
  const texts = new WeakMap<object, string>();
  const processFinalOutput = agent.processFinalOutput.bind(agent);

  agent.processFinalOutput = (text) => {
    try {
      const output: unknown = processFinalOutput(text);
      if (isObject(output)) texts.set(output, text);
      return output as string;
    } catch (error) {
      // No guardrail will run, and the SDK's error names no field.
      void checkMessage(adapter(), outputSubject(agent), text, {
        from: agent.name,
        mode: 'report',
      });
      throw error;
    }
  };
  agent.outputGuardrails.push({
    name: GUARDRAIL,
    async execute({ agentOutput }: { agentOutput: unknown }) {
      const text = texts.get(agentOutput as object) ?? JSON.stringify(agentOutput);
      const stop = await checkMessage(adapter(), outputSubject(agent), text, { from: agent.name });
      return { tripwireTriggered: stop !== undefined, outputInfo: stop };
    },
  });
}
