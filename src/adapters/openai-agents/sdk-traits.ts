import type { Agent, FunctionTool } from '@openai/agents';
import { asList, asObject } from '../../protocols/fields.ts';

// What the SDK has no public way to tell. The tests show these to be true of 0.19 and 0.20.

export const WANTED = 'an agent of @openai/agents 0.19 or later';

/** An SDK that predates a tool's guardrails would ignore ours. None that has this field does. */
export const isServed = (agent: Agent): boolean => 'mcpConfig' in agent;

const hasSymbol = (tool: object, name: RegExp): boolean =>
  Object.getOwnPropertySymbols(tool).some(({ description = '' }) => name.test(description));

export const isInNamespace = (tool: object): boolean => hasSymbol(tool, /namespace/i);

/** Whether its `outputSchema` was Zod, which the SDK enforces. It does not enforce a JSON Schema. */
export const parsesOwnResult = (tool: FunctionTool): boolean => hasSymbol(tool, /OutputValidator/);

/** Whether `needsApproval` is its author's function, rather than the SDK's stand-in for a boolean. */
export const hasApprovalPolicy = ({ needsApproval }: FunctionTool): boolean =>
  needsApproval.length > 0 || !String(needsApproval).includes('.needsApproval');

/** What the SDK gives the model in place of a result, when a tool throws or takes too long. */
export const isFailureText = (output: unknown): boolean =>
  typeof output === 'string' &&
  /^(An error occurred while running the tool\.|Tool '.*' timed out after )/.test(output);

/**
 * The SDK writes an optional field as itself or null, with its description on both levels. A field
 * of any other shape was nullable as its author wrote it.
 */
export function mayHaveBeenOptional(field: unknown): boolean {
  const { anyOf, description, ...others } = asObject(field);
  const [own, last, ...more] = asList(anyOf).map(asObject);
  const isPlain = more.length + Object.keys(others).length === 0;
  return isPlain && last?.type === 'null' && own?.description === description;
}

/** Without a description, a nullable field has that very shape too. */
export const wasOptional = (field: unknown): boolean =>
  mayHaveBeenOptional(field) && 'description' in asObject(field);
