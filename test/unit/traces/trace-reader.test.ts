import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Attributes } from '../../../src/traffic/traces/attributes.ts';
import { parsePythonRepr } from '../../../src/traffic/traces/python-repr.ts';
import { TraceReader } from '../../../src/traffic/traces/trace-reader.ts';

const span = (spanId, parentId, attributes, more = {}) => ({
  traceId: 't',
  spanId,
  parentId,
  name: '',
  attributes: Attributes.of(attributes),
  events: [],
  ...more,
});

const agent = (id, name, parentId?) =>
  span(id, parentId, { 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.agent.name': name });

const tool = (id, parentId, sent, result?, more = {}) =>
  span(id, parentId, {
    'gen_ai.tool.name': 'quote',
    'gen_ai.tool.call.arguments': sent,
    'gen_ai.tool.call.result': result,
    ...more,
  });

const model = (id, parentId, input, parts, more = {}) =>
  span(
    id,
    parentId,
    {
      'gen_ai.operation.name': 'chat',
      'gen_ai.input.messages': JSON.stringify(input),
      'gen_ai.output.messages': JSON.stringify([{ role: 'assistant', parts }]),
    },
    more,
  );

const asks = (id, sent, name = 'quote') => ({ type: 'tool_call', id, name, arguments: sent });

function startReader() {
  const messages = [];
  return { messages, reader: new TraceReader((message) => messages.push(message)) };
}

function read(spans, documents = []) {
  const { reader, messages } = startReader();
  for (const each of spans) reader.addSpan(each);
  for (const each of documents) expect(reader.addDocument(each)).toBe(true);
  const contents = reader.end();
  return { messages, contents, bodies: messages.map(({ type, body }) => [type, body]) };
}

describe('what the model sent', () => {
  const schema = { type: 'object', properties: { sku: { type: 'string' } } };
  const refusal = {
    type: 'tool-result',
    toolCallId: 'b',
    output: { type: 'error-text', value: 'Invalid' },
  };
  const spans = [
    span(
      '1',
      'root',
      {
        'ai.prompt.messages':
          '[{"role":"user","content":[{"type":"text","text":"Hi"},{"type":"file","data":"AAAA"},{"type":"text","text":"there"}]}]',
        'ai.prompt.tools': [JSON.stringify({ name: 'quote', inputSchema: schema })],
        'ai.response.toolCalls': JSON.stringify([
          { toolCallId: 'a', toolName: 'quote', input: '{"sku":"a","dry_run":true}' },
          { toolCallId: 'b', toolName: 'quote', input: '{"sku":' },
        ]),
      },
      { start: 1, end: 2 },
    ),
    span(
      '2',
      'root',
      {
        'ai.toolCall.name': 'quote',
        'ai.toolCall.id': 'a',
        'ai.toolCall.args': '{"sku":"a"}',
        'ai.toolCall.result': '0',
      },
      { start: 3, end: 4 },
    ),
    span(
      '3',
      'root',
      { 'ai.prompt.messages': JSON.stringify([{ role: 'tool', content: [refusal] }]) },
      { start: 5 },
    ),
    span('root', undefined, {
      'ai.operationId': 'ai.generateText',
      'ai.telemetry.functionId': 'shop',
      'session.id': 's',
    }),
  ];

  test.for([
    ['in order', spans],
    ['reversed', spans.toReversed()],
    ['repeated', [...spans, ...spans]],
  ])('wins over what the tool got, and counts without a tool span: %s', ([, given]) => {
    expect(read(given).messages).toMatchObject([
      { from: 'user', to: 'shop', type: 'user.message', body: 'Hi\nthere', conversationId: 's' },
      { from: 'shop', to: 'quote', body: '{"sku":', callId: 'b', redacted: undefined },
      { type: 'quote.error', body: 'Invalid', callId: 'b' },
      { body: { sku: 'a', dry_run: true }, callId: 'a', definition: schema },
      { from: 'quote', to: 'shop', type: 'quote.result', body: 0, callId: 'a' },
    ]);
  });

  test('is answered by the next trace, where only the model is traced', () => {
    const reply = {
      role: 'tool',
      parts: [{ type: 'tool_call_response', id: 'a', response: '{"price":1}' }],
    };
    const { bodies } = read([
      model('2', undefined, [{ role: 'assistant', parts: [asks('a', {})] }, reply], [], {
        traceId: 'u',
        start: 2,
      }),
      model('1', undefined, [], [asks('a', {})], { start: 1 }),
    ]);
    expect(bodies).toEqual([
      ['quote', {}],
      ['quote.result', { price: 1 }],
    ]);
  });

  test("has Gemini's schema as JSON Schema", () => {
    const parameters = { type: 'OBJECT', properties: { type: { type: 'STRING', nullable: true } } };
    const { messages } = read([
      span('1', undefined, {
        'gcp.vertex.agent.llm_request': JSON.stringify({
          config: { tools: [{ function_declarations: [{ name: 'quote', parameters }] }] },
        }),
        'gcp.vertex.agent.llm_response':
          '{"content":{"parts":[{"function_call":{"name":"quote","args":{}}}]}}',
      }),
    ]);
    expect(messages[0].definition).toEqual({
      type: 'object',
      properties: { type: { anyOf: [{ type: 'string' }, { type: 'null' }] } },
    });
  });
});

test.for([
  ['two equal calls', 2, [tool('1', 'r', '{}'), tool('2', 'r', '{}')]],
  ['a tool that two tracers saw', 1, [tool('1', 'r', '{}'), tool('2', '1', '{}')]],
  [
    'a model that two tracers saw',
    1,
    [model('1', 'r', [], [asks(undefined, {})]), model('2', '1', [], [asks(undefined, {})])],
  ],
  [
    'two equal requests in one turn',
    2,
    [model('1', 'r', [], [asks(undefined, {}), asks(undefined, {})])],
  ],
  [
    'a request and its run, without ids',
    1,
    [model('1', 'r', [], [asks('a', { n: '1' })]), tool('2', 'r', '{"n":1}')],
  ],
  [
    'one id in two conversations',
    2,
    [
      model('1', 'r', [], [asks('a', { n: 1 })]),
      { ...tool('2', 'r', '{"n":2}', '', { 'gen_ai.tool.call.id': 'a' }), traceId: 'u' },
    ],
  ],
])('%s count as %i', ([, count, spans]) => {
  expect(read(spans).contents.toolCalls).toBe(count);
});

test.for([
  ['{"input_str":"x","inputs":{"a":1},"kwargs":{}}', { a: 1 }],
  ['{"args":[],"kwargs":{"a":1}}', { a: 1 }],
  [`{"tool_string":"","calling":"tool_name='quote' arguments={'a': True}"}`, { a: true }],
  ['{"input":"{\\"a\\":1}"}', { input: '{"a":1}' }],
])('the arguments %s are %j', ([sent, body]) => {
  expect(read([tool('1', 'r', sent)]).bodies).toEqual([['quote', body]]);
});

test.for([
  ['{"lc":1,"kwargs":{"content":"{\\"a\\":1}","tool_call_id":"c"}}', 'quote.result', { a: 1 }],
  [`content='{"a": 1}' name='quote' tool_call_id='c'`, 'quote.result', { a: 1 }],
  ['{"content":"No","tool_call_id":"c","status":"error"}', 'quote.error', 'No'],
  ['{"content":[{"type":"text","text":"No"}],"isError":true}', 'quote.error', 'No'],
  ['[{"json":{"a":1}}]', 'quote.result', { a: 1 }],
  ['{"title":"A","content":[]}', 'quote.result', { title: 'A', content: [] }],
])('the result %s is %s', ([given, type, body]) => {
  expect(read([tool('1', 'r', '{}', given)]).bodies[1]).toEqual([type, body]);
});

test.for([
  '{"sku":"a","qt',
  "{'sku': 'a",
  '{"note":"long...[truncated]"}',
  '__REDACTED__',
  "{'day': datetime.date(2027, 1, 1)}",
  '{"args":["a",2],"kwargs":{}}',
])('%s does not tell what was sent', (sent) => {
  expect(read([tool('1', 'r', sent)]).messages).toMatchObject([{ redacted: [''] }]);
});

test('a Python repr is decoded', () => {
  expect(
    parsePythonRepr(
      String.raw`{'a': "it's None", 'b': (1,), 2: [None, -1e-05], 'c': '\n\x07\\\U0001f600'}`,
    ),
  ).toEqual({
    a: "it's None",
    b: [1],
    2: [null, -1e-5],
    c: '\n\x07\\😀',
  });
});

test('a transfer is a handoff if it names an agent', () => {
  const transfer = (id, name, sent) => tool(id, 'r', sent, 'ok', { 'gen_ai.tool.name': name });
  const { messages, contents } = read([
    agent('r', 'triage'),
    agent('b', 'Billing Agent'),
    transfer('1', 'transfer_to_billing_agent', '{}'),
    transfer('2', 'transfer_to_agent', '{"agent_name":"sales"}'),
    transfer('3', 'transfer_to_savings', '{}'),
  ]);
  expect(messages.map(({ to }) => to)).toEqual([
    'Billing Agent',
    'sales',
    'transfer_to_savings',
    'triage',
  ]);
  expect(contents).toMatchObject({ handoffs: 2, toolCalls: 1 });
});

test('calls without content are counted, and give no message', () => {
  const adk = { 'gcp.vertex.agent.tool_call_args': '{}', 'gcp.vertex.agent.tool_response': '{}' };
  const { messages, contents } = read([
    span('1', 'r', adk, { name: 'execute_tool quote' }),
    span('r', undefined, {}),
  ]);
  expect(messages).toEqual([]);
  expect(contents).toMatchObject({
    spans: 2,
    conventions: ['Google ADK'],
    toolCalls: 1,
    withoutPayload: 1,
  });
});

test('a log of requests repeats its calls, which count once', () => {
  const call = (id) => [
    { role: 'assistant', tool_calls: [{ id, function: { name: 'quote', arguments: '{}' } }] },
    { role: 'tool', tool_call_id: id, content: id },
  ];
  const first = [{ role: 'user', content: 'Hi' }, ...call('a')];
  expect(read([], [{ messages: first }, { messages: [...first, ...call('b')] }]).bodies).toEqual([
    ['user.message', 'Hi'],
    ['quote', {}],
    ['quote.result', 'a'],
    ['quote', {}],
    ['quote.result', 'b'],
  ]);
});

test.for([
  {},
  [],
  null,
  'text',
  { data: [1] },
  { from: 'a', to: 'b', type: 't', body: { role: 'user', content: '' } },
])('%j is no trace', (document) => {
  expect(startReader().reader.addDocument(document)).toBe(false);
});

test("an unanswered call does not get the result of another conversation's call with its id", () => {
  const history = [
    { role: 'assistant', parts: [asks('a', { n: 2 })] },
    { role: 'tool', tool_call_id: 'a', content: 'Two' },
  ];
  const spans = [
    model('1', 'r', [], [asks('a', { n: 1 })]),
    model('2', 'r', history, [], { traceId: 'u' }),
  ];
  expect(read(spans).bodies).toEqual([['quote', { n: 1 }]]);
});

test.for(['invoke_agent', 'chat'])(
  "a tool's definition may be on a span of %s that has no messages",
  (operation) => {
    const parameters = { type: 'object', required: ['sku'] };
    const offer = span('r', undefined, {
      'gen_ai.operation.name': operation,
      'gen_ai.tool.definitions': JSON.stringify([{ name: 'quote', parameters }]),
    });
    expect(read([tool('1', 'r', '{}'), offer]).messages).toMatchObject([
      { definition: parameters },
    ]);
  },
);

test('old traces are settled to make room, and none is lost', () => {
  const { reader, messages } = startReader();
  const sent = JSON.stringify({ text: 'a'.repeat(100_000) });
  for (let index = 0; index < 150; index++)
    reader.addSpan({ ...tool('1', 'absent', sent), traceId: `t${index}` });
  expect(messages[0].conversationId).toBe('t0');
  reader.end();
  expect(messages).toHaveLength(150);
});

test('a quiet trace is settled, and what comes late is not counted again', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const { reader, messages } = startReader();
  const run = tool('2', 'r', '{}', '1', { 'gen_ai.tool.call.id': 'a' });
  reader.addSpan(run);
  reader.settle();
  expect(messages).toEqual([]);
  vi.advanceTimersByTime(30_000);
  reader.settle();
  expect(messages).toHaveLength(2);
  reader.addSpan(run);
  reader.addSpan(model('1', 'r', [], [asks('a', {})]));
  expect(reader.end().toolCalls).toBe(1);
});

test('a time is written as Date writes it', () => {
  const times = [1, 86_399_999, 86_400_000, 1_798_761_600_123.9, 1_798_847_999_999, 253e12];
  const { messages } = read(times.map((start, n) => ({ ...tool(String(n), 'root', '{}'), start })));
  expect(messages.map(({ time }) => time)).toEqual(times.map((ms) => new Date(ms).toISOString()));
});

test('a result that has no span comes from the latest history that holds it', () => {
  const replies = (responses) =>
    Object.entries(responses).map(([id, response]) => ({
      role: 'tool',
      parts: [{ type: 'tool_call_response', id, response }],
    }));
  const { bodies } = read([
    model('1', 'root', [], [asks('a', { n: 1 }), asks('b', { n: 2 })], { start: 1 }),
    model('3', 'root', replies({ b: 'newer' }), [], { start: 3 }),
    model('2', 'root', replies({ a: 'only', b: 'older' }), [], { start: 2 }),
  ]);
  expect(bodies.filter(([type]) => type === 'quote.result').map(([, body]) => body)).toEqual([
    'only',
    'newer',
  ]);
});
