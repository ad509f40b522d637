import { inspect } from 'node:util';
import { PbfWriter } from 'pbf';
import { expect, test } from 'vitest';
import { recognise, traceFormatOf } from '../../../src/traffic/sources/recognise.ts';
import { parseInspected } from '../../../src/traffic/traces/console.ts';
import { spansOfOtlpJson } from '../../../src/traffic/traces/otlp.ts';
import { spansOfOtlpProtobuf } from '../../../src/traffic/traces/otlp-protobuf.ts';
import { TraceFiles } from '../../../src/traffic/traces/trace-files.ts';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { QUOTE_SCHEMAS, recorded, replayed } from '../../support/recording.ts';
import { gzipSync } from 'node:zlib';

const START = 1_798_761_600_123;
const TRACE = 'ab'.repeat(16);
const SKU = 'é "x" {[\\ \n \'y\'';
const idOf = (n: number) => n.toString(16).padStart(16, '0');
const attributesOf = (n: number, padding = 0) => ({
  'gen_ai.operation.name': 'execute_tool',
  'gen_ai.tool.name': 'quote',
  'gen_ai.tool.call.arguments': JSON.stringify({ sku: SKU, n }),
  'gen_ai.tool.call.result': '{"price":1}',
  padding: 'x'.repeat(padding),
});
const pairs = (values: object) =>
  Object.entries(values).map(([key, stringValue]) => ({ key, value: { stringValue } }));

const request = (numbers: number[], padding = 0) => ({
  resourceSpans: [
    {
      resource: { attributes: pairs({ 'service.name': 'shop' }) },
      scopeSpans: [
        {
          spans: numbers.map((n) => ({
            traceId: TRACE,
            spanId: idOf(n),
            startTimeUnixNano: `${START}999999`,
            attributes: pairs(attributesOf(n, padding)),
          })),
        },
      ],
    },
  ],
});
const json = (...numbers: number[]) => JSON.stringify(request(numbers));

function field(number: number, ...parts: (Uint8Array | string)[]) {
  const pbf = new PbfWriter();
  pbf.writeBytesField(number, Buffer.concat(parts.map((part) => Buffer.from(part))));
  return Buffer.from(pbf.finish());
}
const pairFields = (number: number, values: object) =>
  Object.entries(values).map(([key, text]) =>
    field(number, field(1, key), field(2, field(1, text))),
  );
function spanField(n: number, padding = 0) {
  const time = Buffer.alloc(9, (7 << 3) | 1);
  time.writeBigUInt64LE(BigInt(`${START}999999`), 1);
  const ids = [field(1, Buffer.from(TRACE, 'hex')), field(2, Buffer.from(idOf(n), 'hex'))];
  return field(2, ...ids, time, ...pairFields(9, attributesOf(n, padding)));
}
const protobuf = (...spans: Buffer[]) =>
  field(1, field(1, ...pairFields(1, { 'service.name': 'shop' })), field(2, ...spans));
function prefixed(bytes: Buffer) {
  const length = Buffer.alloc(4);
  length.writeUInt32BE(bytes.length);
  return Buffer.concat([length, bytes]);
}

const jaeger = (n: number, padding = 0) => ({
  traceID: TRACE,
  spans: [
    {
      traceID: TRACE,
      spanID: idOf(n),
      startTime: START * 1000,
      duration: 5,
      processID: 'p1',
      tags: Object.entries(attributesOf(n, padding)).map(([key, value]) => ({ key, value })),
    },
  ],
  processes: { p1: { serviceName: 'shop' } },
});
const resource = { attributes: { 'service.name': 'shop' } };
const python = (n: number) =>
  JSON.stringify(
    {
      name: 'quote',
      context: { trace_id: `0x${TRACE}`, span_id: `0x${idOf(n)}` },
      start_time: '2027-01-01T00:00:00.123999Z',
      attributes: attributesOf(n),
      resource,
    },
    null,
    4,
  );
const javaScript = (n: number, colors = false) =>
  inspect(
    {
      resource,
      instrumentationScope: { name: 'ai', version: undefined },
      traceId: TRACE,
      parentSpanContext: undefined,
      id: idOf(n),
      timestamp: START * 1000,
      duration: 5.5,
      attributes: attributesOf(n, 10_001),
      events: [{ name: 'deep', attributes: { list: [1] } }],
    },
    { depth: 3, colors },
  );

/** The calls that a file gives when it comes in blocks of this size, by their numbers, and its faults. */
async function read(content: string | Uint8Array, size = 50_000) {
  const bytes = Buffer.from(content);
  async function* source() {
    for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
  }
  const files = new TraceFiles();
  const batches = [];
  for await (const batch of files.read({ file: '-', isSeekable: false }, await recognise(source())))
    batches.push(batch);
  batches.push(files.end());
  const calls = batches
    .flatMap(({ messages }) => messages)
    .map(({ message }) => message)
    .filter(({ type }) => type === 'quote');
  for (const call of calls) {
    expect(call).toMatchObject({
      from: 'shop',
      time: '2027-01-01T00:00:00.123Z',
      body: { sku: SKU },
    });
  }
  const numbers = calls.map(({ body }) => (body as { n: number }).n).toSorted((a, b) => a - b);
  return { numbers, faults: batches.flatMap(({ faults }) => faults) };
}

const LARGE = 600_000;
const large = request([1, 2], LARGE);

test.for<[string, string | Uint8Array]>([
  ['one document', json(1, 2)],
  ['lines', `${json(1)}\r\n\r\n{"resourceLogs":[]}\n${json(2)}`],
  ['documents with nothing between them', json(1) + json(2)],
  ['an indented array', `\uFEFF${JSON.stringify([request([1]), request([2])], null, 2)}`],
  ['snake case', json(1, 2).replaceAll(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)],
  [
    'Tempo',
    json(1, 2).replace('resourceSpans', 'batches').replace('scopeS', 'instrumentationLibraryS'),
  ],
  ['a large document', JSON.stringify(large)],
  ['a large document, indented in an array', JSON.stringify([large], null, 1)],
  ['a large answer of Tempo', JSON.stringify({ trace: large, metrics: {} })],
  ['large traces of Jaeger', JSON.stringify([jaeger(1, 2 * LARGE), jaeger(2)])],
  ['Jaeger', JSON.stringify({ data: [jaeger(1), jaeger(2)], total: 0, errors: null })],
  [
    "Python's console",
    `Starting [1/2]\n${python(1)}\n{'a': 1}\n{"level":"info"}\n${python(2)}\nDone`,
  ],
  ["JavaScript's console", `> node app.js\n${javaScript(1)}\n{ a: 1 }\n${javaScript(2, true)}\n`],
  ['protobuf', protobuf(spanField(1), spanField(2))],
  ['large protobuf', protobuf(spanField(1, LARGE), spanField(2, LARGE))],
  ['joined protobuf', Buffer.concat([protobuf(spanField(1)), protobuf(spanField(2))])],
  ["the Collector's protobuf", Buffer.concat([1, 2].map((n) => prefixed(protobuf(spanField(n)))))],
])('reads %s, wherever the blocks end', async ([, content]) => {
  const padded = typeof content === 'string' ? content + ' '.repeat(70_000) : content;
  for (const size of [50_000, content.length > LARGE ? 4099 : 61]) {
    expect(await read(padded, size)).toEqual({ numbers: [1, 2], faults: [] });
  }
});

const cut = (text: string, at: string) => text.slice(0, text.lastIndexOf(at) + at.length);

test.for<[string, string | Uint8Array, number[], object]>([
  [
    'a line cut in a text',
    `${json(1)}\n${cut(json(2, 3), 'execute')}\n${json(4)}`,
    [1, 2, 4],
    { line: 2 },
  ],
  ['a line cut after a comma', `${cut(json(1, 2), ']},')}\n${json(4)}`, [1, 4], { line: 1 }],
  ['a stray line', `${json(1)}\nKilled\n${json(2)}`, [1, 2], { line: 2 }],
  ['a span that is no JSON', json(1, 2, 3).replace(`"${idOf(2)}"`, 'oops'), [1, 3], { line: 1 }],
  ['a large document that is cut', cut(JSON.stringify(large), 'execute'), [1], { line: 1 }],
  ['a damaged span', protobuf(spanField(1), field(2, '\x4a\x7f'), spanField(3)), [1, 3], {}],
  ['protobuf that is cut', protobuf(spanField(1), spanField(2)).subarray(0, -9), [1], {}],
])('%s is named, and loses nothing else', async ([, content, numbers, place]) => {
  expect(await read(content)).toMatchObject({
    numbers,
    faults: [{ ...place, reason: expect.stringMatching(/^is not valid (JSON|OTLP protobuf)/) }],
  });
});

test('values that nest too deeply are refused', () => {
  let [bytes, value]: [Buffer, object] = [field(1, 'x'), { stringValue: 'x' }];
  for (let level = 0; level < 300; level++) {
    [bytes, value] = [field(5, field(1, bytes)), { arrayValue: { values: [value] } }];
  }
  const span = field(2, field(9, field(1, 'key'), field(2, bytes)));
  expect(() => spansOfOtlpProtobuf(protobuf(span))).toThrow('nests deeper');
  const spans = [{ attributes: [{ key: 'key', value }] }];
  expect(() => spansOfOtlpJson({ resourceSpans: [{ scopeSpans: [{ spans }] }] })).toThrow(
    'nests deeper',
  );
});

test('ids in base64 are those in hex', () => {
  const text = json(1).replace(TRACE, Buffer.from(TRACE, 'hex').toString('base64'));
  expect(spansOfOtlpJson(JSON.parse(text))).toEqual(spansOfOtlpJson(request([1])));
});

test('texts that JavaScript printed come back as they were', () => {
  const value = {
    a: `${'long line\n'.repeat(20)}'"\``,
    b: '\0\x1b[1m\ud800 undefined key: ',
    c: [],
  };
  expect(parseInspected(inspect(value))).toEqual(value);
});

test('a recording is no trace, whatever its bodies hold', () => {
  const line = { body: { role: 'user', ...request([1]) }, type: 't', to: 'b', from: 'a' };
  for (const text of [JSON.stringify(line), `\n${JSON.stringify([line], null, 1)}`]) {
    expect(traceFormatOf(Buffer.from(text))).toBe(false);
  }
});

test('replay, infer and import take a folder of traces, whatever their names', async () => {
  const secret = 'sk-proj-Zq8Lm2Xv9Rt4Yw7Bn3Kd6Hs1Fg5Jc0Pa';
  const cwd = folderWith({
    ...QUOTE_SCHEMAS,
    'traffic/a': protobuf(spanField(1)),
    'traffic/b.jsonl': gzipSync(json(2).replace('price\\":1', `price\\":\\"${secret}\\"`)),
    'traffic/c.txt': `Starting\n${python(3)}`,
  });
  const [replay, inferred] = await Promise.all([
    replayed(cwd),
    agentPact(['infer', '-', '--json'], { cwd, input: json(1) }),
    agentPact(['record', 'import', 'traffic', '--dir', 'out'], { cwd }),
  ]);
  expect(replay).toMatchObject({ status: 1, messages: 6 });
  expect(inferred).toMatchObject({ status: 0, stdout: expect.stringContaining('sku') });
  expect(recorded(`${cwd}/out`)).toHaveLength(6);
  expect(JSON.stringify(recorded(`${cwd}/out`))).not.toContain(secret);
});

test('a trace may go on in the next file, and a finding names the file where it began', async () => {
  const call = json(1)
    .replace('"spanId"', `"parentSpanId":"${idOf(9)}","spanId"`)
    .replace('sku', 'sky');
  const attributes = pairs({
    'gen_ai.operation.name': 'invoke_agent',
    'gen_ai.agent.name': 'clerk',
  });
  const spans = [{ traceId: TRACE, spanId: idOf(9), attributes }];
  const cwd = folderWith({
    ...QUOTE_SCHEMAS,
    'traces/1.json.gz': gzipSync(call),
    'traces/2.json': { resourceSpans: [{ scopeSpans: [{ spans }] }] },
  });
  const { json: report } = await agentPact(['replay', 'traces', '--json'], { cwd });
  expect(report).toMatchObject({ messages: 2, unreadableFiles: [] });
  expect(report.groups[0]).toMatchObject({ from: 'clerk' });
  expect(JSON.stringify(report.groups[0])).toContain('1.json.gz');
});

test('a trace without calls says what it holds', async () => {
  const spans = [{ traceId: TRACE, spanId: idOf(1), name: 'GET /' }];
  const cwd = folderWith({
    ...QUOTE_SCHEMAS,
    't.json': { resourceSpans: [{ scopeSpans: [{ spans }] }] },
  });
  const { status, stdout, stderr } = await agentPact(['replay', 't.json'], { cwd });
  expect(status).toBe(3);
  expect(stdout + stderr).toContain('Found no tool call or handoff, only 1 span');
});

test('protobuf keeps apart more keys than it remembers, and keys that are alike', () => {
  const keys = ['', 'é', 'k'.repeat(200), ...Array.from({ length: 6000 }, (_, n) => `key.${n}`)];
  const fields = pairFields(9, Object.fromEntries(keys.map((key) => [key, `of ${key}`])));
  const span = field(2, field(2, 'an id'), ...fields);
  const spans = spansOfOtlpProtobuf(protobuf(span, span));
  expect(spans.map(({ attributes }) => keys.map((key) => attributes.get(key)))).toEqual(
    [span, span].map(() => keys.map((key) => `of ${key}`)),
  );
});
