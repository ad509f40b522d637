import { asList, asName, asObject } from '../../protocols/fields.ts';
import { isObject } from '../../support/json.ts';
import { Attributes } from './attributes.ts';
import { toolMessageOf, unpack } from './payloads.ts';
import type { TraceSpan } from './span.ts';

// Langfuse, LangSmith and the OpenAI Agents SDK export trees of operations. Here they become spans,
// with the attributes that the same products use in OpenTelemetry.

type Fields = Record<string, unknown>;

/** These products write UTC, often without saying so. */
function timeOf(value: unknown): number | undefined {
  if (typeof value !== 'string') return typeof value === 'number' ? value : undefined;
  return Date.parse(/(?:Z|[+-]\d\d:?\d\d)$/.test(value) ? value : `${value}Z`) || undefined;
}

function spanOf(
  ids: [trace: unknown, span: unknown, parent: unknown],
  name: unknown,
  times: [unknown, unknown],
  attributes: Fields,
  error: string | undefined,
): TraceSpan {
  const [traceId = '', spanId = '', parentId] = ids.map(asName);
  const [start, end] = times.map(timeOf);
  return {
    traceId,
    spanId,
    parentId,
    name: asName(name) ?? '',
    start: start || undefined,
    end: end || undefined,
    attributes: Attributes.of(attributes),
    events: [],
    error,
  };
}

export const isObservation = (value: Fields): boolean =>
  typeof value.traceId === 'string' &&
  typeof value.type === 'string' &&
  'startTime' in value &&
  'id' in value;

/** What LangGraph runs in its `tools` node besides the tools. */
const PLUMBING = /^(?:ChannelWrite|Runnable|Branch|_|route|should_|tools$|tools_condition)/;

export function spanOfObservation(
  observation: Fields,
  sessionId?: unknown,
  parentName?: unknown,
): TraceSpan {
  const { traceId, id, parentObservationId, name, input, output, level, statusMessage } =
    observation;
  const metadata = asObject(unpack(observation.metadata));
  const type = asName(observation.type)?.toLowerCase();
  const isTool =
    type === 'span' &&
    !PLUMBING.test(asName(name) ?? '') &&
    (parentName === 'tools' || toolMessageOf(unpack(output)) !== undefined);
  const attributes = {
    'session.id': sessionId ?? observation.sessionId ?? metadata.thread_id,
    ...asObject(unpack(metadata.attributes)),
    'langfuse.observation.type': isTool ? 'tool' : type,
    'langfuse.observation.input': input,
    'langfuse.observation.output': output,
    'langfuse.observation.metadata.langgraph_node': metadata.langgraph_node,
  };
  const error = level === 'ERROR' ? (asName(statusMessage) ?? '') : undefined;
  const span = spanOf(
    [traceId, id, parentObservationId],
    name,
    [observation.startTime, observation.endTime],
    attributes,
    error,
  );
  const service = asName(asObject(unpack(metadata.resourceAttributes))['service.name']);
  return service ? { ...span, service } : span;
}

export function spansOfLangfuseTrace(document: Fields): TraceSpan[] {
  const trace = isObject(document.trace) ? document.trace : document;
  const observations = asList(document.observations ?? trace.observations).filter(isObject);
  const names = new Map(observations.map(({ id, name }) => [id, name]));
  return observations.map((each) =>
    spanOfObservation(
      { traceId: trace.id, ...each },
      trace.sessionId,
      names.get(each.parentObservationId),
    ),
  );
}

export function spanOfRun(run: Fields): TraceSpan {
  const { metadata, invocation_params, tool_call_id } = asObject(run.extra);
  const attributes: Fields = {
    'langsmith.span.kind': run.run_type ?? 'chain',
    'gen_ai.prompt': run.inputs,
    'gen_ai.completion':
      run.error && Object.values(asObject(run.outputs)).every((value) => value === null)
        ? undefined
        : run.outputs,
    'langsmith.tool_call_id': tool_call_id,
    'langsmith.invocation_params': invocation_params ?? run.inputs,
  };
  for (const [key, value] of Object.entries(asObject(metadata ?? run.metadata)))
    attributes[`langsmith.metadata.${key}`] = value;
  const id = run.id ?? run.run_id;
  return spanOf(
    [run.trace_id ?? id, id, run.parent_run_id],
    run.name,
    [run.start_time, run.end_time],
    attributes,
    asName(run.error),
  );
}

function agentsSdkAttributes(data: Fields): Fields {
  switch (data.type) {
    case 'function':
      return {
        'gen_ai.tool.name': data.name,
        'gen_ai.tool.call.arguments': data.input || undefined,
        'gen_ai.tool.call.result': data.output || undefined,
      };
    case 'agent':
      return { 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.agent.name': data.name };
    case 'handoff':
      return {
        'gen_ai.handoff.from_agent': data.from_agent,
        'gen_ai.handoff.to_agent': data.to_agent,
      };
    case 'generation':
      return {
        'gen_ai.operation.name': 'chat',
        'gen_ai.input.messages': data.input,
        'gen_ai.output.messages': data.output,
      };
    default:
      return {};
  }
}

export function spanOfAgentsSdk(item: Fields): TraceSpan {
  if (item.object === 'trace') {
    const attributes = { 'gen_ai.conversation.id': item.group_id };
    return spanOf(
      [item.id, item.id, undefined],
      item.workflow_name,
      [undefined, undefined],
      attributes,
      undefined,
    );
  }
  const data = asObject(item.span_data);
  const error = item.error ? (asName(asObject(item.error).message) ?? '') : undefined;
  return spanOf(
    [item.trace_id, item.id, item.parent_id],
    data.name,
    [item.started_at, item.ended_at],
    agentsSdkAttributes(data),
    error,
  );
}
