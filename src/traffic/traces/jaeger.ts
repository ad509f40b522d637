import { asList, asName, asObject } from '../../protocols/fields.ts';
import { Attributes } from './attributes.ts';
import type { TraceSpan } from './span.ts';

type Fields = Record<string, unknown>;

function attributesOf(tags: unknown): Attributes {
  const attributes = new Attributes();
  for (const { key, value } of asList(tags).map(asObject)) attributes.add(String(key), value);
  return attributes;
}

function spanOf(span: Fields, processes: Fields): TraceSpan {
  const attributes = attributesOf(span.tags);
  const references = asList(span.references).map(asObject);
  const parent = references.find(({ refType }) => refType === 'CHILD_OF') ?? references[0];
  const hasFailed =
    attributes.get('otel.status_code') === 'ERROR' || String(attributes.get('error')) === 'true';
  const microseconds = Number(span.startTime);
  return {
    traceId: asName(span.traceID) ?? '',
    spanId: asName(span.spanID) ?? '',
    parentId: asName(parent?.spanID ?? span.parentSpanID),
    name: asName(span.operationName) ?? '',
    start: Math.floor(microseconds / 1000) || undefined,
    end: Math.floor((microseconds + Number(span.duration)) / 1000) || undefined,
    service: asName(asObject(span.process ?? processes[String(span.processID)]).serviceName),
    attributes,
    events: asList(span.logs).map((log) => {
      const fields = attributesOf(asObject(log).fields);
      return { name: asName(fields.get('event')) ?? '', attributes: fields };
    }),
    error: hasFailed ? (asName(attributes.get('otel.status_description')) ?? '') : undefined,
  };
}

/** The spans of an answer of Jaeger's API, or of one trace of it. Undefined for anything else. */
export function spansOfJaeger(document: unknown): TraceSpan[] | undefined {
  const { data } = asObject(document);
  const traces = (Array.isArray(data) ? data : [document]).map(asObject);
  if (!traces.some(({ traceID, spans }) => traceID && Array.isArray(spans))) return undefined;
  return traces.flatMap(({ spans, processes }) =>
    asList(spans).map((span) => spanOf(asObject(span), asObject(processes))),
  );
}
