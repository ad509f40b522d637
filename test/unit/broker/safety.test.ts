import { once } from 'node:events';
import { renameSync, statSync } from 'node:fs';
import { type IncomingMessage, request } from 'node:http';
import { join } from 'node:path';

import { describe, expect, test } from 'vitest';
import { createAccess } from '../../../src/broker/server/http/access.ts';
import { withDefaults } from '../../../src/broker/server/settings.ts';
import { openDatabase } from '../../../src/broker/server/store/database.ts';
import { createAllowList } from '../../../src/broker/server/webhooks/allow-list.ts';
import { renderRequest } from '../../../src/broker/server/webhooks/render.ts';
import { spawnBroker, startTestBroker, stockPact } from '../../support/broker.ts';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';

const HEARTBEAT = '/diagnostic/status/heartbeat';

/** Unlike fetch, this sends any header as it is given. */
async function statusOf({ url }: { url: string }, line: string, headers = {}) {
  const [method, path] = line.split(' ');
  const [response] = (await once(
    request(url + path, { method, headers, agent: false }).end(),
    'response',
  )) as [IncomingMessage];
  return response.resume().statusCode;
}

describe('access', () => {
  test.each([
    [{ host: '0.0.0.0' }, /needs credentials/],
    [{ host: '::', writeToken: '' }, /needs credentials/],
    [{ host: '127.0.0.1.example.com' }, /needs credentials/],
    [{ baseUrl: 'https://broker.example.com' }, /needs credentials/],
    [{ readToken: 'r' }, /needs credentials/],
    [{ writeUsername: 'ci' }, /together/],
    [{ writeToken: 'same', readToken: 'same' }, /must differ/],
  ])('refuses the settings %j', (options, message) => {
    expect(() => createAccess(withDefaults(options))).toThrow(message);
  });

  test('does not start open because a credential is misspelt', async () => {
    await expect(startTestBroker({ writetoken: 'w' })).rejects.toThrow('Did you mean writeToken');
  });

  test('gives each credential its role', async () => {
    const broker = await startTestBroker({
      writeToken: 'w',
      readToken: 'r',
      writeUsername: 'ci',
      writePassword: 'a:b',
    });
    await broker.publish('C', '1', [stockPact('C', 'P')]);
    const lines = [
      `GET ${HEARTBEAT}`,
      'GET /metrics',
      'POST /pacts/provider/P/for-verification',
      'PUT /pacticipants/C/versions/1',
      'GET /webhooks',
      'GET /%77ebhooks',
    ];
    const statuses = (authorization: string) =>
      Promise.all(lines.map((line) => statusOf(broker, line, { authorization })));
    for (const stranger of ['', 'Bearer x', `Basic ${btoa('ci:a')}`, 'Bearer a:b']) {
      expect(await statuses(stranger)).toEqual([200, 401, 401, 401, 401, 401]);
    }
    for (const reader of ['Bearer r', `Basic ${btoa('anyone:r')}`]) {
      expect(await statuses(reader)).toEqual([200, 200, 200, 403, 403, 403]);
    }
    for (const writer of ['bearer w', `Basic ${btoa('ci:a:b')}`]) {
      expect(await statuses(writer)).toEqual(Array(6).fill(200));
    }
  });

  test('opens reads, or only badges, when told to', async () => {
    const readable = await startTestBroker({ writeToken: 'w', publicRead: true });
    expect(await statusOf(readable, 'GET /pacticipants')).toBe(200);
    expect(await statusOf(readable, 'GET /pacticipants', { host: 'rebound.example' })).toBe(403);
    expect(await statusOf(readable, 'PUT /pacticipants/C')).toBe(401);
    const badged = await startTestBroker({ writeToken: 'w', publicBadges: true });
    await badged.publish('badge', '1', [stockPact('badge', 'P')], { tags: ['badge'] });
    expect(await statusOf(badged, 'GET /pacticipants/badge')).toBe(401);
    expect(await statusOf(badged, 'GET /pacticipants/badge/latest-version/badge')).toBe(401);
  });

  test('turns away pages of other sites', async () => {
    const broker = await startTestBroker();
    const foreign = [
      { origin: 'https://other.example' },
      { origin: 'null' },
      { origin: 'http://127.0.0.1:1' },
      { host: 'rebound.example', origin: 'http://rebound.example' },
      { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'script' },
    ];
    for (const headers of foreign) {
      expect(await statusOf(broker, 'GET /pacticipants', headers)).toBe(403);
      expect(await statusOf(broker, 'PUT /pacticipants/C', headers)).toBe(403);
    }
    const followedLink = { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'document' };
    expect(await statusOf(broker, 'GET /pacticipants', followedLink)).toBe(200);
    expect(await statusOf(broker, 'PUT /pacticipants/C', { origin: broker.url })).toBe(201);
    expect(
      (await fetch(`${broker.url}/pacticipants`, { method: 'POST', body: '{"name":"D"}' })).status,
    ).toBe(415);
  });
});

describe('bad input', () => {
  test.each([
    ['{"pacticipantName": ', 400, /not valid JSON/],
    ['['.repeat(100_000) + ']'.repeat(100_000), 400, /nests deeper/],
    [' '.repeat(2 ** 20 + 1), 413, /limit of 1 MiB/],
    [
      { pacticipantName: 'a\0b', contracts: [] },
      400,
      /pacticipantName.*control.*\n.*pacticipantVersionNumber/,
    ],
    [
      {
        pacticipantName: 'C',
        pacticipantVersionNumber: '1',
        contracts: [
          { consumerName: 'C', providerName: 'P', content: btoa('{"provider":{"name":"Q"}}') },
        ],
      },
      400,
      /names "Q" as its provider/,
    ],
  ])('publication %# is refused with its cause', async (body, status, cause) => {
    const broker = await startTestBroker({ maxBodyMib: 1 });
    const answer = await broker.request('POST', '/contracts/publish', body);
    expect(answer).toMatchObject({ status, body: { error: expect.stringMatching(cause) } });
  });

  test.each([
    'q[][pacticipant]=P&q[][version]=&environment=prod',
    'q[][pacticipant]=C&q[][version]=1&environment=',
    'q[][pacticipant]=C&q[][version]=1&latest=true&tag=',
    'q[][pacticipant]=C&q[][version]=1&environment=prod&ignore[][pacticipant]=P&ignore[][version]=',
    'q[][pacticipant]=P&q[][verison]=2&environment=prod',
    'q[][pacticipant]=C&q[][version]=1&enviroment=prod',
    'q[][pacticipant]=C&q[][version]=1&latest=true&mainBranch=1',
    'q[][pacticipant]=C&q[][version]=1&environment=prod&ignore[][pacticipant]=P&ignore[][tag]=old',
  ])('an unset variable or a slip in %s gets no yes', async (query) => {
    const broker = await startTestBroker();
    await broker.publish('C', '1', [stockPact('C', 'P')]);
    await broker.verify(['C', '1'], ['P', '1'], true);
    await broker.deploy('C', '1');
    await broker.deploy('P', '2');
    await expect(broker.call('GET', `/matrix?${query}`)).rejects.toThrow(
      / 400 .*(is empty|Did you mean|true or false|by number)/,
    );
  });

  test('a pact that is read in another thread is stored, merged and refused like any other', async () => {
    const broker = await startTestBroker();
    const path = '/pacts/provider/P/consumer/C/version/1';
    const large = (id: number) => stockPact('C', 'P', { id, text: '\n"'.repeat(50_000) });
    await broker.publish('C', '1', [large(1)]);
    expect(await broker.call('GET', path)).toMatchObject(large(1));
    await expect(broker.publish('C', '1', [large(2)])).rejects.toThrow(/ 409 .*id was 1, is 2/);
    await expect(broker.call('PATCH', path, large(2))).rejects.toThrow(
      / 409 .*different interaction/,
    );
    await expect(
      broker.call('PUT', path, { ...large(1), consumer: { name: 'D' } }),
    ).rejects.toThrow(/ 400 .*The pact: names/);
    expect(
      (await broker.call('PATCH', path, { interactions: [{ description: 'more' }] })).interactions,
    ).toHaveLength(2);
  });

  test.each([
    [{}],
    [{ tag: 't', branch: 'b' }],
    [{ branch: 'b', deployed: true }],
    [{ deployed: true, released: true }],
    [{ matchingBranch: true }],
    [{ tag: 't', fallbackTag: 'u' }],
    [{ environment: 'nowhere' }],
  ])('the selector %j is refused', async (selector) => {
    const broker = await startTestBroker();
    await broker.publish('C', '1', [stockPact('C', 'P')]);
    await expect(
      broker.forVerification('P', { consumerVersionSelectors: [selector] }),
    ).rejects.toThrow(/ 400 /);
  });
});

// These only ask the allow-list. Nothing is sent or looked up.
describe('the allow-list of webhooks', () => {
  const webhookHost = [
    'ci.example.com',
    '*.hooks.example',
    '10.1.0.0/16',
    String.raw`/build-\d+\.example/`,
  ];
  const list = createAllowList(withDefaults({ webhookHost }));

  test.each([
    'https://CI.example.com/x',
    'https://a.hooks.example',
    'https://10.1.2.3:8443',
    'https://build-7.example',
  ])('permits %s', (url) => expect(list.check({ method: 'POST', url })).toEqual(new URL(url)));

  test.each([
    'https://ci.example.com.other.example',
    'https://ci.example.com@other.example',
    'https://a.b.hooks.example',
    'https://build-7.example.other.example',
    'https://10.2.0.1',
    'https://${pactbroker.consumerName}.hooks.example',
    'http://ci.example.com',
    'file:///hooks',
  ])('refuses %s', (url) =>
    expect(() => list.check({ method: 'POST', url })).toThrow(/[Ww]ebhook/),
  );

  test('permits nothing when empty, and no other method', () => {
    const hook = { method: 'POST', url: 'https://ci.example.com' };
    expect(() => createAllowList(withDefaults({})).check(hook)).toThrow(/--webhook-host/);
    expect(() => list.check({ ...hook, method: 'DELETE' })).toThrow(/--webhook-method/);
  });

  test('does not let a name lead back to this machine or its link', () => {
    const addresses = [
      '192.0.2.1',
      '127.0.0.1',
      '::1',
      '::ffff:127.0.0.1',
      '169.254.0.1',
      '0.0.0.0',
    ];
    expect(addresses.filter((address) => list.permits('a.hooks.example', address))).toEqual([
      '192.0.2.1',
    ]);
  });
});

test.each([
  ['application/x-www-form-urlencoded', 'v=%3Ca%3E%20%26%20%22b%22%0A'],
  ['text/xml', 'v=&#60;a&#62; &#38; &#34;b&#34;\n'],
  ['application/json', String.raw`v=<a> & \"b\"\n`],
])('a webhook escapes values for %s', (type, body) => {
  const headers = { 'Content-Type': type, 'X-V': '${pactbroker.v}' };
  const template = {
    method: 'POST',
    url: 'https://ci.example.com',
    headers,
    body: 'v=${pactbroker.v}',
  };
  expect(renderRequest(template, { v: '<a> & "b"\n' })).toMatchObject({
    body,
    headers: { 'x-v': '<a> & "b"%0A' },
  });
});

describe('the command', () => {
  test('keeps a private file, answers 503 while it is gone, and stops cleanly', async () => {
    const db = join(folderWith(), 'new folder', 'broker.sqlite');
    const broker = await spawnBroker([], { AGENT_PACT_DB: db, AGENT_PACT_PUBLIC_READ: 'false' });
    await broker.publish('C', '1', [stockPact('C', 'P')]);
    expect(statSync(db).mode & 0o077).toBe(0);
    renameSync(db, `${db}.away`);
    await expect(broker.publish('C', '2', [])).rejects.toThrow(/ 503 /);
    expect((await broker.request('GET', '/metrics')).text).toContain(
      'agent_pact_broker_database_up 0',
    );
    renameSync(`${db}.away`, db);
    await broker.publish('C', '2', []);
    expect((await broker.request('GET', '/metrics')).text).toContain(
      '_count{method="POST",route="/contracts/publish",status="200"} 2',
    );
    expect(await broker.stop('SIGTERM')).toBe(0);
  });

  test('leaves alone a database that a newer version wrote', async () => {
    const file = join(folderWith(), 'broker.sqlite');
    const db = await openDatabase(file);
    await db.query("insert into broker_migrations values (999, '')");
    await db.engine.close();
    await expect(startTestBroker({ db: file })).rejects.toThrow(/newer version/);
  });

  test('names a file that is no database', async () => {
    const cwd = folderWith({ 'notes.txt': 'Not a database, but long enough to be read as one.' });
    const { status, stderr } = await agentPact(['broker', '--port', '0', '--db', 'notes.txt'], {
      cwd,
    });
    expect([status, stderr]).toEqual([
      2,
      'error: Cannot open the database notes.txt: file is not a database\n',
    ]);
  });
});
