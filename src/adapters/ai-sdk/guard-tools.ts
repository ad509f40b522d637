// As a whole, so that a version without one of these functions can be named.
import * as ai from 'ai';
import type { FlexibleSchema, Tool, ToolSet } from 'ai';
import type { Message } from '../../contracts/types.ts';
import { type OpenCall, requestPicker } from '../../checks/guard/guard.ts';
import { asObject } from '../../protocols/fields.ts';
import type { JsonSchema } from '../../schema/types.ts';
import { once } from '../../support/eventually.ts';
import { isObject } from '../../support/json.ts';
import { mapValues, obtain } from '../../support/lists.ts';
import { requirePeer } from '../../support/peers.ts';
import {
  Adapter,
  type AdapterOptions,
  type GuardedCall,
  refusalText,
  type Signature,
} from '../adapter.ts';
import { withMembers } from '../overriding.ts';
import { declaredMessage, exportedMessage, reopened } from '../tool-schemas.ts';
import { isStandardSchema } from '../../contracts/library.ts';
import { isContent, toolOutcome, type ToolOutcome } from '../../protocols/mcp-results.ts';

export interface ToolsGuardOptions extends AdapterOptions {
  /** The name in routes of the agent that has these tools. The default is `agent`. */
  agent?: string;
  /** Who calls them. The default is `model`. */
  caller?: string;
}

/** Tools are often guarded anew for each request. This lets them share their checkers. */
const messages = new WeakMap<FlexibleSchema, Promise<Message | undefined>>();

/** The SDK's MCP client gives each of its tools this property, even when the server sent none. */
const isFromMcp = (tool: Tool): boolean => '_meta' in tool;

async function readMessage(
  name: string,
  source: FlexibleSchema,
  tool: Tool,
): Promise<Message | undefined> {
  const exported = exportedMessage(name, source);
  if (exported) return exported;
  const schema = ai.asSchema(source);
  const shown = (await schema.jsonSchema) as JsonSchema;
  if (schema.validate) return declaredMessage(name, reopened(shown));
  if (!isFromMcp(tool) || tool.type !== 'dynamic') return declaredMessage(name, shown);
  // The MCP client closes the root, whatever the server stated.
  const { additionalProperties: _, ...stated } = asObject(shown);
  return declaredMessage(name, stated);
}

export const ownMessage = async (
  name: string,
  tool: Tool,
  source?: FlexibleSchema,
): Promise<Message | undefined> =>
  source && obtain(messages, source, () => readMessage(name, source, tool));

/** What an MCP server answered, if `returned` is its whole result. A tool of one's own may pass that on. */
function mcpOutcome(tool: Tool, returned: unknown): ToolOutcome | undefined {
  const result = asObject(returned);
  const isMarked = isFromMcp(tool) || 'structuredContent' in result || 'isError' in result;
  if (!isMarked || !isContent(result.content)) return undefined;
  const outcome = toolOutcome(result);
  // An outputSchema describes what execute returns, but for the errors of the MCP client.
  return !tool.outputSchema || (isFromMcp(tool) && outcome.kind === 'error') ? outcome : undefined;
}

/** Before version 7 only the lack of `execute` tells. */
export const runsAtProvider = (tool: Tool): boolean =>
  !!tool.type?.startsWith('provider') && (tool.isProviderExecuted ?? !tool.execute);

export const isStream = (value: unknown): value is AsyncIterable<unknown> =>
  Symbol.asyncIterator in Object(value);

function guardTool(name: string, tool: Tool, adapter: Adapter<ToolsGuardOptions>): Tool {
  const { agent: callee = 'agent', caller = 'model' } = adapter.options;
  const { type, ...contracted } = adapter.signature(name);
  const callOf = (callId?: string, expected?: Omit<Signature, 'type'>): GuardedCall =>
    adapter.call({ type, ...expected }, { caller, callee, end: 'server', callId });
  const schema = once(() => ai.asSchema(tool.inputSchema));

  // The SDK validates a call again after its approval, and gives a validator no call id. So a call
  // that passes is recorded when the SDK announces it, as the model wrote it.
  const written = new WeakMap<object, unknown>();

  async function validate(
    body: unknown,
  ): Promise<{ success: true; value: unknown } | { success: false; error: Error }> {
    const input = contracted.input ?? (await ownMessage(name, tool, tool.inputSchema));
    const cause = await callOf(undefined, { input }).request(body, {
      inMemory: true,
      record: false,
    });
    // The SDK shows the model an error's message.
    const verdict = cause
      ? ({
          success: false,
          error: new Error(refusalText(name, 'request', cause), { cause }),
        } as const)
      : ((await schema().validate?.(body)) ?? { success: true, value: body });
    if (!verdict.success) await callOf().request(body);
    else if (isObject(verdict.value)) written.set(verdict.value, body);
    return verdict;
  }

  const onInputAvailable: Tool['onInputAvailable'] = async (call) => {
    await callOf(call.toolCallId).request(written.get(call.input as object) ?? call.input);
    await tool.onInputAvailable?.(call);
  };

  function fail(error: unknown, callId: string): never {
    callOf(callId).failure(error);
    throw error;
  }

  async function checked(returned: unknown, callId: string, call: OpenCall): Promise<unknown> {
    const result = await Promise.resolve(returned).catch((error: unknown) => fail(error, callId));
    const { kind, body } = mcpOutcome(tool, result) ?? { kind: 'result', body: result };
    if (kind === 'error') {
      callOf(callId).failure(body);
      return result;
    }
    const output = contracted.output ?? (await ownMessage(name, tool, tool.outputSchema));
    // A library's outputSchema describes what execute returns, which may hold dates.
    const inMemory = !contracted.output && isStandardSchema(tool.outputSchema);
    const cause = await callOf(callId, { output }).result(body, { inMemory, call });
    if (cause) throw new Error(refusalText(name, 'result', cause), { cause });
    return result;
  }

  /** The last value of a stream is the result. Those before it tell of progress. */
  async function* checkedStream(
    values: AsyncIterable<unknown>,
    callId: string,
    call: OpenCall,
  ): AsyncGenerator {
    let last: unknown;
    try {
      for await (last of values) yield last;
    } catch (error) {
      fail(error, callId);
    }
    await checked(last, callId, call);
  }

  const execute: Tool['execute'] = (input, call) => {
    // An approval may have come in between, so another process may have checked the request.
    const pick = contracted.output && requestPicker(contracted.output);
    const open = pick ? { request: { body: pick(written.get(input as object) ?? input) } } : {};
    try {
      const result: unknown = tool.execute?.(input, call);
      return isStream(result)
        ? checkedStream(result, call.toolCallId, open)
        : checked(result, call.toolCallId, open);
    } catch (error) {
      return fail(error, call.toolCallId);
    }
  };

  const inputSchema = ai.jsonSchema(() => schema().jsonSchema, { validate });
  const guarded = { inputSchema, onInputAvailable, ...(tool.execute && { execute }) };
  return withMembers(tool, guarded);
}

/** The same tools, with their calls and results checked and recorded. */
export function guardTools<Tools extends ToolSet>(
  tools: Tools,
  options: ToolsGuardOptions = {},
): Tools {
  const adapter = new Adapter('guardTools', options, ['agent', 'caller']);
  adapter.requireUse(Object.keys(tools));
  return mapValues(tools as Record<string, Tool>, (tool, name) => {
    // Before version 5 a tool had `parameters`, and the SDK would never look at our schema.
    requirePeer(
      'asSchema' in ai && !('parameters' in tool && !tool.inputSchema),
      'guardTools',
      'the tools of ai 5 or later',
    );
    return runsAtProvider(tool) ? tool : guardTool(name, tool, adapter);
  }) as Tools;
}
