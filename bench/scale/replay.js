import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { Agent, createServer, request } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { times, writeFiles } from '../inputs.js';
import { ROOT } from '../measure.js';
import {
  announced,
  jsonLines,
  lineOf,
  ORDER,
  orderOf,
  ROUTE,
  SCHEMAS,
  startNats,
  writeLines,
} from '../replay/inputs.js';

const AT_ONCE = 16;

function replaying(args, messages, violations = messages / 100) {
  return {
    args: ['replay', ...args, '--json'],
    status: violations > 0 ? 1 : 3,
    check(stdout) {
      const report = JSON.parse(stdout);
      assert.deepEqual([report.messages, report.violations], [messages, violations]);
    },
  };
}

/** `agent-pact replay` on one recording. `violations` is the share of its lines that are wrong. */
function replayCase(shape, { size = 2000, line = lineOf, files, args = [], violations = 0.01 }) {
  return {
    name: ['agent-pact replay', ...(shape ? [shape] : [])].join(', '),
    covers: ['agent-pact replay'],
    size,
    unit: 'lines',
    prepare(lines, folder) {
      writeFiles(folder, { ...SCHEMAS, ...files });
      writeLines(join(folder, 'traffic.jsonl'), lines, line);
      return replaying(['traffic.jsonl', ...args], lines, lines * violations);
    },
  };
}

const withFields = (fieldsOf) => (n) => ({ ...lineOf(n), body: { ...orderOf(n), ...fieldsOf(n) } });

function assertRecorded(folder, lines) {
  const dir = join(folder, 'traffic');
  const files = readdirSync(dir).filter((name) => name.endsWith('.jsonl'));
  const text = files.map((name) => readFileSync(join(dir, name), 'utf8')).join('');
  assert.equal(text.split('\n').length - 1, lines);
}

const ORDERS = times(1000, (n) => ({ ...ROUTE, body: orderOf(n) }));

/** Records `amount` of these messages, in turn. */
async function record(recorder, amount, messages = ORDERS) {
  for (let n = 0; n < amount; n++) {
    recorder.record(messages[n % messages.length]);
    if (n % 5000 === 0) await recorder.flush();
  }
  await recorder.close();
  assert.deepEqual(recorder.stats(), { written: amount, dropped: 0, skipped: 0 });
}

const MCP_SERVER = `require('node:readline').createInterface(process.stdin).on('line', (line) => {
  const result = { content: [], structuredContent: { total: 1 } };
  console.log(JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(line).id, result }));
});`;

function spansOf(n) {
  const pairs = (values) =>
    Object.entries(values).map(([key, stringValue]) => ({ key, value: { stringValue } }));
  const call = {
    'gen_ai.tool.name': 'order',
    'gen_ai.tool.call.arguments': JSON.stringify(orderOf(n)),
    'gen_ai.tool.call.result': '{"total":1}',
  };
  const spans = [
    { traceId: `t${n}`, spanId: 'call', parentSpanId: 'agent', attributes: pairs(call) },
    { traceId: `t${n}`, spanId: 'agent', attributes: pairs({ 'gen_ai.agent.name': 'shop' }) },
  ];
  return { resourceSpans: [{ scopeSpans: [{ spans }] }] };
}

export default [
  replayCase('', {}),
  replayCase('--drift --html --save', { args: ['--drift', '--html', 'a.html', '--save', 'saved'] }),
  replayCase('--contracts', {
    args: ['--contracts', 'contracts.mjs'],
    files: {
      'contracts.mjs': `import { contract } from '${pathToFileURL(join(ROOT, 'dist/index.js')).href}';
        export const order = contract('order', ${JSON.stringify(ORDER)});`,
    },
  }),
  replayCase('a mapped log', {
    line: (n) => ({ level: 30, ts: 1.8e12 + n, peer: { name: 'billing' }, data: orderOf(n) }),
    files: {
      'agent-pact.yaml': {
        replay: {
          mapping: { ...ROUTE, where: { '/level': 30 }, to: '/peer/name', body: '/data' },
        },
      },
    },
  }),
  replayCase('every line redacted', {
    line: (n) => ({ ...withFields(() => ({ apiKey: '[REDACTED]' }))(n), redacted: ['/apiKey'] }),
  }),
  replayCase('a new wrong key on every line', {
    size: 1000,
    line: withFields((n) => ({ [`key${n.toString(36)}`]: 1 })),
    violations: 1,
  }),
  replayCase('a new route on every line', {
    size: 1000,
    line: (n) => ({ ...lineOf(n), from: `shop-${n}` }),
  }),
  {
    name: 'agent-pact replay, gzip files of 100 lines',
    covers: ['agent-pact replay'],
    size: 20,
    unit: 'files',
    prepare(size, folder) {
      const packed = gzipSync(jsonLines(100, lineOf));
      const files = times(size, (n) => [`traffic/${n}.jsonl.gz`, packed]);
      writeFiles(folder, { ...SCHEMAS, ...Object.fromEntries(files) });
      return replaying(['traffic'], size * 100);
    },
  },
  {
    name: 'agent-pact replay --stream',
    covers: ['agent-pact replay'],
    size: 2000,
    unit: 'lines',
    async prepare(size, folder) {
      const { createNatsRecorder } = await import('../../dist/nats.js');
      const url = await startNats(join(folder, 'nats'));
      writeFiles(folder, SCHEMAS);
      await record(createNatsRecorder({ url }), size);
      return replaying(['--stream', 'TRAFFIC', '--nats-url', url], size);
    },
  },
  {
    name: 'replay',
    size: 2000,
    unit: 'lines',
    async prepare(size, folder) {
      const { replay } = await import('../../dist/testing.js');
      writeFiles(folder, SCHEMAS);
      writeLines(join(folder, 'traffic.jsonl'), size, lineOf);
      return async () => {
        const schemas = join(folder, 'schemas');
        const { violations } = await replay(join(folder, 'traffic.jsonl'), { schemas });
        assert.equal(violations, size / 100);
      };
    },
  },
  {
    name: 'checkConversations',
    covers: ['checkConversations', 'formatConversationReport'],
    size: 2000,
    unit: 'messages',
    async prepare(size) {
      const { checkConversations, formatConversationReport } =
        await import('../../dist/testing.js');
      const messages = times(size, (n) => ({
        ...ROUTE,
        body: { id: `id-${n}` },
        conversationId: `${n % 7}`,
      }));
      const rules = [
        { each: ROUTE.type, atMost: 1, by: '/id' },
        { each: ROUTE.type, after: 'hello' },
      ];
      return () =>
        assert.match(
          formatConversationReport(checkConversations(messages, { rules })),
          /Broken: 1 error/,
        );
    },
  },
  {
    name: 'createRecorder',
    size: 2000,
    unit: 'messages',
    async prepare(size, folder) {
      const { createRecorder } = await import('../../dist/index.js');
      return () => record(createRecorder({ dir: folder }), size);
    },
  },
  {
    name: 'createRecorder, one message with a credential in each item',
    covers: ['createRecorder'],
    size: 500,
    unit: 'items',
    async prepare(size, folder) {
      const { createRecorder } = await import('../../dist/index.js');
      const body = times(size, (n) => ({ name: 'Authorization', value: `Bearer t-${n}` }));
      return () => record(createRecorder({ dir: folder }), 1, [{ ...ROUTE, body }]);
    },
  },
  {
    name: 'createNatsRecorder',
    size: 2000,
    unit: 'messages',
    async prepare(size, folder) {
      const { createNatsRecorder } = await import('../../dist/nats.js');
      const url = await startNats(folder);
      return () => record(createNatsRecorder({ url }), size);
    },
  },
  {
    name: 'agent-pact record http',
    size: 48,
    unit: 'calls',
    async prepare(size, folder) {
      const server = createServer((asked, answer) => {
        asked.pipe(answer.setHeader('content-type', 'application/json'));
      });
      await once(server.listen(0, '127.0.0.1'), 'listening');
      const agent = new Agent({ keepAlive: true });
      async function call(url, n) {
        const sent = request(url, { method: 'POST', agent }).end(JSON.stringify(orderOf(n)));
        assert.equal((await json((await once(sent, 'response'))[0])).id, `o-${n}`);
      }
      return {
        args: ['record', 'http', '--target', `http://127.0.0.1:${server.address().port}`],
        async drive(proxy) {
          const url = await announced(proxy.stdout, /listening on (\S+)/);
          for (let n = 0; n < size; n += AT_ONCE) {
            await Promise.all(times(AT_ONCE, (more) => call(url, n + more)));
          }
          agent.destroy();
          proxy.kill();
        },
        check: () => assertRecorded(folder, 2 * size),
      };
    },
  },
  {
    name: 'agent-pact record mcp',
    size: 200,
    unit: 'calls',
    prepare(size, folder) {
      const callOf = (id) => {
        const params = { name: 'order', arguments: orderOf(id) };
        return { jsonrpc: '2.0', id, method: 'tools/call', params };
      };
      return {
        args: ['record', 'mcp', '--', process.execPath, '-e', MCP_SERVER],
        input: jsonLines(size, callOf),
        check: () => assertRecorded(folder, 2 * size),
      };
    },
  },
  {
    name: 'agent-pact record nats',
    size: 500,
    unit: 'messages',
    async prepare(size, folder) {
      const { connect } = await import('@nats-io/transport-node');
      const url = await startNats(join(folder, 'nats'));
      const connection = await connect({ servers: url });
      return {
        args: ['record', 'nats', 'agents.{from}.{to}.{type}', '--nats-url', url],
        async drive(tap) {
          await announced(tap.stdout, /listening to (\S+)/);
          times(size, (n) => connection.publish('agents.a.b.order', JSON.stringify(orderOf(n))));
          await connection.flush();
          tap.kill();
        },
        check: () => assertRecorded(folder, size),
      };
    },
  },
  ...['otel', 'import'].map((mode) => ({
    name: `agent-pact record ${mode}`,
    size: 500,
    unit: 'tool calls',
    prepare(size, folder) {
      writeLines(join(folder, 'spans.jsonl'), size, spansOf);
      return {
        args: ['record', mode, 'spans.jsonl'],
        check: () => assertRecorded(folder, 2 * size),
      };
    },
  })),
];
