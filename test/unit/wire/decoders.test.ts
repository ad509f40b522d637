import { describe, expect, test } from 'vitest';
import { A2aDecoder } from '../../../src/protocols/a2a.ts';
import { failureText, McpDecoder } from '../../../src/protocols/mcp.ts';
import { createEventReader } from '../../../src/protocols/sse.ts';

describe('MCP', () => {
  const call = (id, params = {}) => ({
    id,
    method: 'tools/call',
    params: { name: 'quote', ...params },
  });
  const priced = { structuredContent: { price: 1 } };

  test("pairs answers by id, whatever the server's own requests are numbered", () => {
    const decoder = new McpDecoder();
    const first = decoder.fromClient(call(1));
    const second = decoder.fromClient(call('1', { name: 'refund', arguments: { a: 1 } }));
    expect(first).toMatchObject({ call: { type: 'quote' }, body: {} });
    expect(decoder.fromServer({ id: 1, method: 'roots/list' })).toBeUndefined();
    expect(decoder.fromServer({ id: '1', result: { structuredContent: null } })).toEqual({
      kind: 'result',
      body: null,
      call: second.call,
    });
    expect(decoder.fromServer({ id: 1, result: priced }).call).toBe(first.call);
    expect(decoder.fromServer({ id: 1, result: priced })).toBeUndefined();
  });

  test.each([
    [{ error: { code: 1, message: 'no' } }, 'error'],
    [{ result: { ...priced, isError: true, content: [{ type: 'text', text: 'no' }] } }, 'error'],
    [{ result: { content: [{ type: 'text', text: 'no' }] } }, 'text'],
  ])('takes %j for no result', (response, kind) => {
    const decoder = new McpDecoder();
    decoder.fromClient(call(1));
    expect(decoder.fromServer({ id: 1, ...response })).toMatchObject({ kind });
    expect(failureText(response)).toBe('no');
  });

  test('takes a call that needed more input for one call', () => {
    const decoder = new McpDecoder();
    const first = decoder.fromClient(call(1));
    const result = { resultType: 'input_required', requestState: 's' };
    expect(decoder.fromServer({ id: 1, result })).toBeUndefined();
    const again = decoder.fromClient(call(2, { requestState: 's', inputResponses: {} }));
    expect(again).toMatchObject({ call: first.call, repeat: true });
  });

  test.each([
    [{ task: { taskId: 't' } }, 'tasks/result', priced],
    [{ resultType: 'task', taskId: 't' }, 'tasks/get', { status: 'completed', result: priced }],
  ])('follows the task %j to its result, over connections', (created, method, result) => {
    const first = new McpDecoder();
    first.fromClient(call(1));
    expect(first.fromServer({ id: 1, result: created })).toBeUndefined();
    const second = new McpDecoder(first);
    second.fromClient({ id: 1, method: 'tasks/get', params: { taskId: 't' } });
    expect(second.fromServer({ id: 1, result: { status: 'working' } })).toBeUndefined();
    second.fromClient({ id: 2, method, params: { taskId: 't' } });
    expect(second.fromServer({ id: 2, result })).toMatchObject({ body: { price: 1 } });
  });

  const _meta = { 'io.modelcontextprotocol/protocolVersion': '2026-07-28' };
  const handle = { resultType: 'task', taskId: 't', status: 'working' };

  test.each([
    [{ _meta }, { ...handle, ...priced }, undefined],
    [{ task: {} }, { task: { taskId: 't' }, ...priced }, undefined],
    [{ _meta }, { ...handle, status: 'completed', result: priced }, 'result'],
    [{ _meta }, { ...handle, status: 'failed' }, 'error'],
    [{ _meta }, { resultType: 'complete', task: { taskId: 't' }, ...priced }, 'result'],
    [{}, { ...handle, ...priced }, 'result'],
  ])('after a call with %j, reads %j as its client would', (params, result, kind) => {
    const decoder = new McpDecoder();
    decoder.fromClient(call(1, params));
    expect(decoder.fromServer({ id: 1, result })?.kind).toBe(kind);
  });

  test('keeps apart the tasks of two servers that number them alike', () => {
    const shared = new McpDecoder();
    const [quotes] = ['quote', 'refund'].map((name) => {
      const decoder = new McpDecoder(shared);
      decoder.fromClient(call(1, { name }));
      decoder.fromServer({ id: 1, result: handle });
      return decoder;
    });
    quotes.fromClient({ id: 2, method: 'tasks/get', params: { taskId: 't' } });
    const expired = quotes.fromServer({
      id: 2,
      error: { code: -32602, message: 'Task not found' },
    });
    expect(expired).toMatchObject({ kind: 'error', call: { type: 'quote' } });
  });
});

describe('A2A', () => {
  const bodies = (messages) => messages.map(({ body }) => body);
  const sent = { messageId: 'm', role: 'ROLE_USER', parts: [{ text: 'hi' }, { data: 1 }] };
  const update = (data, append) => ({
    artifactUpdate: { taskId: 't', append, artifact: { artifactId: 'a', parts: [{ data }] } },
  });

  test.each([
    { parts: [{ data: [1] }] },
    { parts: [{ kind: 'data', data: { value: [1] }, metadata: { data_part_compat: true } }] },
    { parts: [{ content: { $case: 'data', value: [1] } }] },
    { content: [{ data: { data: [1] } }] },
  ])('reads the part in %j', (message) => {
    expect(new A2aDecoder().call({ message }).requests).toMatchObject([
      { type: 'message', body: [1] },
    ]);
  });

  test.each([
    [{ content: [] }, {}],
    [{}, { content: { $case: 'data', value: {} } }],
    [{}, { metadata: { data_part_compat: true } }],
  ])('%j on a message or %j on a part hides no data of 0.3', (onMessage, onPart) => {
    const data = { sku: 1, value: 'a' };
    const message = { parts: [{ kind: 'data', data, ...onPart }], ...onMessage };
    expect(bodies(new A2aDecoder().call({ message }).requests)).toEqual([data]);
  });

  test('names a request by the option, then the part, then the message', () => {
    const parts = [{ data: 1, metadata: { type: 'part' } }, { data: 2 }];
    const message = { parts, metadata: { skillId: 'skill' } };
    const types = (naming) =>
      new A2aDecoder(naming).call({ message }).requests.map(({ type }) => type);
    expect(types(undefined)).toEqual(['part', 'skill']);
    expect(types('fixed')).toEqual(['fixed', 'fixed']);
    expect(types(({ body }) => (body === 2 ? 'two' : undefined))).toEqual(['part', 'two']);
  });

  test('counts each part once over a stream, its history and a later poll', () => {
    const decoder = new A2aDecoder('quote');
    const call = decoder.call({ message: sent });
    const events = [{ task: { id: 't', history: [sent] } }, update(2), update(2, true)];
    expect(bodies(events.flatMap((event) => call.answer(event)))).toEqual([2, 2]);
    const artifacts = [{ artifactId: 'a', parts: [{ data: 2 }, { data: 2 }, { data: 3 }] }];
    const polled = decoder
      .call({ id: 't' })
      .answer({ result: { id: 't', history: [sent], artifacts } });
    expect(polled).toMatchObject([
      { type: 'quote.result', body: 3, callId: call.requests[0].callId },
    ]);
  });

  test('sees an artifact that is replaced', () => {
    const call = new A2aDecoder().call({ message: sent });
    expect(bodies([update(2), update(3)].flatMap((event) => call.answer(event)))).toEqual([2, 3]);
  });

  test("takes a failed task's message for an error", () => {
    const message = { messageId: 'e', role: 'agent', parts: [{ text: 'no stock' }, { data: {} }] };
    const task = {
      kind: 'task',
      id: 't',
      status: { state: 'failed', message },
      history: [message],
    };
    expect(new A2aDecoder().call({ message: sent }).answer(task)).toMatchObject([
      { kind: 'error', text: 'no stock' },
    ]);
  });
});

test('server-sent events may be cut inside a character', () => {
  const events = [];
  const feed = createEventReader(({ data }) => events.push(data));
  for (const byte of Buffer.from(': hi\r\ndata: €\r\ndata: 2\r\n\r\n')) feed(Uint8Array.of(byte));
  expect(events).toEqual(['€\n2']);
});
