import { inspect } from 'node:util';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';
import { contract } from '../../../src/contracts/contract.ts';
import { ContractViolation, createAgent } from '../../../src/entries/index.ts';

const Order = z.object({ amount: z.number(), dryRun: z.boolean().default(false) });
const order = contract('order', Order);
const quote = contract('quote', { request: Order, response: z.object({ total: z.number() }) });

function agentWith(options = {}) {
  const [lines, violations] = [[], []];
  const recorder = { record: (line) => lines.push(line) };
  const agent = createAgent('shop', {
    recorder,
    onViolation: (each) => violations.push(each),
    ...options,
  });
  return { agent, lines, violations };
}

test('a handler gets the parsed message and any further arguments, and the wire body is recorded', () => {
  const { agent, lines } = agentWith();
  const handle = agent.receives(order, { from: 'bot' }, (message, extra) => [message, extra]);
  expect(handle({ amount: 1, other: 2 }, 'ack')).toEqual([{ amount: 1, dryRun: false }, 'ack']);
  expect(lines).toEqual([
    { from: 'bot', to: 'shop', type: 'order', side: 'receiver', body: { amount: 1, other: 2 } },
  ]);
});

test('a sender transmits and records the parsed value, and stops a look-alike that parsing would strip', () => {
  const { agent, lines } = agentWith({ senderVersion: 'abc' });
  const transmit = vi.fn();
  const send = agent.sends(order, { to: 'bank' }, transmit);
  send({ amount: 1, other: 2 });
  expect(() => send({ amount: 1, dry_run: true })).toThrow(
    'shop → bank  order\n  /dry_run  is not a field that bank reads. Rename it to dryRun.',
  );
  expect(transmit.mock.calls).toEqual([[{ amount: 1, dryRun: false }]]);
  expect(lines).toMatchObject([
    { side: 'sender', senderVersion: 'abc', body: { amount: 1, dryRun: false } },
  ]);
});

test.each([
  ['throw', 0],
  ['drop', 0],
  ['report', 1],
])('in mode %s a violation is reported once and recorded', (mode, handled) => {
  const { agent, lines, violations } = agentWith({ mode });
  const handler = vi.fn();
  const receive = () => agent.receives(order, { from: 'bot' }, handler)({ amount: '1250.00' });
  if (mode === 'throw') expect(receive).toThrow(ContractViolation);
  else receive();
  expect(handler.mock.calls).toEqual(
    Array.from({ length: handled }, () => [{ amount: '1250.00' }]),
  );
  expect(lines).toHaveLength(1);
  expect(violations).toMatchObject([
    {
      from: 'bot',
      to: 'shop',
      type: 'order',
      side: 'receiver',
      findings: [{ code: 'number-as-string' }],
    },
  ]);
  expect(violations[0].body).toEqual({ amount: '1250.00' });
  expect(JSON.stringify(violations[0]) + inspect(violations[0], { depth: 9 })).not.toContain(
    '1250.00',
  );
});

test('what a refinement threw is not shown to a logger', () => {
  const { agent, violations } = agentWith({ mode: 'drop' });
  agent.receives(
    contract(
      't',
      z.string().transform((text) => JSON.parse(text)),
    ),
    { from: 'bot' },
    () => {},
  )('hunter2');
  expect(violations[0].thrown).toBeInstanceOf(SyntaxError);
  expect(inspect(violations[0])).not.toContain('hunter2');
});

test('an async handler rejects instead of throwing', async () => {
  const handle = createAgent('shop').receives(order, { from: 'bot' }, async () => {});
  await expect(handle({})).rejects.toBeInstanceOf(ContractViolation);
});

test('a call is checked in both directions at both ends, under one call id', async () => {
  const { agent, lines } = agentWith();
  const serve = agent.receives(quote, { from: 'bot' }, async ({ amount }) => ({
    total: amount || 'none',
    cost: 1,
  }));
  expect(await serve({ amount: 2 })).toEqual({ total: 2 });
  expect(lines).toMatchObject([
    { from: 'bot', type: 'quote', side: 'receiver' },
    { from: 'shop', to: 'bot', type: 'quote.result', side: 'sender', callId: lines[0].callId },
  ]);
  await expect(serve({ amount: 0 })).rejects.toMatchObject({
    type: 'quote.result',
    side: 'sender',
  });

  const ask = agent.sends(quote, { to: 'bank' }, ({ amount }) => ({ total: amount || '0' }));
  expect(ask({ amount: 3 })).toEqual({ total: 3 });
  expect(() => ask({ amount: 0 })).toThrow('bank → shop  quote.result');
});

test('a guard waits for an asynchronous refinement', async () => {
  const slow = contract(
    't',
    z.number().refine(async (n) => n > 0),
  );
  const handle = createAgent('shop', { mode: 'drop', onViolation() {} }).receives(
    slow,
    { from: 'bot' },
    (n) => n * 2,
  );
  expect(await Promise.all([2, 0].map(async (n) => handle(n)))).toEqual([4, undefined]);
});

test('a waiver lets its finding through until it expires', () => {
  const waiver = {
    from: 'bot',
    to: 'shop',
    type: 'order',
    code: 'lookalike-field',
    path: '/dry_run',
    reason: 'Known.',
  };
  const receive = (expires) =>
    createAgent('shop', { waivers: [{ ...waiver, expires }] }).receives(
      order,
      { from: 'bot' },
      (message) => message,
    )({ amount: 1, dry_run: 1 });
  expect(receive('9999-01-01')).toEqual({ amount: 1, dryRun: false });
  expect(() => receive('2020-01-01')).toThrow('expired');
});

test('a failing listener changes nothing, and with no listener a violation is warned of once', async () => {
  const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  const onViolation = () => {
    throw new Error('down');
  };
  expect(() =>
    createAgent('shop', { onViolation }).receives(order, { from: 'bot' }, () => {})({}),
  ).toThrow(ContractViolation);
  const drop = createAgent('shop', { mode: 'drop' }).receives(order, { from: 'bot' }, () => {});
  drop({});
  drop({});
  await vi.waitFor(() => expect(warn).toHaveBeenCalledTimes(2));
  warn.mockRestore();
});

test('a mistake in setting up a guard is refused before any message', () => {
  const agent = createAgent('shop');
  expect(() => agent.sends(order, { to: 'bank', version: 'v1' }, () => {})).toThrow(
    'has no versions',
  );
  expect(() => agent.sends(order, { from: 'bank' }, () => {})).toThrow('option to');
  expect(() => agent.sends(Order, { to: 'bank' }, () => {})).toThrow('needs a contract');
  expect(() => agent.sends(order, { to: 'bank', mode: 'warn' }, () => {})).toThrow(
    'throw, drop, report',
  );
});

test('a sender with a JSON Schema is judged by what JSON makes of its message', () => {
  const schema = {
    properties: { id: {}, at: { type: 'string' }, note: { type: 'string' } },
    required: ['id'],
    additionalProperties: false,
  };
  const send = createAgent('shop').sends(contract('event', schema), { to: 'log' }, (sent) => sent);
  expect(send({ id: 1, at: new Date(0), note: undefined, other: undefined })).toStrictEqual({
    id: 1,
    at: '1970-01-01T00:00:00.000Z',
  });
  expect(() => send({ id: undefined })).toThrow('/id');
});

test('a misspelt option is refused', () => {
  expect(() => createAgent('shop', { onViolaton() {} })).toThrow('Did you mean onViolation?');
  expect(() => createAgent('shop').sends(order, { to: 'a', verison: 'v1' }, String)).toThrow(
    'Did you mean version?',
  );
});

test.each([undefined, 'never', '01.02.2020'])(
  'a waiver that expires on %s is refused',
  (expires) => {
    const waiver = { from: 'a', to: 'shop', type: 't', code: 'c', path: '', reason: 'r', expires };
    expect(() => createAgent('shop', { waivers: [waiver] })).toThrow('YYYY-MM-DD');
  },
);

test("a recorder's options are no recorder", () => {
  expect(() => createAgent('shop', { recorder: { dir: 'traffic' } })).toThrow('createRecorder()');
});
