import { asName, asObject } from '../../protocols/fields.ts';
import { Cache } from '../../support/cache.ts';
import { isObject, MAX_NESTING } from '../../support/json.ts';
import { obtain, sum } from '../../support/lists.ts';
import { type ChatCall, type ChatItem, readChat } from './chat.ts';
import type { Convention, Kind } from './conventions.ts';
import { asDefinition, findDefinition } from './definitions.ts';
import { argumentsOf, type Payload, resultOf, setField, unpack } from './payloads.ts';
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
  history: { value: unknown; size: number } | undefined;
}

const STEP_BYTES = 400;
const CACHED_NAME_CHARACTERS = 2 ** 17;
const CONVERSATION_KEYS = [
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
];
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

/** The prototype of the objects that are made of numbered attributes. It gives them no keys. */
const TREE = Object.create(null) as object;
const newTree = (): Record<string, unknown> => Object.create(TREE) as Record<string, unknown>;
const isTree = (node: unknown): node is Record<string, unknown> =>
  isObject(node) && Object.getPrototypeOf(node) === TREE;

/** The same names recur in every span. */
const keysOfNames = new Cache<string, string[]>(CACHED_NAME_CHARACTERS, (_, name) => name.length);

/** Attributes such as `llm.tools.0.tool.name`, which together are one list. */
class Numbered {
  readonly entries: [name: string, value: unknown][] = [];
  readonly prefix: string;

  constructor(prefix: string) {
    this.prefix = prefix;
  }

  toList(): unknown[] {
    const root = newTree();
    for (const [name, value] of this.entries) {
      const keys = obtain(keysOfNames, name, () =>
        name.slice(this.prefix.length).split('.', MAX_NESTING),
      );
      let node: unknown = root;
      for (let at = 0; at < keys.length && isTree(node); at++) {
        const key = keys[at] as string;
        node = node[key] = at === keys.length - 1 ? value : (node[key] ?? newTree());
      }
    }
    return Object.values(root).map(withLists);
  }
}

function withLists(node: unknown): unknown {
  if (!isTree(node)) return node;
  const keys = Object.keys(node);
  if (keys.every((key) => /^\d+$/.test(key))) return keys.map((key) => withLists(node[key]));
  const fields = {};
  for (const key of keys) setField(fields, key, withLists(node[key]));
  return fields;
}

function numbered({ attributes }: TraceSpan, prefix: string): Numbered | undefined {
  const found = new Numbered(prefix);
  for (const key of attributes.keys())
    if (key.startsWith(prefix)) found.entries.push([key, attributes.get(key)]);
  return found.entries.length > 0 ? found : undefined;
}

function sizeOf(value: unknown): number {
  if (typeof value === 'string') return value.length;
  if (value instanceof Numbered)
    return sum(
      value.entries,
      ([name, each]) => name.length - value.prefix.length + 100 + sizeOf(each),
    );
  return value === undefined ? 0 : 2 * JSON.stringify(value).length;
}

export const chatOf = (value: unknown): ChatItem[] =>
  value instanceof Numbered ? readChat(value.toList(), true) : readChat(unpack(value));

type Field = Exclude<keyof Convention, 'name' | 'marks' | 'kind'>;

function find(span: TraceSpan, conventions: Convention[], field: Field): unknown {
  for (const convention of conventions) {
    for (const place of convention[field] ?? []) {
      let value: unknown;
      if (typeof place !== 'string') value = place(span);
      else
        value = place.endsWith('*')
          ? numbered(span, place.slice(0, -1))
          : span.attributes.get(place);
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
  if (input !== undefined) step.history = { value: input, size: sizeOf(input) };
  const output = find(span, conventions, 'output');
  if (output === undefined || step.kind === 'agent') {
    step.offered = offeredBy(span, conventions);
    step.size += sizeOf(step.offered);
  }
  // Most of what a model writes is prose, which need not be parsed.
  if (typeof output === 'string' && !/tool|function/i.test(output)) return;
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

function isGraphNode({ name, attributes }: TraceSpan): boolean {
  const metadata = attributes.get('metadata');
  const node =
    attributes.get('langsmith.metadata.langgraph_node') ??
    attributes.get('langfuse.observation.metadata.langgraph_node') ??
    attributes.get('traceloop.association.properties.langgraph_node') ??
    (typeof metadata === 'string'
      ? /"langgraph_node": ?"([^"]*)"/.exec(metadata)?.[1]
      : asObject(metadata).langgraph_node);
  return node !== undefined && node === (attributes.get('traceloop.entity.name') ?? name);
}

/** Reads a span by the conventions that it follows. */
export function stepOf(span: TraceSpan, conventions: Convention[]): Step {
  const { attributes } = span;
  let kind: Kind | undefined;
  for (const convention of conventions) kind ??= convention.kind?.(span);
  if (
    !kind &&
    (attributes.has('gen_ai.output.messages') ||
      span.events.some(({ name }) => name === 'gen_ai.choice'))
  )
    kind = 'model';
  const conversationKey = CONVERSATION_KEYS.find((key) => attributes.get(key));
  const conversation = conversationKey && attributes.get(conversationKey);
  const step: Step = {
    id: span.spanId,
    parentId: span.parentId || undefined,
    name: asName(attributes.get('traceloop.entity.name')) ?? span.name,
    kind,
    start: span.start,
    end: span.end,
    service: span.service,
    conversationId: typeof conversation === 'number' ? String(conversation) : asName(conversation),
    agent: agentName(
      kind === 'agent'
        ? find(span, conventions, 'agent')
        : (attributes.get('gen_ai.agent.name') ??
            attributes.get('langsmith.metadata.lc_agent_name')),
    ),
    isNode: kind !== 'tool' && isGraphNode(span),
    size: STEP_BYTES,
    run: undefined,
    requests: undefined,
    offered: undefined,
    handoff: undefined,
    history: undefined,
  };
  if (kind === 'tool') addRun(step, span, conventions);
  // Some tracers have no spans for the model, and put its messages on the agent's.
  else if (kind === 'model' || kind === 'agent')
    addModel(
      step,
      span,
      kind === 'model' ? conventions : conventions.filter(({ name }) => name !== 'Langfuse'),
    );
  else if (kind === 'handoff') {
    const to = asName(find(span, conventions, 'handoffTo'));
    if (to && to !== 'unknown')
      step.handoff = { from: agentName(find(span, conventions, 'handoffFrom')), to };
  }
  return step;
}
