import { jsonOrText } from '../../support/json.ts';
import { asList, asName, asObject } from '../../protocols/fields.ts';
import { contentBody } from '../../protocols/mcp.ts';

/** What the import needs of a span. Ids include the trace's. */
export interface Span {
  id: string;
  parentId: string | undefined;
  agent: string | undefined;
  service: string | undefined;
  tool?: ToolCall;
}

interface ToolCall {
  name: string;
  /** Payloads are opt-in, so either may be missing. */
  arguments: unknown;
  result: unknown;
  /** What the span says of its error, if the call failed. */
  failure: string | undefined;
  start: string | undefined;
  end: string | undefined;
}

/** OTLP's AnyValue as plain JSON. */
function plain(anyValue: unknown): unknown {
  const value = asObject(anyValue);
  const number = value.intValue ?? value.doubleValue;
  if (number !== undefined) return Number(number);
  if (value.arrayValue) return asList(asObject(value.arrayValue).values).map(plain);
  if (value.kvlistValue) return attributesOf(asObject(value.kvlistValue).values);
  return value.stringValue ?? value.boolValue ?? value.bytesValue ?? null;
}

function attributesOf(pairs: unknown): Record<string, unknown> {
  const entries = asList(pairs).map(asObject);
  return Object.fromEntries(entries.map(({ key, value }) => [key, plain(value)]));
}

function timeOf(nanoseconds: unknown): string | undefined {
  const digits = typeof nanoseconds === 'number' ? nanoseconds.toFixed() : asName(nanoseconds);
  return /^\d{7,20}$/.test(digits ?? '')
    ? new Date(Number(digits?.slice(0, -6))).toISOString()
    : undefined;
}

function payloadOf(value: unknown): unknown {
  return typeof value === 'string' ? jsonOrText(value) : (value ?? undefined);
}

/** An MCP tool's result is read as the proxies read it, so that one contract serves both. */
function resultOf(payload: unknown): unknown {
  const { content, structuredContent } = asObject(payload);
  return Array.isArray(content) ? (structuredContent ?? contentBody(content)) : payload;
}

function toolCallOf(
  span: Record<string, unknown>,
  attributes: Record<string, unknown>,
): ToolCall | undefined {
  const name = asName(attributes['gen_ai.tool.name'] ?? attributes['ai.toolCall.name']);
  if (name === undefined) return undefined;
  const { code, message } = asObject(span.status);
  const given = payloadOf(
    attributes['gen_ai.tool.call.result'] ?? attributes['ai.toolCall.result'],
  );
  const { isError, content } = asObject(given);
  const hasFailed =
    code === 2 ||
    code === 'STATUS_CODE_ERROR' ||
    'error.type' in attributes ||
    (isError === true && Array.isArray(content));
  const why = asName(message) ?? asName(attributes['error.type']) ?? '';
  return {
    name,
    arguments: payloadOf(
      attributes['gen_ai.tool.call.arguments'] ?? attributes['ai.toolCall.args'],
    ),
    result: resultOf(given),
    failure: hasFailed ? why : undefined,
    start: timeOf(span.startTimeUnixNano),
    end: timeOf(span.endTimeUnixNano),
  };
}

/** The spans of one OTLP JSON document. */
export function* spansOf(document: unknown): Generator<Span> {
  for (const { resource, scopeSpans } of asList(asObject(document).resourceSpans).map(asObject)) {
    const service = asName(attributesOf(asObject(resource).attributes)['service.name']);
    for (const each of asList(scopeSpans).flatMap((scope) => asList(asObject(scope).spans))) {
      const span = asObject(each);
      const attributes = attributesOf(span.attributes);
      const trace = asName(span.traceId) ?? '';
      const parent = asName(span.parentSpanId);
      yield {
        id: `${trace}-${asName(span.spanId) ?? ''}`,
        parentId: parent && `${trace}-${parent}`,
        agent: asName(attributes['gen_ai.agent.name']),
        service,
        tool: toolCallOf(span, attributes),
      };
    }
  }
}
