import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { contract } from '../../src/contracts/contract.ts';
import { mockCalls } from '../../src/entries/msw.ts';
import { receiver } from '../../src/entries/testing.ts';
import { parsePact } from '../../src/contracts/pact/parse-pact.ts';
import { demandsOf, settle } from '../../src/contracts/pact/schema-walk.ts';
import { toV4 } from '../../src/contracts/pact/write/to-v4.ts';
import { createChecker } from '../../src/schema/checker.ts';
import { ROOT, run } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { Dice } from '../support/random-schema.ts';
import { allVariants } from '../support/variants.ts';

// In a process of its own, because the verifier's core prints straight to standard output.
const VERIFIER = `
const { Verifier } = require('@pact-foundation/pact');
const [providerBaseUrl, file] = process.argv.slice(1);
const port = Number(new URL(providerBaseUrl).port);
new Verifier({ providerBaseUrl, pactUrls: [file], provider: 'shop', logLevel: 'error', transports: [{ protocol: 'message', port, scheme: 'http', path: '/' }] })
  .verifyProvider()
  .then(() => process.exit(0), () => process.exit(1));`;

/** The descriptions that stock Pact fails, when the provider answers each with `answer`. */
async function stockFailures(file, answer) {
  const server = createServer(async (request, response) => {
    const asked = await json(request);
    const metadata = { contentType: 'application/json', topic: 'invoices' };
    response.setHeader('content-type', 'application/json');
    response.setHeader('pact-message-metadata', btoa(JSON.stringify(metadata)));
    response.end(JSON.stringify(answer(asked.description ?? request.url, asked)));
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const { status, stdout } = await run(process.execPath, ['-e', VERIFIER, url, file], {
    cwd: ROOT,
  });
  const failed = [...stdout.matchAll(/^\d+\) Verifying a pact between .*? - (.*)$/gm)].map((m) =>
    m[1].trim(),
  );
  expect(status, stdout).toBe(failed.length > 0 ? 1 : 0);
  return [...new Set(failed)].toSorted((a, b) => a.localeCompare(b));
}

function pactFile(interactions) {
  const file = join(folderWith(), 'pact.json');
  const metadata = { pactSpecification: { version: '4.0' } };
  writeFileSync(
    file,
    JSON.stringify({
      consumer: { name: 'billing' },
      provider: { name: 'shop' },
      interactions,
      metadata,
    }),
  );
  return file;
}

const Invoice = z.object({
  id: z.uuid(),
  email: z.email(),
  code: z.string().regex(/[A-Z]{2}\d/),
  amount: z.number().positive(),
  currency: z.enum(['EUR', 'EUR+', 'USD']),
  note: z.string().optional(),
  due: z.iso.date().nullable(),
  payer: z.object({ name: z.string() }).nullable(),
  'line items': z
    .array(z.object({ kind: z.literal('item'), quantity: z.int(), gift: z.boolean() }))
    .min(1),
  events: z.array(
    z.union([z.object({ paid: z.number() }), z.object({ sent: z.string() }), z.string()]),
  ),
});
const invoice = {
  id: '6f1c2b9e-4a5d-4c3b-8a7e-2f9d0c1b3a4e',
  email: 'a@example.com',
  code: 'x-AB1-y',
  amount: 12.5,
  currency: 'EUR',
  note: 'thanks',
  due: '2027-01-31',
  payer: { name: 'A' },
  'line items': [{ kind: 'item', quantity: 1, gift: false }],
  events: [{ paid: 1 }, 'opened'],
};

test('stock Pact verifies our messages, calls and HTTP interactions, and catches their breaks', async () => {
  const pacts = folderWith();
  const billing = receiver('billing', { pacts });
  const given = { from: 'shop', examples: [invoice], metadata: { topic: 'invoices' } };
  await billing.expects(contract('invoice', Invoice), given, () => {});
  await billing.expects(contract('text', z.string()), { from: 'shop', examples: [''] }, () => {});
  const sides = { request: z.object({ id: z.int() }), response: Invoice };
  const examples = [{ response: invoice }];
  await billing.calls(contract('lookup', sides), { to: 'shop', examples }, (call) =>
    call({ id: 7 }),
  );
  const url = 'https://pricing.example/invoices';
  await mockCalls(billing)
    .http(contract('fetch', sides), { to: 'shop', url, examples })
    .run(() => fetch(url, { method: 'POST', body: '{"id":7}' }), { variants: false });

  const file = join(pacts, 'billing-shop.json');
  const sending = (body) => (description) => (description === 'text' ? 'any text' : body);
  const { note: _, ...other } = { ...invoice, currency: 'EUR+', due: null, payer: null, amount: 3 };
  expect(await stockFailures(file, sending(other))).toEqual([]);
  expect(await stockFailures(file, sending({ ...invoice, amount: '12.50' }))).toEqual([
    'fetch',
    'invoice',
    'lookup',
  ]);
});

test("stock rules never reject a valid message of the example's branch", async () => {
  const cases = [];
  function addCases(schema, example, values) {
    const message = { expected: { schema }, examples: [example], metadata: {} };
    const branchOf = (value) => settle(demandsOf(message.expected), value);
    for (const value of values.filter((each) => branchOf(each) === branchOf(example))) {
      const source = toV4({
        kind: 'message',
        provider: 'shop',
        type: `${cases.length}`,
        states: [],
        message,
      });
      if (source.contents) cases.push({ schema, example, value, source });
    }
  }
  const { message } = contract('invoice', Invoice);
  const bodies = (await allVariants(message, [invoice])).map(({ body }) => body);
  addCases(message.accepted().schema, invoice, bodies);

  const wanted = Number(process.env.STOCK_CASES ?? 250);
  for (let seed = 1; cases.length < wanted; seed++) {
    const dice = new Dice(seed);
    const inner = dice.schema();
    if (JSON.stringify(inner).includes('$ref')) continue;
    const demands = demandsOf({ schema: inner });
    const valid = Array.from({ length: 40 }, () => dice.value()).filter((value) =>
      demands.accepts(value),
    );
    if (valid.length < 3) continue;
    // Under a list, every valid item must pass, whichever branch it takes.
    const list = {
      type: 'object',
      properties: { all: { type: 'array', items: inner } },
      required: ['all'],
    };
    addCases(list, { all: valid.slice(0, 2) }, [{ all: valid.toReversed() }]);
    addCases(
      inner,
      valid[0],
      valid.slice(1, 3).filter((value) => value !== null && value !== ''),
    );
  }
  const failed = await stockFailures(
    pactFile(cases.map(({ source }) => source)),
    (index) => cases[index].value,
  );
  expect(failed.map((index) => JSON.stringify(cases[index]))).toEqual([]);
});

const rule = (...matchers) => ({ matchers });
const LIFTED = [
  ['333', { '$.v': rule({ match: 'regex', regex: '\\d+' }) }, ['7', 'a7', 7, -7, 7.5, null]],
  [4, { '$.v': rule({ match: 'regex', regex: '[0-9]' }) }, [9, 10, '9']],
  ['a', { '$.v': rule({ match: 'regex', regex: '.+' }) }, ['', 'b', 1.5, {}]],
  [1, { '$.v': rule({ match: 'integer' }) }, [2, 2.5, '2']],
  [1.5, { '$.v': rule({ match: 'decimal' }) }, [2, 2.5]],
  [true, { '$.v': rule({ match: 'boolean' }) }, [false, 'true', 1]],
  ['a', { '$.v': rule({ match: 'notEmpty' }) }, ['', 0, null]],
  ['a cat', { '$.v': rule({ match: 'include', value: 'cat' }) }, ['cats', 'dog']],
  ['a', { '$.v': { ...rule({ match: 'type' }, { match: 'null' }), combine: 'OR' } }, [null, 1]],
  [
    '2027-01-31',
    { '$.v': rule({ match: 'date', format: 'yyyy-MM-dd' }) },
    ['2026-12-01', '2026-13-01'],
  ],
  [
    [1, 'a'],
    { '$.v': rule({ match: 'type', min: 1, max: 3 }) },
    [[], [2], [2, 'b', 3], [2, 3], [1, 'a', 1, 1]],
  ],
  [
    { a: 1 },
    { '$.v': rule({ match: 'type', min: 2, max: 2 }) },
    [{ a: 2 }, { a: 2, b: 2 }, { a: 2, b: 2, c: 2 }],
  ],
  [[1], { '$.v[*]': rule({ match: 'type' }) }, [[2], [2, 3], []]],
  [
    { a: 1, b: 2 },
    { $: rule({ match: 'type' }), '$.v.b': rule({ match: 'equality' }) },
    [
      { a: 5, b: 2 },
      { a: 1, b: 3 },
    ],
  ],
  [{ a: 1 }, { '$.v': rule({ match: 'equality' }) }, [{ a: 1 }, { a: 1, b: 2 }]],
  [
    { a: 1 },
    { '$.v': rule({ match: 'values' }), '$.v.*': rule({ match: 'type' }) },
    [{}, { z: 2 }, { z: '2' }],
  ],
  [
    { a: 1 },
    { '$.v': rule({ match: 'eachValue', rules: [{ match: 'integer' }], value: '1' }) },
    [{ z: 2 }, { z: 2.5 }],
  ],
  [
    { a: 1 },
    {
      '$.v': rule({ match: 'eachKey', rules: [{ match: 'regex', regex: '[a-c]' }], value: 'a' }),
      '$.v.*': rule({ match: 'type' }),
    },
    [{ b: 2 }, { z: 2 }, { a: 2 }],
  ],
  [
    [{ n: 1 }],
    {
      '$.v': rule({
        match: 'arrayContains',
        variants: [{ index: 0, rules: { '$.n': rule({ match: 'type' }) } }],
      }),
    },
    [[3, { n: 2 }], [{ n: 'a' }]],
  ],
];

test('a lifted schema gives the verdict of stock Pact', async () => {
  const cases = LIFTED.flatMap(([example, body, values]) =>
    values.map((v) => ({ example, body, v })),
  );
  const interactions = cases.map(({ example, body }, index) => ({
    type: 'Asynchronous/Messages',
    description: `${index}`,
    contents: { content: { v: example }, contentType: 'application/json', encoded: false },
    matchingRules: { body },
  }));
  const failed = await stockFailures(pactFile(interactions), (index) => ({ v: cases[index].v }));
  const pact = parsePact({ consumer: { name: 'a' }, provider: { name: 'b' }, interactions });
  const disputed = cases.filter(({ v }, index) => {
    const isRefused =
      createChecker(pact.interactions[index].message.expected).check({ v }).length > 0;
    return isRefused !== failed.includes(`${index}`);
  });
  expect(disputed.map((each) => JSON.stringify(each))).toEqual([]);
  expect(failed.length).toBeGreaterThan(15);
});
