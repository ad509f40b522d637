import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { contract } from '../../../src/contracts/contract.ts';
import { formatVerifyReport, verifySender } from '../../../src/entries/testing.ts';
import { agentPact, ROOT } from '../../support/cli.ts';
import { serve } from '../../support/http-server.ts';
import { shopProject } from '../../support/pacts.ts';
import { calling, expecting, waiverOf } from '../../support/senders.ts';

const Sums = z.object({ total: z.number(), parts: z.array(z.number()) });
const AddsUp = Sums.refine(({ total, parts }) => total === parts.reduce((a, b) => a + b, 0));
const invoice = contract('invoice', AddsUp);
const [right, wrong] = [3, 4].map((total) => ({ total, parts: [1, 2] }));

async function verify(interaction: unknown, options: object) {
  const report = await verifySender('shop', { ...shopProject([interaction]).folders, ...options });
  const [{ outcome, findings }] = report.interactions;
  return [
    outcome,
    ...findings.filter(({ severity }) => severity === 'error').map(({ code }) => code),
  ];
}

describe("a receiver's refinement", () => {
  const sending = (body: unknown, options = {}, entry = {}) =>
    verify(expecting(invoice), {
      sends: { invoice: { produce: () => body, ...entry } },
      ...options,
    });

  test('leaves passing samples undecided', async () => {
    expect(await sending(wrong)).toEqual(['undecided', 'unproved-place']);
  });

  test("is not stood in for by the sender's own contract", async () => {
    expect(await sending(right, {}, { contract: invoice })).toEqual([
      'undecided',
      'unproved-place',
    ]);
  });

  test('judges the samples when its contract is at hand', async () => {
    expect(await sending(right, { contracts: [invoice] })).toEqual(['holds']);
    expect(await sending(wrong, { contracts: [invoice] })).toEqual(['broken', 'refinement']);
  });

  test('is not judged by a contract with another schema, which the report says', async () => {
    const other = contract(
      'invoice',
      Sums.extend({ note: z.string() }).refine(() => true),
    );
    const { folders } = shopProject([expecting(invoice)]);
    const report = await verifySender('shop', {
      ...folders,
      sends: { invoice: () => wrong },
      contracts: [other],
    });
    expect([report.outcome, formatVerifyReport(report)]).toEqual([
      'undecided',
      expect.stringContaining('has another schema'),
    ]);
  });

  test('may be waived, until the waiver expires', async () => {
    const waived = (expires: string) =>
      sending(wrong, { waivers: [waiverOf('invoice', 'unproved-place', '', { expires })] });
    expect([await waived('2999-01-01'), await waived('2001-01-01')]).toEqual([
      ['holds'],
      ['undecided', 'unproved-place'],
    ]);
  });

  test('is judged by the command, from a module', async () => {
    const [library, zod] = ['dist/index.js', 'node_modules/zod/index.js'].map(
      (file) => pathToFileURL(join(ROOT, file)).href,
    );
    const { cwd } = shopProject([expecting(invoice)], {
      'contracts.mjs': `import { contract } from '${library}'; import { z } from '${zod}';
        export const invoice = contract('invoice', z.object({ total: z.number(), parts: z.array(z.number()) })
          .refine(({ total }) => total === 3));`,
    });
    const status = async (body: unknown, ...more: string[]) =>
      (
        await agentPact(
          ['verify', '--sender', 'shop', '--command', `echo '${JSON.stringify(body)}'`, ...more],
          { cwd },
        )
      ).status;
    const given = ['--contracts', 'contracts.mjs'];
    expect([
      await status(wrong),
      await status(wrong, ...given),
      await status(right, ...given),
    ]).toEqual([3, 1, 0]);
  });
});

describe('in a call', () => {
  const plain = contract('quote', { request: Sums, response: Sums });

  test("the caller's validator judges the reply", async () => {
    const quote = contract('quote', { request: Sums, response: AddsUp });
    const replying = (contracts) =>
      verify(calling(quote, right), { sends: { quote: () => wrong }, contracts });
    expect([await replying([]), await replying([quote])]).toEqual([
      ['undecided', 'unproved-place'],
      ['broken', 'refinement'],
    ]);
  });

  test("the callee's validator judges every request, and without it they are undecided", async () => {
    const callee = contract('quote', { request: AddsUp, response: Sums });
    const { folders } = shopProject([calling(plain, right, wrong)]);
    const outcome = async (options) =>
      (await verifySender('shop', { ...folders, ...options })).outcome;
    expect(await outcome({ sends: { quote: { contract: callee, produce: () => right } } })).toBe(
      'broken',
    );
    // The schema that this wrote is all that a command has.
    const command = `echo '${JSON.stringify(right)}'`;
    expect([await outcome({ command }), await outcome({ command, contracts: [callee] })]).toEqual([
      'undecided',
      'broken',
    ]);
  });

  test('each request is sent, one after another', async () => {
    const log: string[] = [];
    async function produce({ request }) {
      log.push(`begin ${request.total}`);
      await new Promise((resolve) => setTimeout(resolve, 5));
      log.push(`end ${request.total}`);
      return request.total === 3 ? right : {};
    }
    expect((await verify(calling(plain, right, wrong), { sends: { quote: produce } }))[0]).toBe(
      'broken',
    );
    expect(log).toEqual(['begin 3', 'end 3', 'begin 4', 'end 4']);
  });

  test('a request that the budget leaves unsent is undecided', async () => {
    const options = { sends: { quote: () => right }, maxCalls: 1 };
    expect(await verify(calling(plain, right, wrong), options)).toEqual([
      'undecided',
      'budget-spent',
    ]);
  });

  test.each(['pact', 'a2a', 'http'])(
    'each request reaches a server that speaks %s',
    async (kind) => {
      const totals: string[] = [];
      const url = await serve((request, response) => {
        request.on('data', (chunk) => totals.push(/"total":(\d)/.exec(String(chunk))![1]!));
        request.on('end', () => response.end('{"jsonrpc":"2.0","id":1,"result":{}}'));
      });
      const call = calling(plain, right, wrong);
      const http = {
        type: 'Synchronous/HTTP',
        request: { method: 'POST', path: '/quote' },
        response: { status: 200 },
      };
      await verify(kind === 'http' ? { ...call, ...http } : call, {
        url,
        protocol: kind === 'a2a' ? kind : 'pact',
      });
      expect(totals).toEqual(['3', '4']);
    },
  );
});

test('a waived break of a proof does not hide another at the same place', async () => {
  const receiver = contract('pay', z.object({ cur: z.enum(['EUR', 'USD']) }));
  const sender = contract('pay', z.object({ cur: z.enum(['EUR', 'eur', 'GBP']) }));
  const [outcome] = await verify(expecting(receiver), {
    sends: { pay: { contract: sender, produce: () => ({ cur: 'EUR' }) } },
    waivers: [waiverOf('pay', 'enum-near-miss', '/cur')],
  });
  expect(outcome).toBe('broken');
});
