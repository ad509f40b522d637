import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { schemaWithFields, times, writeFiles } from '../inputs.js';
import {
  jsonLines,
  linkedEntities,
  message,
  openApi,
  order,
  publishedFiles,
  RESOURCE,
  word,
} from '../tools/inputs.js';

const tools = () => import('../../dist/tools.js');
const PROFILES = ['openai', 'anthropic', 'gemini', 'flat'];

/** A command whose JSON output must pass `check`. */
const printing = (args, check, status = 0) => ({
  args: [...args, '--json'],
  status,
  check: (stdout) => check(JSON.parse(stdout)),
});

const lintCases = [
  {
    name: 'agent-pact lint',
    size: 20,
    unit: 'fields',
    prepare(size, folder) {
      writeFiles(folder, { 'a.schema.json': schemaWithFields(size).schema });
      const check = ({ findings }) => assert.ok(findings.length >= size / 2);
      return printing(['lint', 'a.schema.json', '--profile', 'openai'], check, 1);
    },
  },
  {
    name: 'lint, shared and recursive references',
    covers: ['lint'],
    size: 10,
    unit: 'definitions',
    async prepare(size) {
      const [{ lint }, schema] = [await tools(), linkedEntities(size)];
      return () => {
        const codes = lint(schema, { profile: PROFILES }).findings.map(({ code }) => code);
        assert.ok(codes.includes('anthropic-reference') && !codes.includes('search-limit'));
      };
    },
  },
  {
    name: 'forVendor, shared and recursive references',
    covers: ['forVendor'],
    size: 10,
    unit: 'definitions',
    async prepare(size) {
      const [{ forVendor }, schema] = [await import('../../dist/index.js'), linkedEntities(size)];
      return () => assert.ok(Object.keys(forVendor(schema, 'openai').schema.$defs).length >= size);
    },
  },
  {
    name: 'forVendor, decoding an answer',
    covers: ['forVendor'],
    size: 100,
    unit: 'entries',
    async prepare(size) {
      const { forVendor } = await import('../../dist/index.js');
      const line = {
        type: 'object',
        properties: { price: { type: 'number' }, note: { type: 'string' } },
      };
      const { decode } = forVendor({ type: 'object', additionalProperties: line }, 'openai');
      const value = times(size, (price) => ({ key: word(price), value: { price, note: null } }));
      const answer = JSON.stringify({ value });
      return () => assert.equal(Object.keys(decode(answer).value).length, size);
    },
  },
];

const generateCases = [
  ...['docs', 'zod'].map((view) => ({
    name: `agent-pact generate ${view}`,
    size: 5,
    unit: 'types',
    prepare(size, folder) {
      writeFiles(folder, publishedFiles(size));
      return printing(['generate', view], ({ files }) => assert.ok(files.length > size));
    },
  })),
  {
    name: 'generateDocs and generateZod, shared and recursive references',
    covers: ['generateDocs', 'generateZod'],
    size: 10,
    unit: 'definitions',
    async prepare(size) {
      const { generateDocs, generateZod } = await tools();
      const sources = { schemas: [{ type: 'entity', schema: linkedEntities(size) }] };
      return () => {
        assert.match(generateDocs(sources).files.get('contracts/entity.md'), /entity\/kind/);
        assert.ok(generateZod(sources).files.get('Entity.ts').split('export const').length > size);
      };
    },
  },
  {
    name: 'readPacts, readPublished and writeViews',
    covers: ['readPacts', 'readPublished', 'writeViews'],
    size: 5,
    unit: 'pacts and schemas',
    async prepare(size, folder) {
      const { readPacts, readPublished, writeViews } = await tools();
      const pact = (n) => ({
        consumer: { name: word(n) },
        provider: { name: 'shop' },
        messages: [{ description: 'an order', contents: order(n) }],
        metadata: { pactSpecification: { version: '3.0.0' } },
      });
      writeFiles(folder, publishedFiles(size));
      writeFiles(folder, Object.fromEntries(times(size, (n) => [`pacts/${n}.json`, pact(n)])));
      const files = new Map(times(size, (n) => [`${n}.md`, word(n).repeat(500)]));
      return async () => {
        assert.equal(readPacts(join(folder, 'pacts')).length, size);
        assert.equal((await readPublished(join(folder, 'schemas'))).length, size);
        const views = { generator: 'docs', files, findings: [] };
        writeViews(join(folder, 'out'), views);
        assert.ok(writeViews(join(folder, 'out'), views, { check: true }).ok);
      };
    },
  },
  {
    name: 'meetsSchema',
    size: 100,
    unit: 'items',
    calls: 20,
    async prepare(size) {
      const [{ meetsSchema }, { z }] = [await import('../../dist/index.js'), await import('zod')];
      const Unique = z.array(z.string()).superRefine(meetsSchema({ uniqueItems: true }));
      const items = times(size, word);
      return () => assert.ok(Unique.safeParse(items).success);
    },
  },
];

const inferCases = [
  {
    name: 'agent-pact infer',
    size: 1000,
    unit: 'messages',
    prepare(size, folder) {
      writeFiles(folder, { 'a.jsonl': jsonLines(times(size, (n) => message('order', order(n)))) });
      return printing(['infer', 'a.jsonl'], ({ messages, routes: [{ schema }] }) =>
        assert.deepEqual([messages, schema.properties.payment.anyOf.length], [size, 2]),
      );
    },
  },
  {
    name: 'agent-pact infer, many routes as pacts',
    covers: ['agent-pact infer'],
    size: 10,
    unit: 'routes',
    prepare(size, folder) {
      const messages = times(size * 100, (n) =>
        message(word(n % size), order(Math.floor(n / size))),
      );
      writeFiles(folder, { 'a.jsonl': jsonLines(messages) });
      const args = ['infer', 'a.jsonl', '--format', 'pact', '--out', 'pacts'];
      return printing(args, ({ routes }) => assert.equal(routes.length, size));
    },
  },
  {
    name: 'infer, records with ever new keys',
    covers: ['infer'],
    size: 500,
    unit: 'messages',
    async prepare(size, folder) {
      const { infer } = await tools();
      const stock = (n) => Object.fromEntries(times(3, (key) => [word(n * 3 + key), { left: n }]));
      writeFiles(folder, {
        'a.jsonl': jsonLines(times(size, (n) => message(word(n % 10), stock(n)))),
      });
      return async () => {
        const { routes } = await infer(folder);
        assert.ok(routes.every(({ schema }) => schema.additionalProperties.properties.left));
      };
    },
  },
];

const replies = (length, operations) =>
  jsonLines(
    times(length, (n) => message(`GET /${word(n % operations)}/${word(n)}.result`, RESOURCE)),
  );

const evidenceCases = [
  {
    name: 'agent-pact evidence, a document and recordings',
    covers: ['agent-pact evidence'],
    size: 10,
    unit: 'operations',
    prepare(size, folder) {
      writeFiles(folder, { 'api.json': openApi(size), 'a.jsonl': replies(size * 10, size) });
      const check = (report) => assert.equal(report.tools.mcp.length, size);
      return printing(['evidence', 'api.json', 'a.jsonl', '--out', 'tools'], check);
    },
  },
  {
    name: 'agent-pact evidence --check',
    covers: ['agent-pact evidence'],
    size: 10,
    unit: 'operations',
    async prepare(size, folder) {
      const { evidence } = await tools();
      writeFiles(folder, { 'api.json': openApi(size), 'a.jsonl': replies(size, size) });
      const options = { recordings: join(folder, 'a.jsonl'), out: join(folder, 'tools') };
      await evidence(join(folder, 'api.json'), options);
      return { args: ['evidence', 'api.json', '--out', 'tools', '--check'] };
    },
  },
  {
    name: 'agent-pact evidence --probes',
    covers: ['agent-pact evidence'],
    size: 10,
    unit: 'probes',
    async prepare(size, folder) {
      const server = createServer((_, response) =>
        response
          .writeHead(200, { 'content-type': 'application/json' })
          .end(JSON.stringify(RESOURCE)),
      );
      await once(server.listen(0, '127.0.0.1').unref(), 'listening');
      const baseUrl = `http://127.0.0.1:${server.address().port}`;
      const probes = times(size, (n) => `GET /${word(n % 10)}/${n}`);
      writeFiles(folder, { 'api.json': openApi(10), 'probes.json': { baseUrl, probes } });
      const check = ({ calls }) => assert.equal(calls, size);
      return printing(['evidence', 'api.json', '--probes', 'probes.json'], check);
    },
  },
  {
    name: 'evidence, many recorded calls',
    covers: ['evidence'],
    size: 500,
    unit: 'calls',
    async prepare(size, folder) {
      const { evidence } = await tools();
      writeFiles(folder, { 'a.jsonl': replies(size, 10) });
      return async () =>
        assert.equal((await evidence(openApi(10), { recordings: folder })).calls, size);
    },
  },
  {
    name: 'evidence, a reply with many redacted places',
    covers: ['evidence'],
    size: 100,
    unit: 'places',
    async prepare(size, folder) {
      const { evidence } = await tools();
      const body = {
        ...RESOURCE,
        reviewers: times(size, () => ({ name: 'a', email: '[REDACTED]' })),
      };
      const redacted = times(size, (n) => `/reviewers/${n}/email`);
      writeFiles(folder, { 'a.jsonl': message(`get_${word(0)}.result`, body, { redacted }) });
      return async () => assert.ok((await evidence(openApi(1), { recordings: folder })).ok);
    },
  },
];

export default [...lintCases, ...generateCases, ...inferCases, ...evidenceCases];
