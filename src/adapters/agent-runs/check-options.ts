import { InputError } from '../../support/input-error.ts';
import { isObject } from '../../support/json.ts';
import { refuseUnknownOptions, requireList } from '../../support/options.ts';
import { didYouMean } from '../../support/resemblance.ts';
import { wrongShape } from '../../support/shape.ts';
import { Adapter } from '../adapter.ts';
import type { RunnableAgent } from './agent-run.ts';
import { type AgentRunOptions, SHARED_OPTIONS } from './types.ts';

const RUN_OPTIONS = [
  ...SHARED_OPTIONS,
  'prompts',
  'results',
  'execute',
  'contracts',
  'conversations',
];

/** Refuses a wrong setting before any model is called. Gives the adapter that finds the contracts. */
export function checkRunOptions(
  method: string,
  options: AgentRunOptions<unknown>,
  own: readonly string[],
): Adapter {
  if (!Array.isArray(options?.prompts) || options.prompts.length === 0) {
    throw wrongShape(`The option prompts of ${method}`, 'a list with at least one prompt');
  }
  refuseUnknownOptions(method, options, [...RUN_OPTIONS, ...own]);
  const { execute = [], results = {}, conversations = [], contracts } = options;
  requireList('The option execute', execute);
  requireList('The option conversations', conversations);
  if (!isObject(results))
    throw wrongShape('The option results', 'an object, by the names of tools');
  return new Adapter(method, { contracts });
}

/** A misspelt name would leave its tool with no result, and nobody would know. */
export function checkToolNames(
  { name, outlets, hostedTools = [], hasUnseenTools }: RunnableAgent<never>,
  { results = {}, execute = [] }: AgentRunOptions<unknown>,
): void {
  const tools = outlets.filter(({ kind }) => kind === 'tool').map((each) => each.name);
  const executable = ['*', ...tools, ...hostedTools];
  const unknown =
    Object.keys(results).find((tool) => !tools.includes(tool)) ??
    execute.find((tool) => !hasUnseenTools && !executable.includes(tool));
  if (unknown !== undefined) {
    throw new InputError(`${name} has no tool named ${unknown}.${didYouMean(unknown, tools)}`);
  }
  const both = execute.find((tool) => Object.hasOwn(results, tool));
  if (both) throw new InputError(`${both} is in both results and execute. Take it out of one.`);
}
