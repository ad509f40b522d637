import { createChecker, type Checker } from '../schema/checker.ts';
import type { JsonSchema, SchemaObject } from '../schema/types.ts';
import { obtain } from '../support/lists.ts';
import { asList, asObject } from './fields.ts';
import { HANDSHAKE_VERSIONS } from './mcp.ts';

// What the specification demands of a server's messages, as far as the official clients hold it to that.

const TEXT = { type: 'string' };
const FLAG = { type: 'boolean' };
const OBJECT = { type: 'object' };
const ID = { type: ['string', 'integer'] };
const BASE64 = { type: 'string', pattern: '^[A-Za-z0-9+/\\s]*(=\\s*){0,2}$' };

type Fields = Record<string, JsonSchema>;

const listOf = (items: JsonSchema): SchemaObject => ({ type: 'array', items });
const object = (required: Fields, optional: Fields = {}): SchemaObject => ({
  type: 'object',
  properties: { ...required, ...optional },
  required: Object.keys(required),
});

/** What an object must also meet, by the value of one of its fields. */
const byField = (name: string, cases: Fields): SchemaObject[] =>
  Object.entries(cases).map(([value, schema]) => ({
    if: { not: object({ [name]: { const: value } }) },
    else: schema,
  }));

const ERROR = object({ code: { type: 'integer' }, message: TEXT });

function envelope(required: Fields, optional?: Fields): SchemaObject {
  const open = object({ jsonrpc: { const: '2.0' }, ...required }, optional);
  return { ...open, additionalProperties: false };
}

const ENVELOPES = {
  request: envelope({ method: TEXT }, { id: ID, params: OBJECT }),
  result: envelope({ id: ID, result: object({}, { _meta: OBJECT }) }),
  // An error that the HTTP layer raised has no request's id.
  error: envelope({ error: ERROR }, { id: { type: ['string', 'integer', 'null'] } }),
};

const ANNOTATIONS = object(
  {},
  {
    audience: listOf({ enum: ['user', 'assistant'] }),
    priority: { type: 'number', minimum: 0, maximum: 1 },
    lastModified: { type: 'string', format: 'date-time' },
  },
);
const LABELS = { title: TEXT, description: TEXT, icons: listOf(object({ src: TEXT })) };
const MEDIA = object({ data: BASE64, mimeType: TEXT });
const BLOCKS = {
  text: object({ text: TEXT }),
  image: MEDIA,
  audio: MEDIA,
  resource: object({
    resource: {
      ...object({ uri: TEXT }, { mimeType: TEXT }),
      anyOf: [object({ text: TEXT }), object({ blob: BASE64 })],
    },
  }),
  resource_link: object(
    { uri: TEXT, name: TEXT },
    { ...LABELS, mimeType: TEXT, size: { type: 'number' } },
  ),
};
const BLOCK = {
  ...object({ type: { enum: Object.keys(BLOCKS) } }, { annotations: ANNOTATIONS, _meta: OBJECT }),
  allOf: byField('type', BLOCKS),
};

const HINTS = ['readOnlyHint', 'destructiveHint', 'idempotentHint', 'openWorldHint'];
const OBJECT_SCHEMA = object({ type: { const: 'object' } });
const OLD_OBJECT_SCHEMA = object(
  { type: { const: 'object' } },
  { properties: { type: 'object', additionalProperties: OBJECT }, required: listOf(TEXT) },
);

const tool = (inputSchema: JsonSchema, outputSchema: JsonSchema): SchemaObject =>
  object(
    { name: TEXT, inputSchema },
    {
      ...LABELS,
      outputSchema,
      annotations: object({}, { title: TEXT, ...Object.fromEntries(HINTS.map((h) => [h, FLAG])) }),
      execution: object({}, { taskSupport: { enum: ['required', 'optional', 'forbidden'] } }),
      _meta: OBJECT,
    },
  );

const CAPABILITIES = object({ tools: object({}, { listChanged: FLAG }) });
const TASK = {
  taskId: TEXT,
  status: { enum: ['working', 'input_required', 'completed', 'failed', 'cancelled'] },
  createdAt: TEXT,
  lastUpdatedAt: TEXT,
};
const OLD_TASK = object(
  { ...TASK, ttl: { type: ['number', 'null'] } },
  { pollInterval: { type: 'number' }, statusMessage: TEXT },
);
const NEW_TASK = object(
  { ...TASK, ttlMs: { type: ['integer', 'null'] } },
  { pollIntervalMs: { type: 'integer' }, statusMessage: TEXT },
);
const COMPLETE = { resultType: { const: 'complete' } };
const CACHEABLE = {
  ...COMPLETE,
  ttlMs: { type: 'integer', minimum: 0 },
  cacheScope: { enum: ['public', 'private'] },
};

/** The results of the revisions with a handshake, and of those without. */
const RESULTS = {
  handshake: {
    greeting: object(
      {
        protocolVersion: { enum: [...HANDSHAKE_VERSIONS] },
        capabilities: CAPABILITIES,
        serverInfo: object({ name: TEXT, version: TEXT }, LABELS),
      },
      { instructions: TEXT },
    ),
    'tool list': object(
      { tools: listOf(tool(OLD_OBJECT_SCHEMA, OLD_OBJECT_SCHEMA)) },
      { nextCursor: TEXT },
    ),
    result: object({ content: listOf(BLOCK) }, { structuredContent: OBJECT, isError: FLAG }),
    'new task': OLD_TASK,
    task: OLD_TASK,
  },
  stateless: {
    greeting: object({ supportedVersions: listOf(TEXT), capabilities: CAPABILITIES, ...CACHEABLE }),
    'tool list': object(
      { tools: listOf(tool(OBJECT_SCHEMA, OBJECT)), ...CACHEABLE },
      { nextCursor: TEXT },
    ),
    result: object(
      { content: listOf(BLOCK) },
      { ...COMPLETE, structuredContent: true, isError: FLAG },
    ),
    'new task': NEW_TASK,
    task: {
      allOf: [
        NEW_TASK,
        object(COMPLETE),
        ...byField('status', {
          input_required: object({ inputRequests: OBJECT }),
          completed: object({ result: OBJECT }),
          failed: object({ error: ERROR }),
        }),
      ],
    },
  },
};

export type McpGeneration = keyof typeof RESULTS;
export type ResultKind = keyof (typeof RESULTS)[McpGeneration];

const checkers = new Map<JsonSchema, Checker>();

/** The first fault. Clients ignore fields that they do not know, however much these resemble others. */
function faultOf(schema: JsonSchema, value: unknown): { path: string; text: string } | undefined {
  const fault = obtain(checkers, schema, () => createChecker({ schema }))
    .check(value, { reader: 'MCP' })
    .find(({ code, severity }) => severity === 'error' && code !== 'lookalike-field');
  return fault && { path: fault.path, text: `${fault.path || 'it'} ${fault.message}` };
}

/** Why clients would refuse this as a JSON-RPC message. */
export function messageFault(message: unknown): string | undefined {
  const fields = asObject(message);
  const kind = 'method' in fields ? 'request' : 'error' in fields ? 'error' : 'result';
  const fault = faultOf(ENVELOPES[kind], message);
  return fault && `in a JSON-RPC message, ${fault.text}`;
}

/** Why clients would refuse this result. One faulty tool costs them the whole list. */
export function resultFault(
  generation: McpGeneration,
  kind: ResultKind,
  result: unknown,
): string | undefined {
  const fault = faultOf(RESULTS[generation][kind], result);
  if (!fault) return undefined;
  const index = /^\/tools\/(\d+)/.exec(fault.path)?.[1];
  const { name } = asObject(asList(asObject(result).tools)[Number(index)]);
  const whose = typeof name === 'string' ? `, at the tool ${name}` : '';
  return `in its ${kind}${whose}, ${fault.text}`;
}
