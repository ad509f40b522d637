// OTLP as JSON, in each spelling that exporters, Tempo and protobuf's own JSON printers use.

import { asList, asName, asObject } from '../../protocols/fields.ts';
import { MAX_NESTING, TOO_DEEP } from '../../support/json.ts';
import { Attributes } from './attributes.ts';
import type { TraceSpan } from './span.ts';

type Fields = Record<string, unknown>;

/** The keys of the lists that lead from a document to its spans, level by level. */
export const OTLP_LISTS = [
  ['resourceSpans', 'resource_spans', 'batches'],
  ['scopeSpans', 'scope_spans', 'instrumentationLibrarySpans', 'instrumentation_library_spans'],
  ['spans'],
] as const;
const [RESOURCES, SCOPES] = OTLP_LISTS;

const under = (fields: Fields, keys: readonly string[]): unknown =>
  fields[keys.find((key) => key in fields) ?? ''];

/** OTLP's AnyValue as plain JSON. */
function plain(anyValue: unknown, depth: number): unknown {
  const value = asObject(anyValue);
  const simple = value.stringValue ?? value.string_value ?? value.boolValue ?? value.bool_value;
  if (simple !== undefined) return simple;
  const number = value.intValue ?? value.int_value ?? value.doubleValue ?? value.double_value;
  if (number !== undefined) return Number(number);
  if (depth > MAX_NESTING) throw new Error(TOO_DEEP);
  const list = value.arrayValue ?? value.array_value;
  if (list) return asList(asObject(list).values).map((item) => plain(item, depth + 1));
  const pairs = value.kvlistValue ?? value.kvlist_value;
  if (pairs) return attributesOf(asObject(pairs).values, depth + 1).toObject();
  return value.bytesValue ?? value.bytes_value ?? null;
}

function attributesOf(pairs: unknown, depth = 0): Attributes {
  const attributes = new Attributes();
  for (const pair of asList(pairs)) {
    const { key, value } = asObject(pair);
    if (typeof key === 'string') attributes.add(key, plain(value, depth));
  }
  return attributes;
}

/** In hex. Base64 of 8 or 16 bytes always ends in padding. */
function idOf(given: unknown): string | undefined {
  const id = asName(given);
  return id?.endsWith('=') ? Buffer.from(id, 'base64').toString('hex') : id?.toLowerCase();
}

/** Nanoseconds exceed what a number holds exactly, so they are cut as text. */
function timeOf(nanoseconds: unknown): number | undefined {
  const digits = typeof nanoseconds === 'number' ? nanoseconds.toFixed() : asName(nanoseconds);
  return (digits && digits.length <= 20 && Number(digits.slice(0, -6))) || undefined;
}

function eventOf(event: unknown): TraceSpan['events'][number] {
  const { name, attributes } = asObject(event);
  return { name: asName(name) ?? '', attributes: attributesOf(attributes) };
}

function spanOf(span: Fields, service: string | undefined): TraceSpan {
  const { code, message } = asObject(span.status);
  return {
    traceId: idOf(span.traceId ?? span.trace_id) ?? '',
    spanId: idOf(span.spanId ?? span.span_id) ?? '',
    parentId: idOf(span.parentSpanId ?? span.parent_span_id),
    name: asName(span.name) ?? '',
    start: timeOf(span.startTimeUnixNano ?? span.start_time_unix_nano),
    end: timeOf(span.endTimeUnixNano ?? span.end_time_unix_nano),
    service,
    attributes: attributesOf(span.attributes),
    events: asList(span.events).map(eventOf),
    error: code === 2 || code === 'STATUS_CODE_ERROR' ? (asName(message) ?? '') : undefined,
    hasDropped: Number(span.droppedAttributesCount ?? span.dropped_attributes_count) > 0,
  };
}

function serviceOf({ attributes }: Fields): string | undefined {
  const pair = asList(attributes).findLast((each) => asObject(each).key === 'service.name');
  return asName(plain(asObject(pair).value, 0));
}

/** Tempo's second API puts the request under `trace`, and Jaeger's third under `result`. */
function resourcesOf(document: unknown): unknown {
  const fields = asObject(document);
  return under(fields, RESOURCES) ?? under(asObject(fields.trace ?? fields.result), RESOURCES);
}

export const isOtlpJson = (document: unknown): boolean => Array.isArray(resourcesOf(document));

/** The spans of one export request. Throws if an attribute nests too deeply. */
export function spansOfOtlpJson(document: unknown): TraceSpan[] {
  const spans: TraceSpan[] = [];
  for (const group of asList(resourcesOf(document)).map(asObject)) {
    const service = serviceOf(asObject(group.resource));
    for (const scope of asList(under(group, SCOPES))) {
      for (const span of asList(asObject(scope).spans)) spans.push(spanOf(asObject(span), service));
    }
  }
  return spans;
}
