import { asName, asObject } from '../../protocols/fields.ts';
import { type Attributes, byNames } from './attributes.ts';
import { type ChatCall, type ChatItem, readChat } from './chat.ts';
import type { Convention, Kind } from './conventions.ts';
import { asDefinition, findDefinition } from './definitions.ts';
import { Numbered, sizeOf } from './numbered.ts';
import { argumentsOf, type Payload, resultOf, unpack } from './payloads.ts';
import type { TraceSpan } from './span.ts';

/** A call as a model asked for it, or as a tool's span has it. */
export interface SeenCall extends Omit<ChatCall, 'kind'> {
  step: Step;
  definition: unknown;
  result?: Payload | undefined;
  /** What the span says of its error, if the tool failed. */
  failure?: string | undefined;
}

/** What is kept of a span until its trace is settled. */
export interface Step {
  id: string;
  parentId: string | undefined;
  name: string;
  kind: Kind | undefined;
  start: number | undefined;
  end: number | undefined;
  service: string | undefined;
  conversationId: string | undefined;
  agent: string | undefined;
  /** Whether it is a node of a LangGraph graph. */
  isNode: boolean;
  /** Roughly the bytes that it holds, without its history. */
  size: number;
  run: SeenCall | undefined;
  requests: SeenCall[] | undefined;
  /** The definitions of tools, on an agent's span or on that of a model whose answer was not traced. */
  offered: unknown;
  handoff: { from: string | undefined; to: string } | undefined;
  /** The messages that a model was given. They are large and seldom needed, so they are kept unparsed. */
  history: { value: unknown; size: number; items: ChatItem[] | undefined } | undefined;
}

const STEP_BYTES = 400;
/** What frameworks call an agent, a graph or a node that its author did not name. */
const NO_NAME =
  /^(?:agent|tools|OpenAI Agent|Agent workflow|AgentExecutor|LangGraph|Runnable.*|ClaudeAgentSDK\..*)$/i;
const AROUND_AGENT =
  /^(?:agent_run \[(.*)\]|invoke_agent (.*)|(.*)\.(?:a?run|agent|_execute_core))$/s;
const AROUND_TOOL = /^(?:execute_tool |running tool: |tools\/call |Tool: )|\.tool$/g;

export function agentName(value: unknown): string | undefined {
  const name = asName(value)?.replace(AROUND_AGENT, '$1$2$3');
  return name && !NO_NAME.test(name) ? name : undefined;
}

const chatOf = (value: unknown): ChatItem[] =>
  value instanceof Numbered ? readChat(value.toList(), true) : readChat(unpack(value));

export const historyOf = ({ history }: Step): ChatItem[] =>
  history ? (history.items ??= chatOf(history.value)) : [];

type Field = Exclude<keyof Convention, 'name' | 'marks' | 'kind'>;

function find(span: TraceSpan, conventions: Convention[], field: Field): unknown {
  for (const convention of conventions) {
    const places = convention[field];
    if (!places) continue;
    for (const place of places) {
      const value = typeof place === 'string' ? span.attributes.get(place) : place(span);
      if (value !== undefined && value !== null) return value;
    }
  }
  return undefined;
}

function failureOf({ error, attributes, events }: TraceSpan): string | undefined {
  const type = attributes.get('error.type');
  if (error === undefined && type === undefined && attributes.get('gen_ai.tool.status') !== 'error')
    return undefined;
  const exception = events
    .find(({ name }) => name === 'exception')
    ?.attributes.get('exception.message');
  return asName(error) ?? asName(exception) ?? asName(type) ?? '';
}

function addRun(step: Step, span: TraceSpan, conventions: Convention[]): void {
  const name = asName(find(span, conventions, 'tool')) ?? span.name.replace(AROUND_TOOL, '');
  // ADK adds a span that sums up parallel calls.
  if (name === '' || name.startsWith('(merged')) return;
  const [sent, given] = [find(span, conventions, 'arguments'), find(span, conventions, 'result')];
  const result = given === undefined ? undefined : resultOf(given);
  const id = asName(find(span, conventions, 'callId'));
  const schema = find(span, conventions, 'schema');
  step.size += 2 * (sizeOf(sent) + sizeOf(given));
  step.run = {
    step,
    name,
    id: id === undefined || id.startsWith('<') ? result?.callId : id,
    sent: sent === undefined ? undefined : argumentsOf(sent === '' ? {} : sent),
    result,
    failure: failureOf(span),
    // Some tracers put the arguments where others put the schema.
    definition: schema === sent ? undefined : asDefinition(schema),
  };
}

function offeredBy(span: TraceSpan, conventions: Convention[]): unknown {
  const offered = find(span, conventions, 'definitions');
  return offered instanceof Numbered ? offered.toList() : offered;
}

function addModel(step: Step, span: TraceSpan, conventions: Convention[]): void {
  const input = find(span, conventions, 'input');
  if (input !== undefined) step.history = { value: input, size: sizeOf(input), items: undefined };
  const output = find(span, conventions, 'output');
  if (output === undefined || step.kind === 'agent') {
    step.offered = offeredBy(span, conventions);
    step.size += sizeOf(step.offered);
  }
  // Most of what a model writes is prose, which need not be parsed.
  if (output === undefined || (typeof output === 'string' && !/tool|function/i.test(output)))
    return;
  const calls = chatOf(output).filter((item) => item.kind === 'call');
  if (calls.length === 0) return;
  const tools = offeredBy(span, conventions);
  step.size += sizeOf(output);
  step.requests = calls.map(({ id, name, sent }) => ({
    step,
    id,
    name,
    sent,
    definition: findDefinition(tools, name),
  }));
}

/** Gives the first of these attributes that holds something. Most spans have none of them. */
function firstOf(...keys: string[]): (attributes: Attributes) => unknown {
  const present = byNames((names) => keys.filter((key) => names.has(key)));
  return (attributes) => {
    for (const key of present(attributes)) if (attributes.get(key)) return attributes.get(key);
    return undefined;
  };
}

const conversationIn = firstOf(
  'gen_ai.conversation.id',
  'session.id',
  'langfuse.session.id',
  'gcp.vertex.agent.session_id',
  'langsmith.metadata.thread_id',
  'langsmith.metadata.session_id',
  'langsmith.metadata.conversation_id',
  'traceloop.association.properties.thread_id',
  'traceloop.association.properties.session_id',
  'ai.telemetry.metadata.sessionId',
);
const agentMentionedIn = firstOf('gen_ai.agent.name', 'langsmith.metadata.lc_agent_name');
const nodeIn = firstOf(
  'langsmith.metadata.langgraph_node',
  'langfuse.observation.metadata.langgraph_node',
  'traceloop.association.properties.langgraph_node',
);

/** Every span below a node of a LangGraph graph names that node. */
function nodeAround(attributes: Attributes): unknown {
  const metadata = attributes.get('metadata');
  if (typeof metadata !== 'string') return nodeIn(attributes) ?? asObject(metadata).langgraph_node;
  return nodeIn(attributes) ?? /"langgraph_node": ?"([^"]*)"/.exec(metadata)?.[1];
}

function kindOf(span: TraceSpan, conventions: Convention[]): Kind | undefined {
  for (const convention of conventions) {
    const kind = convention.kind?.(span);
    if (kind) return kind;
  }
  const hasOutput =
    span.attributes.has('gen_ai.output.messages') ||
    span.events.some(({ name }) => name === 'gen_ai.choice');
  return hasOutput ? 'model' : undefined;
}

/** Langfuse has there whatever the agent's function took and returned. */
const tracesAgentsMessages = ({ name }: Convention): boolean => name !== 'Langfuse';

/** Reads a span by the conventions that it follows. */
export function stepOf(span: TraceSpan, conventions: Convention[]): Step {
  const { attributes } = span;
  const kind = kindOf(span, conventions);
  const name = asName(attributes.get('traceloop.entity.name')) ?? span.name;
  const conversation = conversationIn(attributes);
  const step: Step = {
    id: span.spanId,
    parentId: span.parentId || undefined,
    name,
    kind,
    start: span.start,
    end: span.end,
    service: span.service,
    conversationId: typeof conversation === 'number' ? String(conversation) : asName(conversation),
    agent: agentName(
      kind === 'agent' ? find(span, conventions, 'agent') : agentMentionedIn(attributes),
    ),
    isNode: kind !== 'tool' && nodeAround(attributes) === name,
    size: STEP_BYTES,
    run: undefined,
    requests: undefined,
    offered: undefined,
    handoff: undefined,
    history: undefined,
  };
  if (kind === 'tool') addRun(step, span, conventions);
  else if (kind === 'model') addModel(step, span, conventions);
  // Some tracers have no spans for the model, and put its messages on the agent's.
  else if (kind === 'agent') addModel(step, span, conventions.filter(tracesAgentsMessages));
  else if (kind === 'handoff') {
    const to = asName(find(span, conventions, 'handoffTo'));
    if (to && to !== 'unknown')
      step.handoff = { from: agentName(find(span, conventions, 'handoffFrom')), to };
  }
  return step;
}
