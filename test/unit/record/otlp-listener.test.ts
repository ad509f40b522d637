import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:http2';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { agentPact } from '../../support/cli.ts';
import { startListener } from '../../support/otlp-listener.ts';
import { eventually, recorded } from '../../support/recording.ts';

const MIB = 2 ** 20;
const JSON_TYPE = { 'content-type': 'application/json' };
const PROTOBUF = { 'content-type': 'application/x-protobuf' };
const GZIP = { ...JSON_TYPE, 'content-encoding': 'gzip' };

function exportOf(sku: string): string {
  const attributes = Object.entries({
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': 'quote',
    'gen_ai.tool.call.arguments': JSON.stringify({ sku }),
  }).map(([key, stringValue]) => ({ key, value: { stringValue } }));
  const [traceId, spanId] = [sku.repeat(32), sku.repeat(16)];
  const spans = [{ traceId, spanId, parentSpanId: 'f'.repeat(16), name: 'quote', attributes }];
  return JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] });
}

function begin(url: string, headers: object, path = '/v1/traces') {
  const sending = request(url + path, { method: 'POST', headers: { ...headers } });
  const answer = once(sending, 'response').then(([response]) => response.resume());
  return { sending: sending.on('error', () => {}), answer };
}

async function post(
  url: string,
  body: string | Buffer,
  headers: object = JSON_TYPE,
  path?: string,
) {
  const { sending, answer } = begin(url, headers, path);
  sending.end(body);
  return (await answer).statusCode;
}

/** Sends a gzipped message, and gives the call's status. */
async function grpc(url: string, service: string, message: Buffer) {
  const session = connect(url).on('error', () => {});
  onTestFinished(() => session.destroy());
  const call = session.request({
    ':method': 'POST',
    ':path': `/opentelemetry.proto.collector.${service}/Export`,
    'content-type': 'application/grpc',
    'grpc-encoding': 'gzip',
  });
  const frame = Buffer.concat([Buffer.of(1, 0, 0, 0, 0), gzipSync(message)]);
  frame.writeUInt32BE(frame.length - 5, 1);
  const [trailers] = await once(call.end(frame).resume(), 'trailers');
  return Number(trailers['grpc-status']);
}

const TRACES = 'trace.v1.TraceService';
const skusIn = (dir: string) =>
  recorded(dir)
    .filter(({ type }) => type === 'quote')
    .map(({ body }) => body.sku)
    .toSorted();

test('takes exports, refuses what is wrong, and finishes one that is arriving at SIGTERM', async () => {
  const { url, dir, stop } = await startListener(['--from', 'shop', '--to', 'billing']);
  expect(await post(url, exportOf('a'))).toBe(200);
  expect(await post(url, gzipSync(exportOf('b')), GZIP)).toBe(200);
  expect(await post(url, '', PROTOBUF, '/v1/metrics')).toBe(200);
  expect(await grpc(url, TRACES, Buffer.alloc(0))).toBe(0);
  expect(await grpc(url, 'logs.v1.LogsService', Buffer.of(1))).toBe(0);

  const refused = exportOf('c');
  expect(await post(url, refused, { ...JSON_TYPE, origin: 'https://example.com' })).toBe(403);
  expect(await post(url, refused, { ...JSON_TYPE, host: 'example.com' })).toBe(403);
  expect(await post(url, refused, { 'content-type': 'text/plain' })).toBe(415);
  expect(await post(url, refused, JSON_TYPE, '/')).toBe(404);
  expect(await post(url, refused, PROTOBUF)).toBe(400);
  expect(await post(url, refused, GZIP)).toBe(400);
  expect(await post(url, refused.slice(0, -1))).toBe(400);
  const large = Buffer.alloc(32 * MIB + 1, ' ');
  expect(await post(url, large)).toBe(413);
  expect(await post(url, gzipSync(large), GZIP)).toBe(413);
  expect(await grpc(url, TRACES, large)).toBe(8);

  const last = begin(url, { ...JSON_TYPE, expect: '100-continue' });
  await once(last.sending, 'continue');
  const ended = stop();
  await eventually(async () => expect(await post(url, '{}').catch(() => 503)).toBe(503));
  last.sending.end(exportOf('d'));
  expect((await last.answer).statusCode).toBe(200);
  const { status, stderr } = await ended;
  expect(status).toBe(0);
  expect(stderr).toContain('an export is larger than the limit of 32 MiB');
  expect(skusIn(dir)).toEqual(['a', 'b', 'd']);
  expect(recorded(dir)[0]).toMatchObject({ from: 'shop', to: 'billing' });
});

test('tells exporters to come again while it holds too much', async () => {
  const { url } = await startListener();
  const open = [begin(url, JSON_TYPE), begin(url, JSON_TYPE)];
  for (const { sending } of open) sending.write(Buffer.alloc(32 * MIB, ' '));
  const flushed = open.map(({ sending }) => new Promise((done) => sending.write('', done)));
  await Promise.all(flushed);
  await eventually(async () => expect(await post(url, '{}')).toBe(503));
  expect(await grpc(url, TRACES, Buffer.alloc(0))).toBe(14);
  for (const { sending } of open) sending.destroy();
  await Promise.allSettled(open.map(({ answer }) => answer));
  await eventually(async () => expect(await post(url, '{}')).toBe(200));
});

test('needs a token outside loopback, and then asks each exporter for it', async () => {
  const exposed = await agentPact(['record', 'otel', '--listen', '--host', '0.0.0.0']);
  expect(exposed).toMatchObject({ status: 2, stderr: expect.stringContaining('needs a token') });

  const { url, dir, stop } = await startListener([], { AGENT_PACT_OTLP_TOKEN: 'right' });
  const as = (token: string) => ({ ...JSON_TYPE, authorization: `Bearer ${token}`, host: 'otel' });
  expect(await post(url, exportOf('a'))).toBe(401);
  expect(await post(url, exportOf('b'), as('wrong'))).toBe(401);
  expect(await grpc(url, TRACES, Buffer.alloc(0))).toBe(16);
  expect(await post(url, exportOf('c'), as('right'))).toBe(200);
  await stop();
  expect(skusIn(dir)).toEqual(['c']);
});
