// Every answer to a call leaves a line, whatever it holds.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { QUOTE_SCHEMAS, recorded, replayed, serve, startProxy } from '../../support/recording.ts';

const NAMES = ['--from', 'shop', '--to', 'billing'];
const ROUTE = [...NAMES, '--route', 'POST /quotes=quote'];
const [JSON_TYPE, EVENTS] = ['application/json', 'text/event-stream'];
const UNREAD = expect.stringMatching(/^\[unread: /);

const reply =
  (type: string, body: string | Uint8Array, status = 200, more = {}) =>
  (response) =>
    response.writeHead(status, { 'content-type': type, ...more }).end(body);
const cut = (type: string, body: string) => (response) =>
  response.writeHead(200, { 'content-type': type }).write(body, () => response.destroy());
const rpc = (fields: object) => JSON.stringify({ jsonrpc: '2.0', id: 1, ...fields });

const post = (url: string, body: string | FormData, type?: string) =>
  fetch(url, {
    method: 'POST',
    body,
    redirect: 'manual',
    headers: type && { 'content-type': type },
  })
    .then((response) => response.arrayBuffer())
    .catch(() => {});

const linesIn = (dir: string) => recorded(dir).map(({ type, body }) => [type, body]);

/** Sends one request for each reply, and compares the lines that answer each. */
async function expectAnswers(
  request: string,
  flags: string[],
  cases: [Function, ...unknown[][]][],
) {
  const replies = cases.map(([send]) => send);
  const target = await serve((incoming, response) =>
    incoming.resume().on('end', () => replies.shift()(response)),
  );
  const proxy = await startProxy(target.url, flags, QUOTE_SCHEMAS);
  for (const _ of cases) await post(`${proxy.url}/quotes`, request, JSON_TYPE);
  await proxy.stop();
  const lines = recorded(proxy.dir);
  const answers = lines
    .filter(({ type }) => type === 'quote')
    .map(({ callId }) =>
      lines
        .filter((line) => line.callId === callId && line.from === 'billing')
        .map(({ type, body }) => [type.replace('quote.', ''), body]),
    );
  expect(answers).toEqual(cases.map(([, ...expected]) => expected));
  return proxy;
}

const GOOD = [reply(JSON_TYPE, '{"price":1}'), ['result', { price: 1 }]];

describe('on a named route', () => {
  test('six bad replies of seven are six violations', async () => {
    const { cwd } = await expectAnswers('{"sku":"a"}', ROUTE, [
      GOOD,
      [reply('text/plain', 'I cannot help.'), ['result', 'I cannot help.']],
      [reply('text/html', '<p>Hi</p>'), ['result', '<p>Hi</p>']],
      [reply(JSON_TYPE, ''), ['result', '']],
      [
        reply('application/x-ndjson', '{"price":1}\r\n\n{}'),
        ['result', { price: 1 }],
        ['result', {}],
      ],
      [reply(EVENTS, 'data: {"price":NaN}\n\ndata: [DONE]\n\n'), ['result', '{"price":NaN}']],
      [reply('text/html', '{"price":"1"}'), ['result', { price: '1' }]],
    ]);
    const { status, json: report } = await agentPact(['replay', 'traffic', '--json'], { cwd });
    expect([status, report.violations]).toEqual([1, 6]);
  });

  test('failures, streams and odd bodies leave their lines', async () => {
    const gzip = { 'content-encoding': 'gzip' };
    await expectAnswers('{"sku":"a"}', ROUTE, [
      [reply('text/html', 'Oops', 500), ['error.500', 'Oops']],
      [reply(EVENTS, 'data: {}\n\n', 429), ['error.429', 'data: {}\n\n']],
      [reply('text/html', '', 302, { location: '/login' }), ['error.302', '']],
      [reply(JSON_TYPE, '', 204), ['result', '']],
      [reply(JSON_TYPE, '{}\n{}\n'), ['result', '{}\n{}\n']],
      [reply('application/pdf', Buffer.from([0x25, 0xff])), ['result', '[not UTF-8 text]']],
      [reply(EVENTS, ': hi\n\nevent: ping\ndata: 17\n\n'), ['result', '']],
      [reply(EVENTS, gzipSync('data: Sorry.\n\n'), 200, gzip), ['result', 'Sorry.']],
      [reply(EVENTS, 'event: error\ndata: {"a":1}\n\n'), ['error', { a: 1 }]],
      [reply(EVENTS, 'data: {}\n\n', 200, gzip), ['result', UNREAD]],
      [reply(EVENTS, `data: ${'x'.repeat(17 * 2 ** 20)}\n\n`), ['result', UNREAD]],
      [cut(JSON_TYPE, '{"pri'), ['error', expect.stringContaining('broke off')]],
      [
        cut(EVENTS, 'data: {}\n\n'),
        ['result', {}],
        ['error', expect.stringContaining('broke off')],
      ],
      [(response) => response.destroy(), ['error', expect.stringContaining('broke off')]],
    ]);
  });

  test('a reply that could not be read leaves replay undecided', async () => {
    const { cwd } = await expectAnswers('{"sku":"a"}', ROUTE, [
      GOOD,
      [reply(JSON_TYPE, `{"price":1${' '.repeat(17 * 2 ** 20)}}`), ['result', UNREAD]],
    ]);
    expect(await replayed(cwd)).toMatchObject({ status: 3, groups: [] });
  });

  test('a request that is not JSON is recorded, and so is a caller that gives up', async () => {
    const target = await serve();
    const proxy = await startProxy(target.url, ROUTE);
    const form = new FormData();
    form.set('password', 'hunter2');
    for (const [body, type] of [
      ['a quote, please'],
      ['<a/>', 'text/xml'],
      ['', JSON_TYPE],
      [form],
    ]) {
      const sending = post(`${proxy.url}/quotes`, body, type);
      (await once(target.server, 'request'))[1].end('{}');
      await sending;
    }
    const leaving = new AbortController();
    fetch(`${proxy.url}/quotes`, { method: 'POST', signal: leaving.signal }).catch(() => {});
    const [, response] = await once(target.server, 'request');
    leaving.abort();
    await once(response, 'close');
    await proxy.stop();
    expect(linesIn(proxy.dir).filter(([type]) => type !== 'quote.result')).toEqual([
      ['quote', 'a quote, please'],
      ['quote', '<a/>'],
      ['quote', ''],
      ['quote', '[multipart/form-data]'],
      ['quote.error', expect.stringContaining('the caller left')],
    ]);
  });
});

test('a path that nothing names is a route once it has carried JSON', async () => {
  const replies = [reply('text/html', 'page'), GOOD[0], reply('text/html', 'sign in')];
  const proxy = await startProxy((await serve((_, response) => replies.shift()(response))).url);
  for (const path of ['/about', '/prices', '/prices']) await (await fetch(proxy.url + path)).text();
  await proxy.stop();
  expect(linesIn(proxy.dir)).toEqual([
    ['GET /prices.result', { price: 1 }],
    ['GET /prices.result', 'sign in'],
  ]);
});

const blocks = (...texts: string[]) => texts.map((text) => ({ type: 'text', text }));
const CALL = { method: 'tools/call', params: { name: 'quote', arguments: { sku: 'a' } } };
const NAN = '{"jsonrpc":"2.0","id":1,"result":{"structuredContent":{"id":7,"price":NaN}}}';
const NAN_ID_LAST = '{"result":{"id":7,"price":NaN},"jsonrpc":"2.0","id":1}';
const MCP_ANSWERS: [string, [string, unknown]][] = [
  [rpc({ result: { content: blocks('{"price":"1"}') } }), ['result', { price: '1' }]],
  [rpc({ result: { content: blocks('{"a":1}', '{"a":2}') } }), ['result', [{ a: 1 }, { a: 2 }]]],
  [rpc({ result: { content: [...blocks('See'), { type: 'image' }] } }), ['result', 'See\n[image]']],
  [rpc({ result: { content: blocks('42') } }), ['result', '42']],
  [rpc({ result: { content: blocks('No stock'), isError: true } }), ['error', 'No stock']],
  [rpc({ error: { code: -1, message: 'No' } }), ['error', { code: -1, message: 'No' }]],
  [NAN, ['result', NAN]],
  [NAN_ID_LAST, ['result', NAN_ID_LAST]],
];

describe('MCP', () => {
  test('over HTTP', async () => {
    const { cwd } = await expectAnswers(rpc(CALL), NAMES, [
      ...MCP_ANSWERS.map(([text, line]) => [reply(JSON_TYPE, text), line]),
      ...MCP_ANSWERS.map(([text, line]) => [reply(EVENTS, `data: ${text}\n\n`), line]),
      [GOOD[0], ['result', '{"price":1}']],
      [reply(EVENTS, ''), ['result', '']],
      [reply('text/html', 'Oops', 503), ['error.503', 'Oops']],
      [cut(EVENTS, 'data: {'), ['error', expect.stringContaining('broke off')]],
    ]);
    expect((await replayed(cwd)).groups).toContain('quote.result /price number-as-string');
  });

  test('over standard streams', async () => {
    const texts = [...MCP_ANSWERS.map(([text]) => text), 'x'.repeat(17 * 2 ** 20)];
    const answers = texts.map((text, id) => `${text.replace('"id":1', `"id":${id}`)}\n`).join('');
    const cwd = folderWith({ answers });
    const cancel = { id: undefined, method: 'notifications/cancelled', params: { requestId: 'c' } };
    const calls = [{ ...CALL, id: 'c' }, cancel, ...texts.map((_, id) => ({ ...CALL, id }))];
    const input = calls.map((call) => `${rpc(call)}\n`).join('');
    await agentPact(['record', 'mcp', 'sh', '-c', 'cat > /dev/null; cat answers'], { cwd, input });
    expect(linesIn(join(cwd, 'traffic')).filter(([type]) => type !== 'quote')).toEqual([
      ['quote.error', 'the caller cancelled the call'],
      ...MCP_ANSWERS.map(([, [kind, body]], id) => [
        `quote.${kind}`,
        typeof body === 'string' ? body.replace('"id":1', `"id":${id}`) : body,
      ]),
      ['quote.result', UNREAD],
    ]);
  });
});

describe('A2A', () => {
  const asking = (parts: object[]) =>
    rpc({ method: 'SendMessage', params: { message: { metadata: { skillId: 'quote' }, parts } } });
  const task = (state: string, text?: string, more = {}) => {
    const message = text && { role: 'ROLE_AGENT', parts: [{ text }] };
    return { task: { id: 't', status: { state: `TASK_STATE_${state}`, message }, ...more } };
  };
  const chunk = (text: string, append: boolean) => ({
    artifactUpdate: { taskId: 't', artifact: { artifactId: 'a', parts: [{ text }] }, append },
  });
  const answer = (result: object) => reply(JSON_TYPE, rpc({ result }));
  const stream = (...results: object[]) =>
    reply(EVENTS, results.map((result) => `data: ${rpc({ result })}\n\n`).join(''));

  test('answers without a data part, and failures', async () => {
    const artifacts = [{ parts: [{ text: 'Here' }, { data: { price: 1 } }] }];
    await expectAnswers(asking([{ data: { sku: 'a' } }]), NAMES, [
      [answer(task('COMPLETED', 'Done', { artifacts })), ['result', { price: 1 }]],
      [
        answer({ message: { messageId: 'm', parts: [{ text: 'One euro' }] } }),
        ['result', 'One euro'],
      ],
      [answer(task('COMPLETED')), ['result', '']],
      [
        stream(
          task('WORKING', 'Wait'),
          chunk('{"price"', false),
          chunk(':2}', true),
          task('COMPLETED', 'Done'),
        ),
        ['result', { price: 2 }],
      ],
      [stream(task('FAILED', 'No stock'), task('FAILED', 'No stock')), ['error', 'No stock']],
      [reply(JSON_TYPE, rpc({ error: { code: -1 } })), ['error', { code: -1 }]],
      [reply('text/html', 'Oops', 500), ['error.500', 'Oops']],
      [reply('text/html', '<p>'), ['result', '<p>']],
      [GOOD[0], ['result', '{"price":1}']],
      // A question back is neither a result nor a failure.
      [answer(task('INPUT_REQUIRED', 'Which?')), ['progress', 'Which?']],
    ]);
  });

  test('a request of a named type that is only text', async () => {
    const { cwd } = await expectAnswers(asking([{ text: 'How much?' }]), NAMES, [
      [answer({ message: { parts: [{ data: { price: 1 } }] } }), ['result', { price: 1 }]],
    ]);
    expect((await replayed(cwd)).status).toBe(1);
  });
});

test('infer and evidence make nothing of failures, receipts and unread bodies', async () => {
  const target = await serve(async (incoming, response) => {
    const { sku } = await json(incoming);
    if (incoming.url === '/notes') reply(JSON_TYPE, '', 202)(response);
    else if (sku === 'cut') response.destroy();
    else if (sku === 'moved') reply('text/html', 'See there', 307)(response);
    else if (sku === 'odd') reply(JSON_TYPE, 'x', 200, { 'content-encoding': 'odd' })(response);
    else GOOD[0](response);
  });
  const content = (schema: object) => ({ content: { [JSON_TYPE]: { schema } } });
  const [sent, price] = Object.values(QUOTE_SCHEMAS).map(content);
  const paths = {
    '/quotes': { post: { operationId: 'quote', requestBody: sent, responses: { 200: price } } },
    '/notes': { post: { operationId: 'note', requestBody: sent, responses: { 202: {} } } },
  };
  const files = { 'api.json': { openapi: '3.1.0', info: { title: 'a', version: '1' }, paths } };
  const { url, cwd, stop } = await startProxy(
    target.url,
    [...ROUTE, '--route', '/notes=note'],
    files,
  );
  for (const sku of ['a', 'cut', 'moved', 'odd'])
    await post(`${url}/quotes`, JSON.stringify({ sku }));
  await post(`${url}/notes`, '{"sku":"a"}');
  await stop();

  await agentPact(['infer', 'traffic', '--format', 'pact', '--out', 'out'], { cwd });
  const inferred = (pair: string) =>
    JSON.parse(readFileSync(join(cwd, `out/${pair}.json`), 'utf8')).interactions.map(
      ({ comments }) => [comments.agentPact.type, comments.agentPact.response?.type],
    );
  expect(inferred('shop-billing')).toEqual([['quote', 'object']]);
  expect(inferred('billing-shop')).toEqual([['note', undefined]]);

  const evidence = await agentPact(['evidence', 'api.json', 'traffic', '--json'], { cwd });
  const codes = evidence.json.findings.map(({ code }) => code);
  expect(codes.filter((code) => /disagrees|undocumented|absent/.test(code))).toEqual([]);
  expect(evidence.json.calls).toBe(3);
});
