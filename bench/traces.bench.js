// Replay of OTLP files beside the script that a team would write, whole process. BENCH_MB sets the
// size of each file (100), BENCH_ROUNDS the number of runs (3), and BENCH_ONLY picks files.
//
// Each trace has an agent's span, two model calls and a tool call, of which one in 100 is wrong.
// The script looks only at tool spans. Replay also reads the model's messages and finds the agent.
import { appendFileSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CLI, printTable, scratchFolder, timeNode } from './measure.js';
import { Request } from './traces/otlp.js';

const MEGABYTES = Number(process.env.BENCH_MB ?? 100);
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);
const TRACES_PER_REQUEST = 64;
const PEER = join(import.meta.dirname, 'traces/peer.js');

const objectOf = (properties) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
});
const ARGUMENTS = objectOf({ sku: { type: 'string' }, quantity: { type: 'integer' } });
const SCHEMAS = {
  'accepts/quote.schema.json': ARGUMENTS,
  'sends/quote.result.schema.json': objectOf({ price: { type: 'number' } }),
};
const INSTRUCTIONS = 'You quote prices for the shop. Use the tools, and never guess. '.repeat(12);

const pairs = (values) =>
  Object.entries(values).map(([key, value]) => ({
    key,
    value: Number.isInteger(value)
      ? { intValue: String(value) }
      : { stringValue: typeof value === 'string' ? value : JSON.stringify(value) },
  }));
const RESOURCE = { attributes: pairs({ 'service.name': 'shop' }) };

function traceOf(n, encoding) {
  const idOf = (number, bytes) =>
    Buffer.from(number.toString(16).padStart(2 * bytes, '0'), 'hex').toString(encoding);
  const span = (index, name, attributes) => ({
    traceId: idOf(n + 1, 16),
    spanId: idOf(4 * n + index, 8),
    parentSpanId: index === 4 ? '' : idOf(4 * n + 4, 8),
    name,
    kind: 1,
    startTimeUnixNano: `${1_798_761_600_000 + 10 * n + (index % 4)}000000`,
    endTimeUnixNano: `${1_798_761_600_001 + 10 * n + index}000000`,
    attributes: pairs({ 'gen_ai.operation.name': name.split(' ')[0], ...attributes }),
  });
  const chat = (index, input, output) =>
    span(index, 'chat model', {
      'gen_ai.request.model': 'model',
      'gen_ai.usage.input_tokens': 300 + (n % 50),
      'gen_ai.system_instructions': [{ type: 'text', content: INSTRUCTIONS }],
      'gen_ai.tool.definitions': [{ type: 'function', name: 'quote', parameters: ARGUMENTS }],
      'gen_ai.input.messages': input,
      'gen_ai.output.messages': [output],
    });
  const [id, response] = [`call_${n}`, { price: n % 997 }];
  const sent = { sku: `sku-${n}`, quantity: n % 100 === 0 ? 'two' : 2 };
  const says = (role, part) => ({ role, parts: [part] });
  const user = says('user', { type: 'text', content: `What do two of sku-${n} cost?` });
  const call = says('assistant', { type: 'tool_call', id, name: 'quote', arguments: sent });
  const result = says('tool', { type: 'tool_call_response', id, response });
  return [
    chat(1, [user], call),
    span(2, 'execute_tool quote', {
      'gen_ai.tool.name': 'quote',
      'gen_ai.tool.call.id': id,
      'gen_ai.tool.call.arguments': sent,
      'gen_ai.tool.call.result': response,
    }),
    chat(3, [user, call, result], says('assistant', { type: 'text', content: 'Here you are.' })),
    span(4, 'invoke_agent shop', { 'gen_ai.agent.name': 'shop' }),
  ];
}

const requestOf = (spans) => ({ resourceSpans: [{ resource: RESOURCE, scopeSpans: [{ spans }] }] });
const [OPENING, CLOSING] = JSON.stringify(requestOf([0])).split('0');

const FILES = {
  'lines.jsonl': { encode: (spans) => `${JSON.stringify(requestOf(spans))}\n` },
  'collector.pb': {
    ids: 'base64',
    encode(spans) {
      const request = Request.encode(Request.fromObject(requestOf(spans))).finish();
      const length = Buffer.alloc(4);
      length.writeUInt32BE(request.length);
      return Buffer.concat([length, request]);
    },
  },
  // The script would have to hold all of it as one string, which ends at 512 MiB.
  'document.json': {
    encode: (spans, isFirst) => (isFirst ? OPENING : ',') + JSON.stringify(spans).slice(1, -1),
    closing: CLOSING,
    hasPeer: MEGABYTES < 500,
  },
};

const cwd = scratchFolder();
for (const [name, schema] of Object.entries(SCHEMAS)) {
  const file = join(cwd, 'schemas/billing', name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, JSON.stringify(schema));
}

function measure(name) {
  const { encode, ids = 'hex', closing = '', hasPeer = true } = FILES[name];
  const file = join(cwd, name);
  let traces = 0;
  do {
    const isFirst = traces === 0;
    const spans = Array.from({ length: TRACES_PER_REQUEST }, () => traceOf(traces++, ids)).flat();
    appendFileSync(file, encode(spans, isFirst));
  } while (statSync(file).size < MEGABYTES * 1e6);
  appendFileSync(file, closing);

  const runs = Array.from({ length: ROUNDS }, () => ({
    ours: timeNode([CLI, 'replay', name, '--json'], { cwd, statuses: [1] }),
    peer: hasPeer ? timeNode([PEER, name], { cwd }) : undefined,
  }));
  rmSync(file);
  for (const run of Object.values(runs[0]).filter(Boolean)) {
    const [{ violations }, planted] = [JSON.parse(run.stdout), Math.ceil(traces / 100)];
    if (violations !== planted) throw new Error(`${name}: ${violations} of ${planted} were found`);
  }
  const speed = (who) => (MEGABYTES * 1000) / Math.min(...runs.map((run) => run[who].cpuMs));
  return {
    file: name,
    'replay, MB per CPU s': speed('ours'),
    'the script': hasPeer ? speed('peer') : '',
    times: hasPeer ? speed('ours') / speed('peer') : '',
    'peak MiB': Math.max(...runs.map(({ ours }) => ours.peakMiB)),
    "the script's": hasPeer ? runs[0].peer.peakMiB : '',
  };
}

const names = process.env.BENCH_ONLY?.split(',') ?? Object.keys(FILES);
printTable(`Traces, ${MEGABYTES} MB`, names.map(measure));
