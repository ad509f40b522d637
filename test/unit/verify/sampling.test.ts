import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { formatVerifyReport, verifySender } from '../../../src/entries/testing.ts';
import { callOf, messageOf, objectWith, pactOf, shopProject } from '../../support/pacts.ts';

const Order = objectWith({ id: { type: 'string' } });
const order = messageOf('order', Order);
const given = (name: string) => ({ providerStates: [{ name, params: { id: name } }] });
const good = () => ({ id: 'a' });

async function verifyOrder(send, options = {}, interactions = [order], files = {}) {
  const { folders } = shopProject(interactions, files);
  const report = await verifySender('shop', { ...folders, sends: { order: send }, ...options });
  return { report, first: report.interactions[0] };
}

test('one failing sample in fifty fails, with the rate and its bound', async () => {
  const produce = ({ sample }) => (sample === 17 ? {} : good());
  const { report, first } = await verifyOrder({ produce, samples: 50 });
  expect(report).toMatchObject({ ok: false, outcome: 'broken' });
  expect(first).toMatchObject({
    receiver: 'billing',
    type: 'order',
    samples: 50,
    failed: 1,
    proof: null,
  });
  expect(first.findings).toMatchObject([{ code: 'missing-field', path: '/id', count: 1 }]);
  expect(formatVerifyReport(report)).toContain('pass rate 98%, at least 90.8% with 95% confidence');
});

test('a tolerated rate sets the number of samples, and catches a field dropped one time in ten', async () => {
  const produce = ({ sample }) => (sample % 10 === 9 ? {} : good());
  const { first } = await verifyOrder({ produce, maxFailureRate: 0.05 });
  expect(first).toMatchObject({ ok: false, samples: 142, failed: 14 });
});

test('failures are tolerated only while the bound stays within the rate', async () => {
  const produce = ({ sample }) => (sample === 0 ? {} : good());
  const enough = await verifyOrder({ produce, maxFailureRate: 0.05, samples: 200 });
  expect(enough.first).toMatchObject({ ok: true, failed: 1, findings: [{ severity: 'warning' }] });
  const few = await verifyOrder({ produce, maxFailureRate: 0.05, samples: 60 });
  expect(few.first).toMatchObject({ outcome: 'undecided', samples: 60, failed: 1 });
  const tooFew = await verifyOrder({ produce: good, maxFailureRate: 0.05, samples: 10 });
  expect(tooFew.first).toMatchObject({
    outcome: 'undecided',
    findings: [{ code: 'too-few-samples' }],
  });
});

test('one set of samples serves every receiver of a type and state', async () => {
  const produce = vi.fn(good);
  const files = { 'pacts/audit-shop.json': pactOf('audit', 'shop', [order]) };
  const interactions = [order, messageOf('order', Order, given('paid'))];
  const { report } = await verifyOrder({ produce, samples: 3 }, {}, interactions, files);
  expect(report.interactions.map(({ samples }) => samples)).toEqual([3, 3, 3]);
  expect(produce).toHaveBeenCalledTimes(6);
  expect(produce).toHaveBeenLastCalledWith({
    type: 'order',
    states: [{ name: 'paid', params: { id: 'paid' } }],
    sample: 2,
    signal: expect.any(AbortSignal),
  });
});

test('concurrency is bounded over all types, and used', async () => {
  let [running, most] = [0, 0];
  const produce = async () => {
    most = Math.max(most, ++running);
    await setImmediate();
    running--;
    return good();
  };
  const sends = { order: produce, refund: produce };
  await verifyOrder(undefined, { sends, samples: 20, concurrency: 3 }, [
    order,
    messageOf('refund', Order),
  ]);
  expect(most).toBe(3);
});

test('a budget is shared, never passed, and leaves the run undecided', async () => {
  const produce = vi.fn(good);
  const sends = { order: { produce, samples: 50 }, refund: { produce, samples: 2 } };
  const { report } = await verifyOrder(undefined, { sends, maxCalls: 10 }, [
    order,
    messageOf('refund', Order),
  ]);
  expect(produce).toHaveBeenCalledTimes(10);
  expect(report.outcome).toBe('undecided');
  expect(report.interactions).toMatchObject([
    { samples: 8, findings: [{ code: 'budget-spent' }] },
    { samples: 2, ok: true },
  ]);
});

async function verifySlow(seconds: number) {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const signals = [];
  const result = await verifyOrder(({ signal }) => {
    signals.push(signal);
    const answer = new Promise((resolve) => setTimeout(resolve, seconds * 1000, good()));
    void setImmediate().then(() => vi.advanceTimersByTimeAsync(seconds * 1000));
    return answer;
  });
  return { ...result, signal: signals[0] };
}

test('a sender that takes 33 seconds passes', async () => {
  expect((await verifySlow(33)).first).toMatchObject({ ok: true, samples: 1 });
});

test('a timeout says so, aborts the signal, and is no sample', async () => {
  const { first, signal } = await verifySlow(121);
  expect(first).toMatchObject({ outcome: 'undecided', samples: 0, failed: 0, timedOut: 1 });
  expect(first.findings).toMatchObject([
    { code: 'sender-timeout', message: expect.stringContaining('120 s') },
  ]);
  expect(signal.aborted).toBe(true);
});

test('a sender that has stopped answering is not asked for every sample', async () => {
  const produce = () => new Promise(() => {});
  const { first } = await verifyOrder({ produce, samples: 100, timeout: '1ms', concurrency: 1 });
  expect(first.timedOut).toBe(3);
});

test('states are set up around their samples, and afresh for each call', async () => {
  const log = [];
  const handler = {
    setup: ({ id }) => log.push(`+${id}`),
    teardown: ({ id }) => log.push(`-${id}`),
  };
  const call = callOf('order', { request: true, response: Order, example: {} }, given('b'));
  await verifyOrder(
    { produce: () => (log.push('sample'), good()), samples: 2 },
    { stateHandlers: { a: handler, b: handler } },
    [messageOf('order', Order, given('a')), call],
  );
  expect(log.join(' ')).toBe('+a sample sample -a +b sample -b +b sample -b');
});

test('a teardown that fails does not keep the other states from being torn down', async () => {
  const tornDown: string[] = [];
  const stateHandlers = {
    outer: { teardown: () => tornDown.push('outer') },
    inner: { teardown: () => Promise.reject(new Error('still in use')) },
  };
  const { first } = await verifyOrder(good, { stateHandlers }, [
    messageOf('order', Order, { providerStates: [{ name: 'outer' }, { name: 'inner' }] }),
  ]);
  expect(tornDown).toEqual(['outer']);
  expect(first.outcome).toBe('undecided');
  expect(first.findings[0].message).toContain('still in use');
});

test.each([
  ['failed', 'the lookup of db failed'],
  ['no order: the disk is full', 'the disk is full'],
])("a sender's error %j tells its cause once", async (message, cause) => {
  const error = new Error(message, { cause: new Error(cause) });
  const produce = ({ sample }) => (sample === 0 ? good() : Promise.reject(error));
  const { first } = await verifyOrder({ produce, samples: 2 });
  expect(first.findings[0].message.split(cause)).toHaveLength(2);
});

test("a sender's error names a cause that has no message", async () => {
  const error = new Error('failed', { cause: new AggregateError([]) });
  const produce = ({ sample }) => (sample === 0 ? good() : Promise.reject(error));
  const { first } = await verifyOrder({ produce, samples: 2 });
  expect(first.findings[0].message).toContain('Caused by AggregateError');
});

test('a state that cannot be set up is no sample and no pass', async () => {
  const stateHandlers = { paid: () => Promise.reject(new Error('no database')) };
  const { first } = await verifyOrder(good, { stateHandlers }, [
    messageOf('order', Order, given('paid')),
  ]);
  expect(first).toMatchObject({ outcome: 'undecided', samples: 0 });
  expect(first.findings[0].message).toContain('no database');
});

test.each([
  [{ samples: 0 }, 'samples is 0'],
  [{ declaredOnly: 'false' }, 'declaredOnly must be true or false'],
  [{ sample: 50 }, 'Did you mean samples?'],
  [{ sends: { order: { produce: good, sample: 50 } } }, 'Did you mean samples?'],
  [{ samples: 2e6 }, 'limit'],
  [{ maxFailureRate: 5 }, 'between 0 and 1'],
  [{ timeout: 'soon' }, 'such as 90s'],
  [{ concurrency: 0 }, 'concurrency is 0'],
  [{ sends: { order: {} } }, 'sends["order"] must be'],
  [{ protocol: 'MCP' }, 'pact, mcp, a2a'],
  [{ stateHandlers: { paid: { setUp() {} } } }, 'Did you mean setup?'],
  [{ broker: { publish: true } }, 'from a broker'],
])('refuses %o', async (options, reason) => {
  await expect(verifyOrder(good, options)).rejects.toThrow(reason);
});
