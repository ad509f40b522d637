import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { QUOTE_SCHEMAS, recorded, recordedRoutes, replayed } from '../../support/recording.ts';

const pairs = (values) =>
  Object.entries(values).map(([key, value]) => ({
    key,
    value: typeof value === 'string' ? { stringValue: value } : value,
  }));

const span = (spanId, attributes, more = {}) => ({
  traceId: 't',
  spanId,
  startTimeUnixNano: '1798761600123456789',
  endTimeUnixNano: 1798761601000000000,
  attributes: pairs(attributes),
  ...more,
});

const toolSpan = (spanId, args, result, more) =>
  span(
    spanId,
    {
      'gen_ai.tool.name': 'quote',
      'gen_ai.tool.call.arguments': args,
      'gen_ai.tool.call.result': result,
    },
    more,
  );

const exported = (...spans) => ({
  resourceSpans: [
    { resource: { attributes: pairs({ 'service.name': 'service' }) }, scopeSpans: [{ spans }] },
  ],
});

async function importing(content, ...flags) {
  const cwd = folderWith({ ...QUOTE_SCHEMAS, 'spans.json': content });
  const result = await agentPact(['record', 'otel', 'spans.json', ...flags], { cwd });
  return { result, cwd, dir: join(cwd, 'traffic') };
}

test('spans replay, under the name of an agent whose span comes later', async () => {
  const structured = { kvlistValue: { values: pairs({ price: { intValue: '12' } }) } };
  const documents = [
    exported(toolSpan('1', '{"sku":"a","dry_run":true}', structured, { parentSpanId: '2' })),
    exported(span('2', {}, { parentSpanId: '3' })),
    exported(span('3', { 'gen_ai.agent.name': 'shop' })),
  ];
  const { result, cwd, dir } = await importing(
    documents.map((each) => JSON.stringify(each)).join('\n'),
    '--to',
    'billing',
  );
  expect(result).toMatchObject({ status: 0, stdout: 'Recorded 2 messages in traffic.\n' });
  expect(recorded(dir)).toMatchObject([
    { time: '2027-01-01T00:00:00.123Z', from: 'shop', to: 'billing', type: 'quote' },
    { time: '2027-01-01T00:00:01.000Z', from: 'billing', to: 'shop', body: { price: 12 } },
  ]);
  expect(await replayed(cwd)).toMatchObject({
    unmatched: 0,
    groups: ['quote /dry_run lookalike-field'],
  });
});

const failedAndOrphaned = exported(
  toolSpan('1', '{"sku":"a"}', 'It broke.', { status: { code: 2 } }),
  span('2', { 'ai.toolCall.name': 'find', 'ai.toolCall.args': '[]' }, { parentSpanId: 'absent' }),
);

test.for([
  [
    'indented, with a BOM and CRLF',
    `\uFEFF${JSON.stringify(failedAndOrphaned, null, 2).replaceAll('\n', '\r\n')}`,
  ],
  ['compressed', gzipSync(JSON.stringify(failedAndOrphaned))],
])('a file may be %s', async ([, content]) => {
  expect(recordedRoutes((await importing(content)).dir)).toEqual([
    ['service', 'quote', 'quote', { sku: 'a' }],
    ['service', 'find', 'find', []],
    ['quote', 'service', 'quote.error', 'It broke.'],
  ]);
});

test('a bad line is located, and the rest imported', async () => {
  const { result } = await importing(
    `{"resourceSpans": [\n{}\n${JSON.stringify(failedAndOrphaned)}`,
    '--json',
  );
  expect(result.status).toBe(3);
  expect(result.json).toMatchObject({ ok: false, written: 3, missed: 2 });
  expect(result.stderr).toMatch(/spans.json:1 is not valid JSON\n.*spans.json:2 is not OTLP JSON/);
});

test('spans without payloads are no success', async () => {
  const { result } = await importing(exported(span('1', { 'gen_ai.tool.name': 'quote' })));
  expect([result.status, result.stdout]).toEqual([
    3,
    expect.stringContaining('capture of content'),
  ]);
});
