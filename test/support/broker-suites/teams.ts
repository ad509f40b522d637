import { text } from 'node:stream/consumers';
import { describe, expect, test, vi } from 'vitest';
import { pactContentHash } from '../../../src/broker/protocol/pact-document.ts';
import { ruleFor } from '../../../src/broker/server/access/rules.ts';
import { routesOf } from '../../../src/broker/server/http/app.ts';
import { openDatabase } from '../../../src/broker/server/store/database.ts';
import { exportTo } from '../../../src/broker/server/store/transfer.ts';
import { brokerAt, startTestBroker, stockPact } from '../broker.ts';
import { serve } from '../http-server.ts';
import { expecting } from './evidence.ts';
import { openBroker } from '../../../src/broker/client/broker.ts';
import { addRow } from '../../../src/broker/server/store/rows.ts';

const SETTINGS = { writeToken: 'admin', readToken: 'reader', webhookHost: ['127.0.0.1'] };
const PATIENCE = { timeout: 30_000 };
const PACT = expecting({ type: 'object' });
const ROUTE = { from: 'P', to: 'C', type: 'invoice' };
const DAY_MS = 86_400_000;

const withToken = (url: string, token: string) =>
  brokerAt(url, { authorization: `Bearer ${token}` });

const summary = (more = {}) => ({
  ...ROUTE,
  content: pactContentHash(PACT),
  window: { start: new Date(Date.now() - 1000), end: new Date() },
  messages: 9,
  rejected: { count: 0, groups: [] },
  ...more,
});

const sampled = (failed: number) => ({
  agentPact: {
    interactions: [{ description: 'invoice', type: 'invoice', samples: 5, failed, findings: [] }],
  },
});

const sampleSet = (type: string, more = {}) => ({
  type,
  states: [],
  made: 1,
  faults: { count: 0, findings: [] },
  kept: [{ messages: [{ body: { of: type } }], count: 1 }],
  ...more,
});

async function dump(location: string) {
  const db = await openDatabase(location);
  let all = '';
  await exportTo(db, async (lines) => void (all = await text(lines)));
  await db.engine.close();
  return all;
}

/** A server that keeps what webhooks send, and a webhook that sends it these values. */
async function listening(events: string[], values: string[]) {
  const heard: string[] = [];
  const url = await serve(async (request, response) => {
    heard.push(await text(request));
    response.end();
  });
  const body = values.map((name) => `\${pactbroker.${name}}`).join('|');
  return {
    heard,
    hook: { events: events.map((name) => ({ name })), request: { method: 'POST', url, body } },
  };
}

export function teamScenarios(newDatabase: () => Promise<string>) {
  /** The receivers own C, the senders own P, and the others own X. */
  async function start(options = {}) {
    const db = await newDatabase();
    const admin = await startTestBroker({ db, ...SETTINGS, ...options });
    async function team(name: string, agents: string[], more = {}) {
      const { token, id } = await admin.call('POST', '/agent-pact/tokens', {
        team: name,
        agents,
        ...more,
      });
      return { ...withToken(admin.url, token), token, id };
    }
    const receivers = await team('receivers', ['C*'], { contact: '#receivers' });
    const [senders, others] = [await team('senders', ['P']), await team('others', ['X'])];
    const { uuid: prod } = await admin.environment('prod');
    await receivers.publish('C', '1', [PACT], { branch: 'main' });
    const audit = async (query = '') =>
      (await admin.call('GET', `/agent-pact/audit${query}`)).events;
    const queued = async ({ uuid }: any) =>
      (await admin.call('GET', `/webhooks/${uuid}/deliveries`)).deliveries;
    const reader = withToken(admin.url, 'reader');
    return { db, admin, receivers, senders, others, reader, prod, team, audit, queued };
  }

  describe('teams', () => {
    test('every write is refused to all but its owner, and is in the audit', async () => {
      const { db, admin, receivers, senders, others, reader, prod, audit } = await start({
        publicRead: true,
      });
      const { hook } = await listening(['waiver_expiring'], ['summary']);
      const own = { ...hook, consumer: { name: 'C' } };
      await senders.verify(['C', '1'], ['P', '1'], true);
      await senders.deploy('P', '1');
      await senders.call('PUT', '/pacticipants/P/versions/1/agent-pact', {
        sampleSets: [sampleSet('invoice')],
      });
      const reserve = '?q[][pacticipant]=C&q[][version]=1&environment=prod';
      await receivers.call('POST', `/agent-pact/reservations${reserve}`);
      const reserved = await admin.call(
        'GET',
        `/environments/${prod}/reserved-versions/currently-reserved`,
      );
      const uuids = {
        reserved: reserved._embedded.reservedVersions[0].uuid,
        lab: (await admin.environment('lab')).uuid,
        hook: (await receivers.call('POST', '/webhooks', own)).uuid,
        deployed: (await receivers.deploy('C', '0')).uuid,
        released: (await receivers.release('C', '0')).uuid,
      };
      await receivers.publish('C2', '1', [stockPact('C2', 'P')]);

      const [agent, pair] = [
        '/pacticipants/:pacticipant',
        '/pacts/provider/:provider/consumer/:consumer',
      ];
      const [version, content] = [`${agent}/versions/:version`, `${pair}/pact-version/:sha`];
      const result = { by: senders, body: { success: true, providerApplicationVersion: '1' } };
      const gone = { pacticipant: 'C2', consumer: 'C2' };
      // In an order in which each can succeed. `by` is the owner, and by default the receivers.
      const writes: Record<
        string,
        { by?: any; body?: unknown; query?: string; [blank: string]: any }
      > = {
        'POST /contracts/publish': { body: admin.publication('C', '1', [PACT]) },
        [`PUT ${pair}/version/:version`]: { body: PACT },
        [`PATCH ${pair}/version/:version`]: { body: PACT },
        [`POST ${content}/verification-results`]: result,
        [`POST ${content}/metadata/:metadata/verification-results`]: result,
        [`PUT ${version}/agent-pact`]: { body: { waivers: [] } },
        'POST /agent-pact/receivers/:pacticipant/versions/:version/validations': {
          body: { validations: [{ setId: 1, failed: 0, findings: [] }] },
        },
        'POST /agent-pact/environments/:name/replay-summaries': {
          name: 'prod',
          body: { summaries: [summary()] },
        },
        'POST /agent-pact/reservations': { query: reserve },
        'PATCH /reserved-versions/:uuid': {
          uuid: uuids.reserved,
          body: { currentlyReserved: false },
        },
        'PATCH /deployed-versions/:uuid': {
          uuid: uuids.deployed,
          body: { currentlyDeployed: false },
        },
        'PATCH /released-versions/:uuid': {
          uuid: uuids.released,
          body: { currentlySupported: false },
        },
        [`POST ${version}/deployed-versions/environment/:uuid`]: { uuid: prod },
        [`POST ${version}/released-versions/environment/:uuid`]: { uuid: prod },
        'POST /pacticipants': { body: { name: 'C' } },
        [`PUT ${agent}`]: { body: { name: 'X' } },
        [`PATCH ${agent}`]: { body: { mainBranch: 'other' } },
        [`PUT ${version}`]: {},
        [`PATCH ${version}`]: {},
        [`PUT ${version}/tags/:name`]: {},
        [`DELETE ${version}/tags/:name`]: { name: 'n' },
        [`PUT ${agent}/branches/:name/versions/:version`]: {},
        [`DELETE ${agent}/branches/:name/versions/:version`]: {},
        [`DELETE ${agent}/branches/:name`]: { name: 'main' },
        [`PUT ${agent}/labels/:label`]: {},
        [`DELETE ${agent}/labels/:label`]: {},
        [`DELETE ${pair}/version/:version`]: gone,
        'DELETE /integrations/provider/:provider/consumer/:consumer': gone,
        [`DELETE ${version}`]: gone,
        [`DELETE ${agent}`]: gone,
        'POST /webhooks': { body: own },
        'POST /webhooks/provider/:provider': { by: senders, body: hook },
        'POST /webhooks/consumer/:consumer': { body: { ...hook, consumer: { name: 'X' } } },
        'POST /webhooks/provider/:provider/consumer/:consumer': { provider: 'C', body: hook },
        'POST /webhooks/execute': { body: own },
        'POST /webhooks/:uuid/execute': { uuid: uuids.hook },
        'PUT /webhooks/:uuid': { uuid: uuids.hook, body: { ...own, provider: { name: 'P' } } },
        'DELETE /webhooks/:uuid': { uuid: uuids.hook },
        'POST /environments': { by: admin, body: { name: 'new' } },
        'PUT /environments/:uuid': { by: admin, uuid: uuids.lab, body: { name: 'old' } },
        'DELETE /environments/:uuid': { by: admin, uuid: uuids.lab },
        'POST /agent-pact/tokens': { by: admin, body: { team: 'others', agents: ['*'] } },
        'DELETE /agent-pact/tokens/:id': { by: admin, id: others.id },
      };
      const routes = routesOf({ dispatcher: {} } as never);
      const isReading = ({ method, path }: any) =>
        method === 'GET' || path.endsWith('/for-verification');
      const served = routes
        .filter((route) => !isReading(route))
        .map(({ method, path }) => `${method} ${path}`);
      expect(served.toSorted()).toEqual(Object.keys(writes).toSorted());
      expect(routes.filter(({ method, path }) => !ruleFor(method, path))).toEqual([]);
      expect(ruleFor('POST', '/pacticipants/:pacticipant/new')).toBeUndefined();

      const usual = {
        pacticipant: 'C',
        consumer: 'C',
        provider: 'P',
        version: '1',
        sha: pactContentHash(PACT),
      };
      function send(caller: any, route: string) {
        const { body, query = '', ...given } = writes[route]!;
        const [method, pattern] = route.split(' ');
        const values: any = { ...usual, ...given };
        return caller.request(
          method,
          pattern!.replace(/:(\w+)/g, (_, name) => values[name] ?? 'n') + query,
          body,
        );
      }
      const before = await dump(db);
      for (const [route, { by = receivers }] of Object.entries(writes)) {
        const counterparts = [receivers, senders].filter((team) => team !== by);
        expect((await send(brokerAt(admin.url), route)).status, route).toBe(401);
        for (const caller of [reader, others, ...counterparts]) {
          expect((await send(caller, route)).status, route).toBe(403);
        }
      }
      expect(await dump(db)).toBe(before);

      const names = new Map<any, string>([
        [admin, 'administrator'],
        [senders, 'senders'],
        [receivers, 'receivers'],
      ]);
      let [{ id }] = await audit('?limit=1');
      for (const [route, { by = receivers }] of Object.entries(writes)) {
        const answer = await send(by, route);
        expect(answer.status, `${route} ${answer.text}`).toBeLessThan(300);
        expect(await audit('?limit=1'), route).toMatchObject([{ id: ++id, actor: names.get(by) }]);
      }
    });

    test('a team cannot lift its own no, which says whom to ask', async () => {
      const { admin, receivers, senders, prod, audit } = await start();
      const { uuid } = await receivers.deploy('C', '1');
      await senders.verify(['C', '1'], ['P', '2'], false, sampled(1));
      await receivers.publish('C', '2', [PACT]);
      await senders.deploy('P', '2');
      await senders.verify(['C', '1'], ['P', '3'], false, sampled(1));
      const waivers = [{ ...ROUTE, code: 'x', path: '', reason: 'mine', expires: '2999-01-01' }];
      await senders.call('PUT', '/pacticipants/P/versions/3/agent-pact', { waivers });
      await senders.call('PATCH', '/pacticipants/P', { contact: 'p@example.com' });
      const own = summary({ from: 'C', to: 'P' });
      for (const [team, method, path, body] of [
        [senders, 'PATCH', `/deployed-versions/${uuid}`, { currentlyDeployed: false }],
        [senders, 'PUT', `/environments/${prod}`, { name: 'prod', production: false }],
        [senders, 'DELETE', '/pacticipants/P'],
        [senders, 'DELETE', '/pacticipants/P/versions/3'],
        [
          senders,
          'POST',
          '/agent-pact/environments/prod/replay-summaries',
          { summaries: [own, summary()] },
        ],
        [
          senders,
          'POST',
          '/agent-pact/reservations?q[][pacticipant]=P&q[][version]=3&q[][pacticipant]=C&q[][version]=2&environment=prod',
        ],
        [senders, 'PUT', '/pacticipants/%43/versions/1/agent-pact', { waivers }],
        [receivers, 'DELETE', '/pacts/provider/P/consumer/C/version/2'],
        [receivers, 'DELETE', '/pacticipants/C/versions/2'],
      ] as const) {
        expect((await team.request(method, path, body)).status, path).toBe(403);
      }
      const { summary: verdict, matrix } = await senders.matrix('P', '3');
      expect(verdict).toMatchObject({
        deployable: false,
        reason: expect.stringContaining('C is owned by receivers: #receivers'),
      });
      expect(matrix[0].agentPact.owners).toEqual([
        { agent: 'C', team: 'receivers', contact: '#receivers' },
        { agent: 'P', team: 'senders', contact: 'p@example.com' },
      ]);

      expect(
        (
          await receivers.request(
            'POST',
            '/contracts/publish',
            admin.publication('C', '1', [expecting({})]),
          )
        ).status,
      ).toBe(409);
      await admin.call('PATCH', `/deployed-versions/${uuid}`, { currentlyDeployed: false });
      expect(
        (await audit('?agent=C')).map(
          ({ actor, action, detail }: any) => `${actor} ${action}: ${detail}`,
        ),
      ).toEqual([
        'receivers publish: version 1, branch main',
        'receivers save-version: version 1',
        'receivers record-deployment: version 1, in prod',
        'receivers publish: version 2',
        'administrator record-undeployment: version 1, in prod',
      ]);
    });

    test('a token is stored hashed, and ends on every replica when it expires or is revoked', async () => {
      const { db, admin, receivers, team } = await start();
      const brief = await team('brief', ['B'], { expiresAt: new Date(Date.now() + DAY_MS) });
      const replica = await startTestBroker({ db, ...SETTINGS });
      const ask = ({ token }: any) => withToken(replica.url, token).request('GET', '/pacticipants');
      const asPassword = brokerAt(replica.url, {
        authorization: `Basic ${btoa(`ci:${receivers.token}`)}`,
      });
      expect((await asPassword.request('PUT', '/pacticipants/C')).status).toBe(200);
      expect((await ask(brief)).status).toBe(200);
      await admin.call('DELETE', `/agent-pact/tokens/${receivers.id}`);
      expect(await ask(receivers)).toMatchObject({
        status: 401,
        text: expect.stringContaining('revoked'),
      });
      const clock = vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + DAY_MS });
      const [late, listed] = await Promise.all([
        ask(brief),
        admin.request('GET', '/agent-pact/tokens'),
      ]).finally(() => clock.useRealTimers());
      expect(late).toMatchObject({ status: 401, text: expect.stringContaining('expired') });
      expect(listed.body.tokens.filter(({ isValid }: any) => isValid)).toHaveLength(2);
      expect(listed.text + (await dump(db))).not.toContain(brief.token.slice(4));
    });

    test('kept samples are for the teams on their route', async () => {
      const { admin, receivers, senders, others, reader } = await start({ publicRead: true });
      const sampleSets = [
        sampleSet('invoice'),
        sampleSet('salary'),
        // Of a type that C expects, but made for another's pact.
        sampleSet('invoice', { states: [{ name: 'a customer of X' }] }),
        sampleSet('invoice', { request: 'f'.repeat(64) }),
        sampleSet('note', { peer: 'C' }),
      ];
      await senders.branch('P', '1', 'main');
      await senders.call('PUT', '/pacticipants/P/versions/1/agent-pact', { sampleSets });
      async function typesFor(caller: any, receiver = 'C') {
        const { status, body } = await caller.request(
          'GET',
          `/agent-pact/receivers/${receiver}/kept-samples?sender=P`,
        );
        return (
          body.senders?.flatMap(({ sets }: any) => sets.map(({ type }: any) => type)) ?? status
        );
      }
      expect(await typesFor(receivers)).toEqual(['note']);
      await senders.verify(['C', '1'], ['P', '0'], true);
      expect(await typesFor(receivers)).toEqual(['invoice', 'note']);
      for (const caller of [senders, admin]) expect(await typesFor(caller)).toHaveLength(5);
      expect(await typesFor(others, 'X')).toEqual([]);
      expect(
        await Promise.all([others, reader, brokerAt(admin.url)].map((each) => typesFor(each))),
      ).toEqual([403, 403, 401]);

      // A pact that the sender has not verified opens nothing, to a stranger or to a receiver.
      await others.publish('X', '1', [{ ...PACT, consumer: { name: 'X' } }], { branch: 'main' });
      await others.deploy('X', '1');
      expect(await others.call('GET', '/agent-pact/receivers/X/kept-samples')).toMatchObject({
        senders: [{ sets: [], withheld: ['invoice'] }],
      });
      const page = await others.request('GET', '/ui/samples?sender=P&version=1&receiver=X');
      expect(page.text).toContain('the broker withholds them');
      const salary = JSON.parse(JSON.stringify(PACT).replaceAll('invoice', 'salary'));
      await receivers.publish('C', '2', [salary]);
      expect(await typesFor(receivers)).toEqual(['invoice', 'note']);
      await senders.verify(['C', '2'], ['P', '0'], true);
      expect(await typesFor(receivers)).toEqual(['invoice', 'salary', 'note']);
    });

    test("a refusal for another team's agent says whose token is needed", async () => {
      const { admin, others } = await start();
      const client = openBroker({ baseUrl: admin.url, authorization: `Bearer ${others.token}` });
      await expect(client.request('PUT', './pacticipants/C/versions/2', {})).rejects.toThrow(
        /This belongs to "C"\. .* only for X\. Check the agent's name, .*--agent covers it\.$/,
      );
    });

    test("nobody reads a webhook's secrets, or has them sent elsewhere", async () => {
      const { admin, receivers, senders, audit } = await start();
      const heard: string[] = [];
      const url = await serve(async (request, response) => {
        heard.push([request.url, request.headers['x-ci'], await text(request)].join(' '));
        response.end();
      });
      const request = {
        method: 'POST',
        url: `${url}/hush?k=hush`,
        headers: { 'X-CI': 'hush' },
        body: { a: 'hush' },
        username: 'hush',
      };
      const hook = await receivers.call('POST', '/webhooks', {
        consumer: { name: 'C' },
        provider: { name: 'P' },
        request,
      });
      const path = `/webhooks/${hook.uuid}`;
      await receivers.call('PUT', path, { ...hook, description: 'edited' });
      const seen = [
        hook,
        await receivers.call('POST', `${path}/execute`),
        await admin.call('GET', path),
        await audit(),
      ];
      expect(JSON.stringify(seen)).not.toContain('hush');
      expect(heard).toEqual(['/hush?k=hush hush {"a":"hush"}']);
      for (const change of [
        { url: `${url}/echo` },
        { headers: { ...hook.request.headers, Host: 'other' } },
      ]) {
        const moved = await admin.request('PUT', path, {
          ...hook,
          request: { ...hook.request, ...change },
        });
        expect(moved).toMatchObject({
          status: 400,
          text: expect.stringContaining('Give it again'),
        });
      }
      expect((await senders.request('GET', path)).status).toBe(403);
      expect((await senders.call('GET', '/webhooks'))._links['pb:webhooks']).toEqual([]);
    });

    test("a verification's webhook says what the gate says", async () => {
      const { admin, receivers, senders, queued } = await start();
      const events = [
        'provider_verification_succeeded',
        'provider_verification_failed',
        'contract_published',
      ];
      const { heard, hook } = await listening(events, [
        'eventName',
        'providerVersionNumber',
        'githubVerificationStatus',
      ]);
      const saved = await admin.call('POST', '/webhooks', hook);
      await senders.verify(['C', '1'], ['P', 'good'], true, sampled(0));
      await senders.verify(['C', '1'], ['P', 'silent'], true, { agentPact: { interactions: [] } });
      await senders.verify(['C', '1'], ['P', 'flaky'], false, sampled(1));
      await senders.verify(['C', '1'], ['P', 'flaky'], true, sampled(0));
      await receivers.publish('C', '2', [PACT]);
      expect(await queued(saved)).toHaveLength(4);
      await expect
        .poll(() => heard.toSorted(), PATIENCE)
        .toEqual([
          'contract_published|flaky|failure',
          'provider_verification_failed|flaky|failure',
          'provider_verification_failed|flaky|failure',
          'provider_verification_succeeded|good|success',
        ]);
    });

    test('webhooks tell once of rejections in production, a broken pair and an expiring waiver', async () => {
      const { db, admin, receivers, senders, queued } = await start();
      const events = ['traffic_rejected', 'deployment_broke_pair', 'waiver_expiring'];
      const { heard, hook } = await listening(events, ['eventName', 'consumerContact', 'summary']);
      const saved = await receivers.call('POST', '/webhooks', { ...hook, consumer: { name: 'C' } });
      await admin.call('POST', '/environments', { name: 'lab' });
      for (const where of ['prod', 'lab']) await receivers.deploy('C', '1', {}, where);
      await senders.verify(['C', '1'], ['P', '1'], true);
      await senders.verify(['C', '1'], ['P', '2'], false);
      for (const version of ['1', '2', '2']) await senders.deploy('P', version);

      const rejected = { count: 4, groups: [{ code: 'missing-field', path: '/amount', count: 4 }] };
      const ofCandidate = summary({ rejected, type: 'other', content: '0'.repeat(40) });
      for (const where of ['lab', 'prod', 'prod']) {
        await receivers.call('POST', `/agent-pact/environments/${where}/replay-summaries`, {
          summaries: [summary({ rejected }), ofCandidate],
        });
      }
      const day = (days: number) => new Date(Date.now() + days * DAY_MS).toISOString().slice(0, 10);
      const waivers = [-2, 3, 30].map((days) => ({
        ...ROUTE,
        code: 'wrong-type',
        path: '/a',
        reason: 'soon',
        expires: day(days),
      }));
      await receivers.call('PUT', '/pacticipants/C/versions/1/agent-pact', { waivers });
      // A broker looks at the waivers when it starts, and finishes that before it stops.
      for (let starts = 0; starts < 2; starts++)
        await (await startTestBroker({ db, ...SETTINGS })).close();

      expect(await queued(saved)).toHaveLength(3);
      await expect
        .poll(() => heard.toSorted(), PATIENCE)
        .toEqual([
          'deployment_broke_pair|#receivers|P 2 is now live in prod. The verification of the pact between C 1 and P 2 failed.',
          'traffic_rejected|#receivers|P → C  invoice: 4 of 9 messages rejected in prod (missing-field at /amount).',
          `waiver_expiring|#receivers|P → C  invoice: the waiver of wrong-type at /a in C 1 expires on ${day(3)}. Its reason: soon`,
        ]);
    });

    test('an event that a dying replica left unjudged is sent by the next', async () => {
      const { db, admin, receivers, senders, queued } = await start();
      await receivers.deploy('C', '1');
      await senders.verify(['C', '1'], ['P', '1'], false);
      const { uuid: placement } = await senders.deploy('P', '1');
      const { hook } = await listening(['deployment_broke_pair'], ['summary']);
      const saved = await admin.call('POST', '/webhooks', hook);
      const event = {
        kind: 'deployment',
        placement,
        agent: 'P',
        version: '1',
        environment: 'prod',
        baseUrl: '',
      };
      const store = await openDatabase(db);
      await addRow(store, 'unjudged_events', {
        uuid: 'u',
        document: JSON.stringify(event),
        created: '2020',
      });
      await store.engine.close();
      await (await startTestBroker({ db, ...SETTINGS })).close();
      expect(await queued(saved)).toMatchObject([{ event: 'deployment_broke_pair' }]);
      expect(await dump(db)).not.toContain('unjudged_events');
    });

    test('the broker cleans itself once in its period, however many replicas start', async () => {
      const { db, admin, receivers, audit } = await start();
      const versions = async () =>
        (await admin.call('GET', '/pacticipants/C/versions'))._embedded.versions;
      await receivers.publish('C', '2', [PACT], { branch: 'main' });
      await startTestBroker({ db, cleanKeepDays: 0 });
      await expect
        .poll(() => audit('?limit=1'), PATIENCE)
        .toMatchObject([{ actor: 'broker', action: 'clean', detail: 'versions 1' }]);
      await receivers.publish('C', '3', [PACT], { branch: 'main' });
      const second = await startTestBroker({ db, cleanKeepDays: 0 });
      await second.call('GET', '/pacticipants');
      await second.close();
      expect(await versions()).toMatchObject([{ number: '3' }, { number: '2' }]);
    });
  });
}
