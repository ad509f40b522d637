import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { describe, expect, test, vi } from 'vitest';
import { agentPact } from '../../support/cli.ts';
import { serve } from '../../support/http-server.ts';
import { callOf, messageOf, objectWith, shopProject } from '../../support/pacts.ts';

const Order = objectWith({ orderId: { type: 'string' } });
const order = messageOf('order', Order);
const env = { GITHUB_ACTIONS: '' };

async function verify(args: string[], interactions = [order], files = {}) {
  const { cwd } = shopProject(interactions, files);
  const result = await agentPact(['verify', '--sender', 'shop', ...args], { cwd, env });
  return Object.assign(result, { cwd });
}

/** Waits for the end of the process whose id the sender wrote down. */
async function expectEnded(cwd: string) {
  const stat = `/proc/${readFileSync(join(cwd, 'pid'), 'utf8').trim()}/stat`;
  const isAlive = () => existsSync(stat) && !readFileSync(stat, 'utf8').includes(') Z');
  await vi.waitFor(() => expect(isAlive()).toBe(false), 10_000);
}

test('a section of the configuration whose name is nearly the sender is pointed out', async () => {
  const files = { 'agent-pact.yaml': 'senders: {shpo: {samples: 50}}' };
  const { stdout, stderr } = await verify(['--command', `echo '{"orderId":"a"}'`], [order], files);
  expect(stdout + stderr).toContain('no section for shop, but one for shpo');
});

describe('a command', () => {
  test('reads its input and prints the body, once for each sample', async () => {
    const command = `cat >> asked; printf '\\357\\273\\277{"orderId":"a"}\\r\\n'`;
    const paid = { ...order, providerStates: [{ name: 'paid' }] };
    const { status, json, cwd } = await verify(
      ['--command', command, '--samples', '2', '--concurrency', '1', '--json'],
      [paid],
    );
    expect([status, json.interactions[0].samples]).toEqual([0, 2]);
    expect(readFileSync(join(cwd, 'asked'), 'utf8').split('\n')[1]).toBe(
      '{"type":"order","states":[{"name":"paid"}],"sample":1}',
    );
  });

  test.each([
    [`echo '{"order_id":"a"}'`, 1, 'Rename it to orderId.'],
    ['printf \'```json\\n{"orderId":"a"}\\n```\'', 1, 'fence'],
    ['echo starting; echo {}', 1, 'has prose or other text before its JSON'],
    [`echo '{"__pactMessageMetadata":{},'`, 1, '(message)  is cut off'],
    ['true', 1, 'is empty'],
    ['echo Traceback >&2; echo KeyError: x >&2; exit 4', 2, /status 4: Traceback.*\n +KeyError: x/],
    ['./no-such-program', 2, 'cannot run'],
  ])('%s exits with %i', async (command, status, said) => {
    const result = await verify(['--command', command]);
    expect(result.stdout + result.stderr).toMatch(said);
    expect(result.status).toBe(status);
  });

  test('that runs out of time is ended with its children, and nothing is decided', async () => {
    const { status, cwd } = await verify([
      '--command',
      'sleep 600 & echo $! > pid; wait',
      '--timeout',
      '1',
    ]);
    expect(status).toBe(3);
    await expectEnded(cwd);
  });

  test('and its samples can come from the configuration, under the flags', async () => {
    const files = {
      'agent-pact.yaml': {
        senders: { shop: { command: `echo '{"orderId":""}'`, samples: 3, timeout: 60 } },
      },
    };
    expect((await verify(['--json'], [order], files)).json.interactions[0].samples).toBe(3);
    expect(
      (await verify(['--json', '--samples', '2'], [order], files)).json.interactions[0].samples,
    ).toBe(2);
  });
});

test('no sender is undecided', async () => {
  const { status, json } = await verify(['--json']);
  expect([status, json.ok]).toEqual([3, false]);
});

describe('a URL', () => {
  test("is asked in Pact's message protocol, with a request of 150 kB, states and metadata", async () => {
    const asked = [];
    const url = await serve(async (request, response) => {
      asked.push({ path: request.url, key: request.headers['x-key'], body: await json(request) });
      response
        .setHeader('Pact-Message-Metadata', btoa('{"topic":"orders"}'))
        .end('{"orderId":"a"}');
    });
    const example = { text: 'x'.repeat(150_000) };
    const providerStates = [{ name: 'paid', params: { id: 1 } }];
    const { status } = await verify(
      ['--url', `${url}/messages`, '--state-url', `${url}/states`, '-H', 'X-Key: a:b'],
      [
        { ...order, metadata: { topic: 'orders' } },
        callOf('quote', { request: true, response: Order, example }, { providerStates }),
      ],
    );
    expect(status).toBe(0);
    expect(asked).toMatchObject([
      { path: '/messages', key: 'a:b', body: { description: 'order' } },
      { path: '/states', body: { state: 'paid', params: { id: 1 }, action: 'setup' } },
      {
        body: { description: 'quote', providerStates, request: { contents: { content: example } } },
      },
      { path: '/states', body: { action: 'teardown' } },
    ]);
  });

  test('that answers with an error is shown in its own words', async () => {
    const url = await serve(
      (_request, response) => void response.writeHead(500).end('model is down'),
    );
    const { status, stdout } = await verify(['--url', url]);
    expect([status, stdout]).toEqual([1, expect.stringContaining('HTTP 500: model is down')]);
  });

  test('that quotes the credentials in an error does not get them into the report', async () => {
    const url = await serve(
      ({ headers }, response) =>
        void response
          .writeHead(500)
          .end([headers.authorization, headers['x-api-key']].join(' and ')),
    );
    const given = ['-H', 'Authorization: Bearer abc123def', '-H', 'X-Api-Key: ghi456jkl'];
    const { stdout } = await verify(['--url', url, ...given]);
    expect(stdout).toContain('HTTP 500: Bearer [REDACTED] and [REDACTED]');
  });

  test.each([
    ['a message', 200, []],
    ['a state', 500, ['--state-url', 'URL']],
    ['a list of tools', 500, ['--mcp']],
  ])('that quotes the credentials for %s does not either', async (_, status, more) => {
    const key = 'q8Zr4mPv71KdWx93Lb';
    const url = await serve(
      (_request, response) => void response.writeHead(status).end(JSON.stringify(key.repeat(9))),
    );
    const args = [
      '--url',
      url,
      '-H',
      `X-Api-Key: ${key}`,
      ...more.map((arg) => arg.replace('URL', url)),
    ];
    const { stdout, stderr } = await verify(args, [
      { ...order, providerStates: [{ name: 'paid' }] },
    ]);
    expect(stdout + stderr).toContain('[REDACTED]');
    expect(stdout + stderr).not.toContain(key.slice(0, 4));
  });

  test('that redirects is told where to', async () => {
    const url = await serve(
      (_request, response) => void response.writeHead(307, { location: '/pact/?key=a' }).end(),
    );
    const { stdout } = await verify(['--url', `${url}/pact`]);
    expect(stdout).toContain('HTTP 307: a redirect to /pact/, which is not followed.');
  });

  test('with which no connection can be made has given no failed sample', async () => {
    const url = await serve((_request, response) => void response.end('{"orderId":"a"}'));
    const { status, stderr } = await verify(['--url', url.replace('http:', 'https:')]);
    expect([status, stderr]).toEqual([2, expect.stringContaining('cannot reach https://')]);
  });

  test('that hangs up has given no sample', async () => {
    const url = await serve((request) => void request.socket.destroy());
    const { status, stdout } = await verify(['--url', url, '--retries', '0']);
    expect([status, stdout]).toEqual([3, expect.stringContaining('the connection failed')]);
  });

  test('serves plain HTTP interactions under its own path, with credentials as headers', async () => {
    const url = await serve((request, response) => {
      const isKnown = request.url === '/api/orders/a%20b?full=1' && request.method === 'GET';
      const status = request.headers.authorization === 'Bearer t' ? (isKnown ? 200 : 404) : 401;
      response
        .writeHead(status, { 'content-type': 'application/json; charset=utf-8' })
        .end('{"orderId":"a"}');
    });
    const http = {
      type: 'Synchronous/HTTP',
      description: 'order',
      request: { method: 'GET', path: '/orders/a%20b', query: { full: ['1'] } },
      response: { status: 200, headers: { 'Content-Type': ['application/json'] } },
      comments: { agentPact: { format: 1, type: 'order', response: Order } },
    };
    const refused = await verify(['--url', `${url}/api/`, '--json'], [http]);
    expect(refused.json.interactions[0].findings).toMatchObject([
      { code: 'turned-away', fix: expect.stringContaining('--header') },
    ]);
    const anonymous = { ...http, description: 'order (401)', response: { status: 401 } };
    const args = ['--url', `${url}/api`, '--header', 'Authorization: Bearer t'];
    expect((await verify(args, [http, anonymous])).status).toBe(0);
  });

  test.for([401, 403, 429])('that answers %i has given no sample', async (code) => {
    const url = await serve((_request, response) => void response.writeHead(code).end());
    const { status, json } = await verify([
      '--url',
      url,
      '--samples',
      '9',
      '--retry-delay',
      '1ms',
      '--json',
    ]);
    expect([status, json.interactions]).toMatchObject([
      3,
      [{ samples: 0, failed: 0, findings: [{ code: code === 429 ? 'outage' : 'turned-away' }] }],
    ]);
  });
});

test("reports for CI keep users' text as text", async () => {
  const hostile = messageOf('<a>,b|\n::error::x\u0001', Order);
  const { stdout, stderr, json, cwd } = await verify(
    ['--command', 'echo {}', '--junit', 'out/r.xml', '--markdown', 'r.md', '--github', '--json'],
    [hostile, messageOf('fine', true)],
  );
  expect([json.ok, stdout[0]]).toEqual([false, '{']);
  expect(stderr).toMatch(
    /^::error file=pacts\/billing-shop\.json,title=[^:,\n]+::\/orderId is .*\n$/,
  );
  const junit = readFileSync(join(cwd, 'out/r.xml'), 'utf8');
  expect(junit).toContain('tests="2" failures="1" errors="0"');
  expect(junit).toContain('&#60;a&#62;,b|\\u000a::error::x\\u0001');
  expect(readFileSync(join(cwd, 'r.md'), 'utf8')).toContain('\\<a\\>,b\\|');
});

test('an interrupted run ends the sender that it started', async () => {
  const { cwd } = shopProject([order]);
  const command = 'echo $$ > pid; kill -INT $PPID; exec sleep 600';
  const { status } = await agentPact(['verify', '--sender', 'shop', '--command', command], { cwd });
  expect(status).toBe(130);
  await expectEnded(cwd);
});
