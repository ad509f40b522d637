import { asList, asName, asObject } from '../../protocols/fields.ts';
import { isObject } from '../../support/json.ts';
import { byNames } from './attributes.ts';
import { numbered } from './numbered.ts';
import { decode, unpack } from './payloads.ts';
import type { TraceSpan } from './span.ts';

/** An attribute's name, or a way to find the value. */
export type Place = string | ((span: TraceSpan) => unknown);

export type Kind = 'tool' | 'model' | 'agent' | 'handoff' | 'other';

/** Where one family of tracers keeps things. Of several places, the first that holds a value counts. */
export interface Convention {
  name: string;
  /** A span follows the convention if it has one of these attributes. */
  marks: string[];
  kind?: (span: TraceSpan) => Kind | undefined;
  tool?: Place[];
  callId?: Place[];
  arguments?: Place[];
  result?: Place[];
  /** The tool's schema, on its own span. */
  schema?: Place[];
  agent?: Place[];
  handoffFrom?: Place[];
  handoffTo?: Place[];
  /** The messages that a model was given, those that it wrote, and the tools that it was offered. */
  input?: Place[];
  output?: Place[];
  definitions?: Place[];
}

const spanName: Place = ({ name }) => name;

function kindBy(
  attribute: string,
  kinds: Record<string, Kind>,
): (span: TraceSpan) => Kind | undefined {
  const known = new Map<unknown, Kind>(Object.entries(kinds));
  return ({ attributes }) => known.get(attributes.get(attribute));
}

const inEvent =
  (attribute: string, event?: string): Place =>
  ({ events }) =>
    events
      .find(({ name, attributes }) => (event ?? name) === name && attributes.has(attribute))
      ?.attributes.get(attribute);

/** Messages that are each an event, such as `gen_ai.user.message`. */
const eventMessages =
  (names: RegExp): Place =>
  ({ events }) => {
    const messages = events
      .filter(({ name }) => names.test(name))
      .map(({ name, attributes }) => {
        const body = unpack(
          attributes.get('content') ??
            attributes.get('message') ??
            attributes.get('gen_ai.event.content'),
        );
        const [id, calls] = [attributes.get('id'), attributes.get('tool_calls')];
        return { role: name.split('.')[1], id, content: body, tool_calls: unpack(calls) };
      });
    return messages.length > 0 ? messages : undefined;
  };

const pydanticEvents =
  (isOutput: boolean): Place =>
  ({ attributes }) =>
    attributes.get('events') &&
    asList(unpack(attributes.get('events'))).filter(
      (event) => (asObject(event)['event.name'] === 'gen_ai.choice') === isOutput,
    );

/** With capture off, ADK writes `{}` for both payloads. */
const adkPayload =
  (name: string): Place =>
  ({ attributes }) =>
    attributes.get('gcp.vertex.agent.tool_response') === '{}'
      ? undefined
      : attributes.get(`gcp.vertex.agent.${name}`);

/** LangChain puts the arguments, as text, under `input`. Other text there is a real argument. */
function langChainInput({ attributes }: TraceSpan): unknown {
  const given = attributes.get('gen_ai.prompt');
  const { input, ...others } = asObject(unpack(given));
  const { body, isUnknown } = decode(input);
  return Object.keys(others).length === 0 && (isObject(body) || isUnknown) ? input : given;
}

function langChainOutput({ attributes }: TraceSpan): unknown {
  const given = attributes.get('gen_ai.completion');
  const { output, ...others } = asObject(unpack(given));
  return output !== undefined && Object.keys(others).length === 0 ? output : given;
}

const genAiKind = kindBy('gen_ai.operation.name', {
  execute_tool: 'tool',
  chat: 'model',
  generate_content: 'model',
  text_completion: 'model',
  invoke_agent: 'agent',
  agent_handoff: 'handoff',
  handoff: 'handoff',
});
const openInferenceKind = kindBy('openinference.span.kind', {
  TOOL: 'tool',
  LLM: 'model',
  AGENT: 'agent',
});
const ofModel =
  (attribute: string): Place =>
  (span) =>
    openInferenceKind(span) === 'model' ? span.attributes.get(attribute) : undefined;
const promptOfAgent: Place = ({ attributes }) => {
  const content = attributes.get('input.value');
  return typeof content === 'string' && !/^\s*[[{]/.test(content)
    ? { role: 'user', content }
    : undefined;
};
const traceloopKind = kindBy('traceloop.span.kind', { tool: 'tool', agent: 'agent' });

/** A span may follow several. Those with the cleaner values come first. */
const CONVENTIONS: Convention[] = [
  {
    name: 'AI SDK',
    marks: ['ai.operationId', 'ai.toolCall.name', 'ai.response.toolCalls', 'ai.prompt.messages'],
    kind: ({ attributes }) =>
      attributes.has('ai.toolCall.name')
        ? 'tool'
        : /^ai\.\w+(?:Text|Object)$/.test(asName(attributes.get('ai.operationId')) ?? '')
          ? 'agent'
          : 'model',
    tool: ['ai.toolCall.name'],
    callId: ['ai.toolCall.id'],
    arguments: ['ai.toolCall.args', 'ai.toolCall.input'],
    result: ['ai.toolCall.result', 'ai.toolCall.output'],
    agent: ['gen_ai.agent.name', 'ai.telemetry.functionId'],
    input: ['ai.prompt.messages'],
    output: ['ai.response.toolCalls', 'ai.result.toolCalls'],
    definitions: ['ai.prompt.tools'],
  },
  {
    name: 'Google ADK',
    marks: ['gcp.vertex.agent.tool_call_args', 'gcp.vertex.agent.llm_request'],
    kind: ({ attributes }) =>
      attributes.has('gcp.vertex.agent.tool_call_args') ? 'tool' : 'model',
    arguments: [adkPayload('tool_call_args')],
    result: [adkPayload('tool_response')],
    input: ['gcp.vertex.agent.llm_request'],
    output: ['gcp.vertex.agent.llm_response'],
    definitions: [
      ({ attributes }) => asObject(unpack(attributes.get('gcp.vertex.agent.llm_request'))).config,
    ],
  },
  {
    name: 'pydantic-ai',
    marks: ['tool_arguments', 'agent_name', 'model_request_parameters'],
    kind: ({ name, attributes }) =>
      attributes.has('tool_arguments')
        ? 'tool'
        : attributes.has('agent_name') && name.endsWith(' run')
          ? 'agent'
          : undefined,
    arguments: ['tool_arguments'],
    result: ['tool_response'],
    agent: ['agent_name'],
    input: ['pydantic_ai.all_messages', 'all_messages_events', pydanticEvents(false)],
    output: [pydanticEvents(true)],
    definitions: ['model_request_parameters'],
  },
  {
    name: 'LangSmith',
    marks: ['langsmith.span.kind'],
    kind: kindBy('langsmith.span.kind', {
      tool: 'tool',
      llm: 'model',
      prompt: 'other',
      parser: 'other',
    }),
    callId: ['langsmith.tool_call_id'],
    arguments: [langChainInput],
    result: [langChainOutput],
    input: ['gen_ai.prompt'],
    output: ['gen_ai.completion'],
    definitions: ['langsmith.invocation_params', 'tools'],
  },
  {
    name: 'GenAI',
    marks: [
      'gen_ai.operation.name',
      'gen_ai.tool.name',
      'gen_ai.agent.name',
      'gen_ai.system',
      'gen_ai.output.messages',
      'gen_ai.handoff.to_agent',
    ],
    kind: (span) =>
      span.attributes.has('gen_ai.handoff.to_agent')
        ? 'handoff'
        : (genAiKind(span) ?? (span.attributes.has('gen_ai.tool.name') ? 'tool' : undefined)),
    tool: ['gen_ai.tool.name'],
    callId: ['gen_ai.tool.call.id'],
    arguments: [
      'gen_ai.tool.call.arguments',
      'gen_ai.tool.arguments',
      'gen_ai.tool.input',
      'input.value',
    ],
    result: ['gen_ai.tool.call.result', 'gen_ai.tool.output', 'output.value'],
    schema: ['gen_ai.tool.json_schema'],
    agent: ['gen_ai.agent.name', ({ name }) => /^invoke_agent (.+)/.exec(name)?.[1]],
    handoffFrom: ['gen_ai.handoff.from_agent'],
    handoffTo: ['gen_ai.handoff.to_agent'],
    input: [
      'gen_ai.input.messages',
      inEvent('gen_ai.input.messages'),
      eventMessages(/^gen_ai\.(?:user|assistant|tool)\.message$/),
      inEvent('gen_ai.prompt'),
    ],
    output: [
      'gen_ai.output.messages',
      inEvent('gen_ai.output.messages'),
      eventMessages(/^gen_ai\.choice$/),
      inEvent('gen_ai.completion'),
    ],
    definitions: ['gen_ai.tool.definitions', 'gen_ai.agent.tools'],
  },
  {
    name: 'Strands',
    marks: ['gen_ai.tool.status', 'gen_ai.event.start_time', 'tool.status'],
    // Its first releases had attributes of their own.
    kind: ({ attributes }) => (attributes.has('tool.name') ? 'tool' : undefined),
    tool: ['tool.name'],
    callId: ['tool.id'],
    arguments: [
      inEvent('content', 'gen_ai.tool.message'),
      (span) => partOfEvent(span, 'gen_ai.input.messages').arguments,
      ({ attributes }) =>
        attributes.has('tool.status') ? attributes.get('tool.parameters') : undefined,
    ],
    result: [
      inEvent('message', 'gen_ai.choice'),
      (span) => partOfEvent(span, 'gen_ai.output.messages').response,
      'tool.result',
    ],
  },
  {
    name: 'OpenInference',
    marks: ['openinference.span.kind'],
    kind: (span) =>
      /^handoff(?: to |$)/.test(span.name) && !span.attributes.has('tool.name')
        ? 'handoff'
        : openInferenceKind(span),
    tool: ['tool.name'],
    callId: ['tool.id', 'tool_call.id'],
    arguments: ['input.value', 'tool_call.function.arguments'],
    result: ['output.value'],
    schema: ['tool.parameters'],
    agent: ['agent.name', 'graph.node.name', 'graph.node.id', spanName],
    handoffFrom: ['input.value'],
    handoffTo: [({ name }) => /^handoff to (.+)/.exec(name)?.[1], 'output.value'],
    input: [numbered('llm.input_messages.'), ofModel('input.value'), promptOfAgent],
    output: [numbered('llm.output_messages.'), ofModel('output.value')],
    definitions: [numbered('llm.tools.'), 'llm.invocation_parameters'],
  },
  {
    name: 'OpenLLMetry',
    marks: [
      'traceloop.span.kind',
      'llm.request.type',
      'gen_ai.prompt.0.role',
      'gen_ai.completion.0.role',
    ],
    kind: (span) => (span.attributes.has('traceloop.span.kind') ? traceloopKind(span) : 'model'),
    tool: ['traceloop.entity.name'],
    arguments: ['traceloop.entity.input'],
    result: ['traceloop.entity.output'],
    agent: ['traceloop.entity.name', spanName],
    input: [numbered('gen_ai.prompt.')],
    output: [numbered('gen_ai.completion.')],
    definitions: [numbered('llm.request.functions.')],
  },
  {
    name: 'Langfuse',
    marks: ['langfuse.observation.type'],
    kind: kindBy('langfuse.observation.type', {
      tool: 'tool',
      generation: 'model',
      agent: 'agent',
    }),
    arguments: ['langfuse.observation.input'],
    result: ['langfuse.observation.output'],
    agent: [spanName],
    input: ['langfuse.observation.input'],
    output: ['langfuse.observation.output'],
    definitions: [({ attributes }) => unpack(attributes.get('langfuse.observation.input'))],
  },
];

export const conventionsOf = byNames((names) =>
  CONVENTIONS.filter(({ marks }) => marks.some((mark) => names.has(mark))),
);

function partOfEvent({ events }: TraceSpan, attribute: string): Record<string, unknown> {
  const messages = unpack(
    events.find(({ attributes }) => attributes.has(attribute))?.attributes.get(attribute),
  );
  return asObject(asList(asObject(asList(messages)[0]).parts)[0]);
}
