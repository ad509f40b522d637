import { asSchema, type FlexibleSchema, jsonSchema, type Tool, type ToolSet } from 'ai';
import { once } from '../../support/eventually.ts';
import type { Contract, Message } from '../../contracts/types.ts';
import { isObject } from '../../support/json.ts';
import { failureRecorder } from '../../checks/guard/failure.ts';
import type { GuardOptions } from '../../checks/guard/guard.ts';
import { refusal } from '../../checks/guard/refusal.ts';
import type { ContractViolation } from '../../checks/guard/violation.ts';
import type { JsonSchema } from '../../schema/types.ts';
import { memoryCheckpoint, wireCheckpoint } from '../checkpoint.ts';
import { checkOptions, type Contracts, ContractsByName } from '../options.ts';
import { declaredMessage, exportedMessage, reopened } from '../tool-schemas.ts';
import { resultType } from '../../model/route.ts';

export interface ToolsGuardOptions extends GuardOptions {
  /** The name in routes of the agent that has these tools. The default is `agent`. */
  agent?: string;
  /** Who calls them. The default is `model`. */
  caller?: string;
  /** Each stands in for the schemas of the tool that it names. */
  contracts?: Contracts;
}

/** Tools are often guarded anew for each request. This lets them share their checkers. */
const messages = new WeakMap<FlexibleSchema, Promise<Message | undefined>>();

async function readMessage(name: string, source: FlexibleSchema): Promise<Message | undefined> {
  const exported = exportedMessage(name, source);
  if (exported) return exported;
  const schema = asSchema(source);
  const shown = (await schema.jsonSchema) as JsonSchema;
  return declaredMessage(name, schema.validate ? reopened(shown) : shown);
}

function ownMessage(
  name: string,
  source?: FlexibleSchema,
): Promise<Message | undefined> | undefined {
  if (source && !messages.has(source)) messages.set(source, readMessage(name, source));
  return source && messages.get(source);
}

/** The SDK shows the model an error's message. */
const errorFor = (name: string, stage: 'schema' | 'result', cause: ContractViolation): Error =>
  new Error(refusal(name, stage, cause.findings).text, { cause });

const isStream = (value: unknown): value is AsyncIterable<unknown> =>
  Symbol.asyncIterator in Object(value);

function guardTool(
  name: string,
  tool: Tool,
  contract: Contract | undefined,
  options: ToolsGuardOptions,
): Tool {
  const { agent = 'agent', caller = 'model' } = options;
  const route = { from: caller, to: agent, type: contract?.type ?? name };
  const back = { from: agent, to: caller, type: resultType(route.type) };
  const schema = once(() => asSchema(tool.inputSchema));
  const inputCheck = once(async () => {
    const expected = contract?.message ?? (await ownMessage(name, tool.inputSchema));
    return memoryCheckpoint(route, expected, 'receiver', options);
  });
  const resultCheck = once(async () => {
    const { outputSchema } = tool;
    const expected = contract?.response ?? (await ownMessage(name, outputSchema));
    // A library's outputSchema describes what execute returns, which may hold dates.
    const isInMemory = !contract?.response && '~standard' in Object(outputSchema);
    return (isInMemory ? memoryCheckpoint : wireCheckpoint)(back, expected, 'sender', options);
  });

  // The SDK validates a call again after its approval, and gives a validator no call id. So a call
  // that passes is recorded when the SDK announces it, as the model wrote it.
  const recording = once(() => memoryCheckpoint(route, undefined, 'receiver', options));
  const written = new WeakMap<object, unknown>();

  async function validate(
    input: unknown,
  ): Promise<{ success: true; value: unknown } | { success: false; error: Error }> {
    const stop = await (await inputCheck())(input, false);
    const verdict = stop
      ? ({ success: false, error: errorFor(name, 'schema', stop) } as const)
      : ((await schema().validate?.(input)) ?? { success: true, value: input });
    if (!verdict.success) await recording()(input);
    else if (isObject(verdict.value)) written.set(verdict.value, input);
    return verdict;
  }

  const onInputAvailable: Tool['onInputAvailable'] = async (call) => {
    await recording()(written.get(call.input as object) ?? call.input, { callId: call.toolCallId });
    await tool.onInputAvailable?.(call);
  };

  const recordFailure = failureRecorder(route, 'sender', options);
  function fail(error: unknown, callId: string): never {
    recordFailure(error, { callId });
    throw error;
  }

  async function checked(returned: unknown, callId: string): Promise<unknown> {
    const result = await Promise.resolve(returned).catch((error: unknown) => fail(error, callId));
    const stop = await (await resultCheck())(result, { callId });
    if (stop) fail(errorFor(name, 'result', stop), callId);
    return result;
  }

  /** The last value of a stream is the result. Those before it tell of progress. */
  async function* checkedStream(values: AsyncIterable<unknown>, callId: string): AsyncGenerator {
    let last: unknown;
    try {
      for await (last of values) yield last;
    } catch (error) {
      fail(error, callId);
    }
    await checked(last, callId);
  }

  const execute: Tool['execute'] = (input, call) => {
    try {
      const result: unknown = tool.execute?.(input, call);
      return isStream(result)
        ? checkedStream(result, call.toolCallId)
        : checked(result, call.toolCallId);
    } catch (error) {
      return fail(error, call.toolCallId);
    }
  };

  const inputSchema = jsonSchema(() => schema().jsonSchema, { validate });
  const guarded = { inputSchema, onInputAvailable, ...(tool.execute && { execute }) };
  // The SDK keeps some settings in properties that a spread would lose.
  return Object.create(Object.getPrototypeOf(tool) as object, {
    ...Object.getOwnPropertyDescriptors(tool),
    ...Object.getOwnPropertyDescriptors(guarded),
  }) as Tool;
}

/** The same tools, with their calls and results checked and recorded. */
export function guardTools<Tools extends ToolSet>(
  tools: Tools,
  options: ToolsGuardOptions = {},
): Tools {
  checkOptions('guardTools', options, ['agent', 'caller']);
  const contracts = new ContractsByName(options.contracts);
  contracts.requireUse('guardTools', Object.keys(tools));
  const guarded = Object.entries(tools as Record<string, Tool>).map(([name, tool]) => {
    const runsAtProvider = tool.type === 'provider' && tool.isProviderExecuted;
    return [name, runsAtProvider ? tool : guardTool(name, tool, contracts.get(name), options)];
  });
  return Object.fromEntries(guarded) as Tools;
}
