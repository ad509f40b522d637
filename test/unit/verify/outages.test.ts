import { createServer } from 'node:net';
import { describe, expect, test } from 'vitest';
import { verifySender } from '../../../src/entries/testing.ts';
import { agentPact } from '../../support/cli.ts';
import { serve } from '../../support/http-server.ts';
import { callOf, messageOf, objectWith, shopProject } from '../../support/pacts.ts';

const Order = objectWith({ id: { type: 'string' } });
const [order, refund] = [messageOf('order', Order), messageOf('refund', Order)];
const good = () => ({ id: 'a' });
const errorWith = (fields: object) => Object.assign(new Error('no model'), fields);
const throwing = (error: unknown) => () => Promise.reject(error);

const verify = (options, interactions: unknown[] = [order]) =>
  verifySender('shop', { ...shopProject(interactions).folders, retryDelay: 1, ...options });

/** A producer that throws on its first calls. */
function failingAtFirst(times: number, error: unknown) {
  const produce = () => (produce.calls++ < times ? Promise.reject(error) : good());
  produce.calls = 0;
  return produce;
}

/** What `fetch` really throws for a port of ours at which nothing listens any more. */
async function refusedConnection() {
  const server = createServer();
  await new Promise((resolve) => server.listen(0, '127.0.0.1', () => resolve(undefined)));
  const { port } = server.address() as { port: number };
  await new Promise((resolve) => server.close(resolve));
  return fetch(`http://127.0.0.1:${port}`).catch((error: unknown) => error);
}

describe('an outage', () => {
  test.each([
    ['status 429', () => errorWith({ status: 429 })],
    ['statusCode 408', () => errorWith({ statusCode: 408 })],
    ['status 529', () => errorWith({ status: 529 })],
    ['a plain object', () => ({ status: 500 })],
    ['a cause', () => new Error('a', { cause: new Error('b', { cause: { statusCode: 503 } }) })],
    ["a client's last error", () => errorWith({ lastError: errorWith({ statusCode: 429 }) })],
    ['a reset', () => errorWith({ code: 'ECONNRESET' })],
    ['a refused fetch', refusedConnection],
  ])('told by %s is retried, and is no sample', async (_, make) => {
    const produce = failingAtFirst(2, await make());
    const { interactions } = await verify({ sends: { order: produce } });
    expect([interactions, produce.calls]).toMatchObject([[{ ok: true, samples: 1 }], 3]);
  });

  test.each([
    ['status 400', errorWith({ status: 400 })],
    ['a missing file', errorWith({ code: 'ENOENT' })],
    ['words alone', new Error('429')],
  ])('is not told by %s', async (_, error) => {
    const report = await verify({ sends: { order: failingAtFirst(1, error) }, samples: 2 });
    expect(report.interactions).toMatchObject([{ outcome: 'broken', samples: 2, failed: 1 }]);
  });

  test('is not looked for for ever in an error that is its own cause', async () => {
    const error = new Error('round');
    error.cause = error;
    const report = await verify({ sends: { order: failingAtFirst(1, error) }, samples: 2 });
    expect(report.outcome).toBe('broken');
  });

  test('that lasts leaves the interaction undecided, and ends the asking', async () => {
    const produce = failingAtFirst(Infinity, errorWith({ status: 429 }));
    const report = await verify({
      sends: { order: produce },
      samples: 50,
      concurrency: 1,
      retries: 2,
    });
    expect([report.outcome, produce.calls]).toEqual(['undecided', 3]);
    expect(report.interactions).toMatchObject([{ samples: 0, findings: [{ code: 'outage' }] }]);
  });

  test('does not hide a sample that failed before it', async () => {
    const produce = ({ sample }) =>
      sample === 0 ? {} : Promise.reject(errorWith({ status: 503 }));
    expect((await verify({ sends: { order: produce }, samples: 3 })).outcome).toBe('broken');
  });

  test.each([
    [4, 'undecided', 4],
    [6, 'holds', 6],
  ])('spends a budget of %i calls', async (maxCalls, outcome, calls) => {
    const produce = failingAtFirst(2, errorWith({ status: 429 }));
    const report = await verify({ sends: { order: produce }, samples: 4, maxCalls });
    expect([report.outcome, produce.calls]).toEqual([outcome, calls]);
  });

  test('is not waited for when Retry-After asks for more than a minute', async () => {
    const headers = new Headers({ 'Retry-After': '3600' });
    const produce = failingAtFirst(1, errorWith({ status: 429, headers }));
    expect([(await verify({ sends: { order: produce } })).outcome, produce.calls]).toEqual([
      'undecided',
      1,
    ]);
  });

  test('is waited for as long as Retry-After says', async () => {
    const times: number[] = [];
    const url = await serve((_request, response) => {
      const status = times.push(performance.now()) === 1 ? 503 : 200;
      response.writeHead(status, { 'retry-after': '0.2' }).end('{"id":"a"}');
    });
    expect((await verify({ url })).ok).toBe(true);
    expect(times[1]! - times[0]!).toBeGreaterThan(190);
  });

  test.each([
    ['pact', 500, 'broken'],
    ['pact', 502, 'undecided'],
    ['a2a', 504, 'undecided'],
  ])('of a %s server that answers %i is %s', async (protocol, status, outcome) => {
    const url = await serve((_request, response) => void response.writeHead(status).end());
    const call = callOf('quote', { request: Order, response: Order, example: good() });
    expect((await verify({ url, protocol }, [call])).outcome).toBe(outcome);
  });

  test('of a command is the exit status 75', async () => {
    const { cwd } = shopProject([order], {
      'agent-pact.yaml': 'senders: { shop: { retryDelay: 1ms } }',
    });
    const command = `test -e tried || { touch tried; exit 75; }; echo '{"id":"a"}'`;
    const run = (line: string) =>
      agentPact(['verify', '--sender', 'shop', '--command', line], { cwd });
    expect([(await run(command)).status, (await run('exit 75')).status]).toEqual([0, 3]);
  });
});

describe('a sender that throws', () => {
  test('every time could not run, and its error is shown', async () => {
    const produce = failingAtFirst(Infinity, new TypeError('client is undefined'));
    await expect(verify({ sends: { order: produce } })).rejects.toThrow(
      /could not run[^]*TypeError: client is undefined[^]*outages\.test\.ts/,
    );
    expect(produce.calls).toBe(3);
  });

  test('in its only sample is broken once a further try works', async () => {
    const report = await verify({ sends: { order: failingAtFirst(2, new Error('bad JSON')) } });
    expect(report.interactions).toMatchObject([{ outcome: 'broken', samples: 3, failed: 2 }]);
  });

  test('is not tried beyond its budget', async () => {
    const produce = failingAtFirst(1, new Error('bad JSON'));
    await expect(verify({ sends: { order: produce }, maxCalls: 1 })).rejects.toThrow(
      'could not run',
    );
    expect(produce.calls).toBe(1);
  });

  test('in nine of ten samples is broken, whatever its words', async () => {
    const report = await verify({
      sends: { order: failingAtFirst(9, new Error('bad API key')) },
      samples: 10,
    });
    expect(report.interactions).toMatchObject([{ outcome: 'broken', samples: 10, failed: 9 }]);
  });

  test.each([
    ['a fault of its own', 'broken', throwing(new TypeError('x is undefined'))],
    ['a missing module', 'undecided', () => import(['no-such', 'module'].join('-'))],
    ['a missing key', 'undecided', throwing(new Error('OPENAI_API_KEY is not set'))],
    ['a refused key', 'undecided', throwing(errorWith({ status: 401 }))],
  ])('for one type of two, with %s, is %s', async (_, outcome, produce) => {
    const report = await verify({ sends: { order: good, refund: produce } }, [order, refund]);
    expect(report.interactions.map((each) => each.outcome)).toEqual(['holds', outcome]);
  });

  test.each([
    ['python3 -c "import no_such_module"', 'ModuleNotFoundError'],
    [`"${process.execPath}" no-such-file.mjs`, 'Cannot find module'],
  ])('as %s does exits with 2', async (command, said) => {
    const { cwd } = shopProject([order]);
    const { status, json } = await agentPact(
      ['verify', '--sender', 'shop', '--command', command, '--json'],
      { cwd },
    );
    expect([status, json]).toEqual([2, { ok: false, error: expect.stringContaining(said) }]);
  });
});
