import { asList, asName, asObject } from '../../protocols/fields.ts';
import { isObject, jsonOrText, MAX_NESTING, textNestsDeeperThan } from '../../support/json.ts';
import { parsePythonRepr, PYTHON_STRING, pythonString } from './python-repr.ts';
import { contentBody } from '../../protocols/mcp-results.ts';
import { stringifyAsRead } from '../../support/numerals.ts';

/** A call's arguments or its result. */
export interface Payload {
  body: unknown;
  /** The tracer cut or hid it, or wrote it in a form that does not tell what was sent. */
  isUnknown?: boolean;
  isError?: boolean;
}

const STARTS_AS_DATA = /^\s*(?:\{\s*(?:["'}]|\d+:|$)|\[\s*(?:["'{[(]|[\d.-]+,|True|False|None))/;
const CUT_MARK =
  /[[(<](?:truncated|Scrubbed due to)[^\])>]{0,80}[\])>](?:["']|$)|__REDACTED__|\.{3} \d+ more characters?$/i;
const PLACEHOLDER = /^(?:<not (?:serializable|specified)>|\[REDACTED\])$/;
const CUT_STRING = /^"(?:[{[]|[^"]*$)/;
const TOOL_MESSAGE_REPR = new RegExp(`^content=(${PYTHON_STRING}) .*tool_call_id='([^']*)'`, 's');
const MCP_KEYS = new Set([
  'content',
  'structuredContent',
  'isError',
  'resultType',
  '_meta',
  'meta',
]);

function parse(value: unknown): Payload {
  if (typeof value !== 'string') return { body: value };
  if (textNestsDeeperThan(value, MAX_NESTING)) return { body: value, isUnknown: true };
  const body = jsonOrText(value);
  if (typeof body !== 'string') return { body };
  // JSON inside JSON.
  if (body !== value) return STARTS_AS_DATA.test(body) ? parse(body) : { body };
  if (!STARTS_AS_DATA.test(value)) return { body, isUnknown: CUT_STRING.test(value) };
  const repr = parsePythonRepr(value);
  return repr === undefined ? { body, isUnknown: true } : { body: repr };
}

/** Reads a payload that a tracer wrote as JSON, as a Python repr or as plain text. */
export function decode(value: unknown): Payload {
  const payload = parse(value);
  const isMarked = typeof value === 'string' && (CUT_MARK.test(value) || PLACEHOLDER.test(value));
  return isMarked ? { ...payload, isUnknown: true } : payload;
}

/** Reads an attribute that holds payloads among other things. */
export const unpack = (value: unknown): unknown => parse(value).body;

/** Assigning would take `__proto__` for the object's prototype. */
export function setField(fields: Record<string, unknown>, key: string, value: unknown): void {
  if (key !== '__proto__') fields[key] = value;
  else Object.defineProperty(fields, key, { value, enumerable: true, configurable: true });
}

const isEmpty = (value: unknown): boolean => Object.keys(asObject(value)).length === 0;

/** Arguments as a tool's span has them, without what the framework put around them. */
export function argumentsOf(value: unknown): Payload {
  const payload = decode(value);
  if (payload.isUnknown) return payload;
  const { input_str, inputs, calling, tool_string, type, args, kwargs } = asObject(payload.body);
  if (input_str !== undefined && kwargs) return decode(inputs ?? input_str);
  if (typeof calling === 'string' && tool_string !== undefined) {
    return decode(calling.replace(/^.*? arguments=/s, ''));
  }
  if (type === 'tool_call' && args) return decode(args);
  if (!isObject(kwargs) || (!args && Object.keys(asObject(payload.body)).length > 1))
    return payload;
  const positional = asList(args);
  if (positional.length === 0) return { body: kwargs };
  if (positional.length === 1 && isObject(positional[0]) && isEmpty(kwargs)) {
    return { body: positional[0] };
  }
  // The names of positional arguments are not in the trace.
  return { ...payload, isUnknown: true };
}

/** LangChain's ToolMessage, in any of the ways it is serialised. */
export function toolMessageOf(value: unknown): Record<string, unknown> | undefined {
  const outer = asObject(value);
  const message = asObject(
    outer.lc ? outer.kwargs : (outer.type === 'tool' && outer.data) || outer,
  );
  return 'tool_call_id' in message && 'content' in message ? message : undefined;
}

function isContentBlock(block: unknown): boolean {
  const { type, text, json } = asObject(block);
  if (type === undefined) {
    return (text ?? json) !== undefined && Object.keys(asObject(block)).length === 1;
  }
  return typeof text === 'string' && /^(?:input_|output_)?text$/.test(asName(type) ?? '');
}

function blocksOf(blocks: unknown[]): Payload {
  const { json, text } = asObject(blocks[0]);
  if (blocks.length === 1 && json !== undefined) return { body: json };
  const body = contentBody(
    blocks.map((block) => {
      const data = asObject(block).json;
      return data === undefined ? block : { text: stringifyAsRead(data) };
    }),
  );
  // Text is read as the proxies read it, so that one contract serves both.
  return typeof text === 'string' && body === text && STARTS_AS_DATA.test(text)
    ? decode(text)
    : { body };
}

/** A result without its wrappers, and with the call's id if one of them has it. */
export function resultOf(value: unknown): Payload & { callId?: string | undefined } {
  const payload = decode(value);
  const { body } = payload;
  if (payload.isUnknown) return payload;
  if (Array.isArray(body))
    return body.length > 0 && body.every(isContentBlock) ? blocksOf(body) : payload;
  if (!isObject(body)) {
    const [, content, callId] = TOOL_MESSAGE_REPR.exec(asName(body) ?? '') ?? [];
    return content ? { ...resultOf(pythonString(content)), callId } : payload;
  }
  const message = toolMessageOf(body) ?? ('toolUseId' in body ? body : undefined);
  if (message) {
    const inner = resultOf(message.content);
    const isError = inner.isError === true || message.status === 'error';
    return { ...inner, isError, callId: asName(message.tool_call_id ?? message.toolUseId) };
  }
  // LlamaIndex and OpenLLMetry.
  if ('raw_output' in body && 'tool_name' in body)
    return { ...resultOf(body.raw_output), isError: body.is_error === true };
  if ('output' in body && isObject(body.kwargs)) return resultOf(body.output);
  const { content, structuredContent = null, isError, resultType } = body;
  // MCP has put the result off, and the trace does not tell what it was.
  const isPutOff =
    resultType === 'task'
      ? 'taskId' in body
      : resultType === 'input_required' && ('inputRequests' in body || 'requestState' in body);
  if (isPutOff) return { body, isUnknown: true };
  const isMcp =
    Array.isArray(content) &&
    content.every((block) => asName(asObject(block).type)) &&
    Object.keys(body).every((key) => MCP_KEYS.has(key));
  if (!isMcp) return payload;
  const inner = structuredContent === null ? blocksOf(content) : { body: structuredContent };
  return { ...inner, isError: isError === true };
}
