// JSON.parse rounds integers beyond 2^53, and reads 1.0 as 1. No verdict and no copy may depend on that.
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createChecker } from '../../../src/schema/checker.ts';
import { fromSchemaDocument } from '../../../src/schema/extension.ts';
import { proveParties } from '../../../src/schema/prove/prove.ts';
import { jsonOrText } from '../../../src/support/json.ts';
import { stringifyAsRead } from '../../../src/support/numerals.ts';
import { createRedactor } from '../../../src/traffic/masking/redact.ts';
import { startTestBroker } from '../../support/broker.ts';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { recordingFiles, serve, startProxy } from '../../support/recording.ts';

/** One double stands for both. */
const [A, B] = ['1234567890123456788', '1234567890123456789'];
const INT64 = '"type":"integer","minimum":-9223372036854775808,"maximum":9223372036854775807';
const STRICT = '{"type":"integer","x-agent-pact-pydantic":{"type":"int","strict":true}}';

const schemaOf = (text: string) => fromSchemaDocument(jsonOrText(text));
const holding = (field: string, rule?: string) =>
  `{"type":"object","properties":{"v":${field}}${rule ? `,"x-agent-pact":{"rules":["${rule}"]}` : ''}}`;

/** The schema of `v`, a rule, a value that meets them, and one that JSON.parse cannot tell from it. */
const CASES: [field: string, rule: string, good: string, bad: string, code: string][] = [
  ['{"maximum":9007199254740992}', '', '9007199254740992', '9007199254740993', 'out-of-range'],
  [`{${INT64}}`, '', '9223372036854775807', '9223372036854775808', 'out-of-range'],
  [`{${INT64}}`, '', '-9223372036854775808', '-9223372036854775809', 'out-of-range'],
  [`{"exclusiveMinimum":${A}}`, '', B, A, 'out-of-range'],
  [`{"const":${A}}`, '', A, B, 'not-in-enum'],
  [`{"enum":[1,${B}]}`, '', B, A, 'not-in-enum'],
  [`{"const":{"id":${A}}}`, '', `{"id":${A}}`, `{"id":${B}}`, 'invalid-value'],
  [`{"not":{"const":${A}}}`, '', B, A, 'forbidden-value'],
  [`{"items":{"anyOf":[{"type":"null"},{"const":${A}}]}}`, '', `[${A}]`, `[${B}]`, 'not-in-enum'],
  ['{"multipleOf":2}', '', A, B, 'not-a-multiple'],
  ['{"uniqueItems":true}', '', `[${A},${B}]`, `[${A},${A}]`, 'duplicate-items'],
  ['{"uniqueItems":true}', '', `[[${A}],[${B}]]`, '[[1],[1.0]]', 'duplicate-items'],
  [STRICT, '', '1', '1.0', 'not-an-integer'],
  [STRICT, '', B, '1e2', 'not-an-integer'],
  ['{}', 'self.v.a == self.v.b', `{"a":${A},"b":${A}}`, `{"a":${A},"b":${B}}`, 'broken-rule'],
  ['{}', 'self.v[0] < self.v[1]', `[${A},${B}]`, `[${B},${A}]`, 'broken-rule'],
  ['{}', 'self.v[0] + 1 == self.v[1]', `[${A},${B}]`, `[${A},${A}]`, 'broken-rule'],
  ['{}', 'size(self.v.distinct()) == 2', `[${A},${B}]`, `[${A},${A}]`, 'broken-rule'],
  ['{}', `self.v in [${A}]`, A, B, 'broken-rule'],
  ['{}', `string(self.v) == '${B}'`, B, A, 'broken-rule'],
];

describe('a check', () => {
  test.for(CASES)('of %s %s takes %s and not %s', ([field, rule, good, bad, code]) => {
    const checker = createChecker(schemaOf(holding(field, rule)));
    const codesOf = (value: string) =>
      checker.check(jsonOrText(`{"v":${value}}`)).map((finding) => finding.code);
    expect(codesOf(good)).toEqual([]);
    expect(codesOf(bad)).toEqual([code]);
  });

  test('agrees with arithmetic on bigints', () => {
    const near = fc.bigInt(-3n, 3n).map((offset) => 2n ** 60n + offset);
    const holds = {
      minimum: (a, b) => a >= b,
      maximum: (a, b) => a <= b,
      exclusiveMinimum: (a, b) => a > b,
      exclusiveMaximum: (a, b) => a < b,
      const: (a, b) => a === b,
      multipleOf: (a, b) => a % b === 0n,
    };
    fc.assert(
      fc.property(fc.constantFrom(...Object.keys(holds)), near, near, (keyword, value, limit) => {
        const checker = createChecker(schemaOf(holding(`{"${keyword}":${limit}}`)));
        const isValid = checker.check(jsonOrText(`{"v":${value}}`)).length === 0;
        expect(isValid).toBe(holds[keyword](value, limit));
      }),
    );
  });

  test('takes 1.0 for an integer, an enum and a tag, as JSON Schema does', () => {
    const branch = (tag) =>
      `{"properties":{"tag":{"const":${tag}},"n":{${INT64}}},"required":["tag"]}`;
    const checker = createChecker(
      schemaOf(`{"type":"object","oneOf":[${branch(1)},${branch(2)}]}`),
    );
    expect(checker.check(jsonOrText('{"tag":2.0,"n":1e2}'))).toEqual([]);
  });

  test('gives no yes for a bare number whose lost digits would decide', () => {
    const codesBy = (schema: string) =>
      createChecker(schemaOf(schema))
        .check(jsonOrText(B))
        .map(({ code }) => code);
    expect(codesBy(`{"const":${A}}`)).toEqual(['unsafe-integer']);
    expect(codesBy(`{${INT64}}`)).toEqual([]);
  });
});

test('a proof does not take two integers for one', () => {
  const verdictOn = (sent: string, read: string) =>
    proveParties(schemaOf(holding(sent)), schemaOf(holding(read))).verdict;
  expect(verdictOn(`{"const":${A}}`, `{"const":${B}}`)).toBe('unknown');
  expect(verdictOn(`{"const":${A}}`, `{"enum":[1,${A}]}`)).toBe('compatible');
  expect(verdictOn(`{${INT64},"multipleOf":2}`, `{${INT64}}`)).toBe('compatible');
});

test('what was read is written with the same numerals', () => {
  const numeral = fc.constantFrom(A, B, '1.0', '-1e3', '1', '0.5');
  const text = fc
    .constantFrom('', 'a', '"', '\\', ':1.0,', '__proto__')
    .map((each) => JSON.stringify(each));
  const { list } = fc.letrec<Record<string, string>>((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, numeral, text, tie('list'), tie('object')),
    list: fc.array(tie('value'), { maxLength: 3 }).map((items) => `[${items.join()}]`),
    object: fc
      .uniqueArray(fc.tuple(text, tie('value')), { selector: ([key]) => key, maxLength: 3 })
      .map((members) => `{${members.map((member) => member.join(':')).join()}}`),
  }));
  fc.assert(fc.property(list, (json) => stringifyAsRead(jsonOrText(json)) === json));
  expect(stringifyAsRead(jsonOrText('{"a":[1.0],"a":[1],"b":1.0,"b":1}'))).toBe('{"a":[1],"b":1}');
});

test('a card number of 19 digits is masked, and its neighbours keep their digits', () => {
  const body = jsonOrText(`{"paid":6205500000000000004,"ada@example.com":${B}}`);
  const text = stringifyAsRead(createRedactor()(body).body);
  expect(text).not.toMatch(/620550000|ada@/);
  expect(text).toContain(B);
});

const line = (type: string, body: string, more = '') =>
  `{"from":"shop","to":"billing","type":"${type}",${more}"body":${body}}\n`;

test.for([
  ['scanned', ''],
  ['parsed', '\ufeff'],
])('replay judges %s lines in the same way', async ([, start]) => {
  const files = CASES.map(([field, rule], at) => [
    `schemas/billing/accepts/t${at}.schema.json`,
    holding(field, rule),
  ]);
  const traffic = CASES.flatMap(([, , good, bad], at) =>
    [good, bad, good, good].map((value) => start + line(`t${at}`, `{"v":${value}}`)),
  );
  const cwd = folderWith({ ...Object.fromEntries(files), 'a.jsonl': traffic.join('') });
  const { json } = await agentPact(['replay', 'a.jsonl', '--json'], { cwd });
  const found = json.groups.map(({ type, code, count, first }) => [
    type,
    [code, count, first.line % 4],
  ]);
  expect(Object.fromEntries(found)).toEqual(
    Object.fromEntries(CASES.map(([, , , , code], at) => [`t${at}`, [code, 1, 2]])),
  );
});

test('a recording keeps the digits, and rules about calls and conversations read them', async () => {
  const { url } = await serve((request, response) => {
    response.setHeader('content-type', 'application/json');
    request
      .resume()
      .on('end', () => response.end(`{"id":${B},"price":1.0,"password":"hunter2hunter2"}`));
  });
  const proxy = await startProxy(url, '--from shop --to billing --type quote'.split(' '), {
    'schemas/billing/sends/quote.result.schema.json': holding(
      '{}',
      'self.id == request.id',
    ).replace('"v"', '"id"'),
    'agent-pact.yaml': 'conversations: [{ each: quote, atMost: 1, by: /id }]',
  });
  const headers = { 'content-type': 'application/json' };
  for (const id of [A, B])
    await fetch(proxy.url, { method: 'POST', headers, body: `{"id":${id}}` });
  await proxy.stop();
  const recording = readFileSync(recordingFiles(proxy.dir)[0], 'utf8');
  expect(recording).toContain(`{"id":${A}}`);
  expect(recording).toContain(`{"id":${B},"price":1.0,`);
  const { json } = await agentPact(['replay', 'traffic', '--json'], { cwd: proxy.cwd });
  expect(json.groups).toMatchObject([{ code: 'broken-rule', count: 1 }]);
});

test('a pact, verify and the samples that a broker keeps have the digits too', async () => {
  const broker = await startTestBroker();
  const cwd = folderWith({
    'a.json': holding(`{"const":${A}}`),
    'b.json': holding(`{"const":${B}}`),
    'sent.json': `{"v":${A}}`,
  });
  async function sh(words: string, status: number, ...more: string[]) {
    const env = { PACT_BROKER_BASE_URL: broker.url };
    const result = await agentPact([...words.split(' '), ...more], { cwd, env });
    expect(result.status, `${words}\n${result.stdout}${result.stderr}`).toBe(status);
    return result.stdout;
  }
  await sh('check sent.json --schema a.json', 0);
  expect(await sh('check sent.json --schema b.json', 1)).toMatch(`Send ${B}. Got ${A}.`);
  const expects = 'expect --receiver billing --sender shop --type order --schema';
  await sh(`${expects} a.json`, 0);
  await sh('publish pacts --consumer-app-version r1 --branch main', 0);
  const verify = 'verify --sender shop --provider-version s1';
  await sh(`${verify} --publish --command`, 0, 'cat sent.json');
  await sh('can-i-deploy -a billing -e r1 -a shop -e s1', 0);
  await sh(`${expects} b.json`, 0);
  await sh('publish pacts --consumer-app-version r2 --branch main', 0);
  await sh('can-i-deploy -a billing -e r2 -a shop -e s1', 1);
  const kept = await fetch(
    `${broker.url}/agent-pact/receivers/billing/kept-samples?sender=shop&senderVersion=s1`,
  );
  expect(await kept.text()).toContain(`{"v":${A}}`);
  await sh(`${verify} --command`, 1, 'cat sent.json');
});

test('a callee is asked with the digits of the example, which may be YAML', async () => {
  const cwd = folderWith({
    'request.yaml': `{ type: object, properties: { id: { enum: [${A}] }, note: { type: string } } }`,
    'reply.json': holding('{}', 'self.v == request.id'),
    'example.yaml': `id: ${A}`,
    'callee.sh': `sed 's/.*"id":\\([0-9]*\\).*/{"v":\\1}/' | tee answered.json`,
  });
  const written = await agentPact(
    'expect --receiver shop --sender billing --type quote --schema reply.json --request-schema request.yaml --request-example example.yaml'.split(
      ' ',
    ),
    { cwd },
  );
  expect(written.stderr).toBe('');
  const verify = (command: string) =>
    agentPact(['verify', '--sender', 'billing', '--command', command], { cwd });
  expect((await verify('sh callee.sh')).status).toBe(0);
  expect(readFileSync(`${cwd}/answered.json`, 'utf8').trim()).toBe(`{"v":${A}}`);
  expect((await verify(`echo '{"v":${B}}'`)).status).toBe(1);
});

test("another tool's pact asks for the very id of its example", async () => {
  const message = `{"description":"order","contents":{"v":${A},"w":${A}},"matchingRules":{"body":{"$.w":{"matchers":[{"match":"type"}]}}}}`;
  const cwd = folderWith({
    'pacts/a.json': `{"consumer":{"name":"billing"},"provider":{"name":"shop"},"messages":[${message}],"metadata":{"pactSpecification":{"version":"3.0.0"}}}`,
  });
  const statusFor = async (id: string) =>
    (
      await agentPact(['verify', '--sender', 'shop', '--command', `echo '{"v":${id},"w":1}'`], {
        cwd,
      })
    ).status;
  expect([await statusFor(A), await statusFor(B)]).toEqual([0, 1]);
});
