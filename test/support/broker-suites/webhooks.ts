import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startTestBroker, stockPact } from '../broker.ts';
import { expecting } from './evidence.ts';

const PATIENCE = { timeout: 50_000 };
const ALLOWED = { webhookHost: ['127.0.0.1'] };

/** A server on loopback that keeps what it is sent. */
async function startListener() {
  const listener = {
    url: '',
    status: 200,
    calls: [] as { url?: string; headers: any; body: any }[],
  };
  const server = createServer(async (request, response) => {
    listener.calls.push({
      url: request.url,
      headers: request.headers,
      body: JSON.parse(await text(request)),
    });
    response.writeHead(listener.status, { location: '/moved' }).end('a secret answer');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.close();
  });
  listener.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return listener;
}

const webhook = (url: string, events: string[], request = {}, more = {}) => ({
  events: events.map((name) => ({ name })),
  request: {
    method: 'POST',
    url,
    body: {
      event:
        '${pactbroker.eventName} ${pactbroker.consumerVersionNumber} ${pactbroker.providerVersionNumber}',
    },
    ...request,
  },
  ...more,
});

export function webhookScenarios(newDatabase: () => Promise<string>) {
  const start = async (options = {}) =>
    startTestBroker({ db: await newDatabase(), ...ALLOWED, ...options });
  const deliveriesOf = async (broker: any, { uuid }: any) =>
    (await broker.call('GET', `/webhooks/${uuid}/deliveries`)).deliveries;

  describe('webhooks', () => {
    test('ask for no run that kept samples make needless, and call on the receivers that must judge them', async () => {
      const [broker, listener] = [await start(), await startListener()];
      const losses = [{ path: '', kind: 'refinement', direction: 'accepts-less' }];
      await broker.publish('C', 'refined', [expecting({ type: 'object' }, {}, { losses })]);
      await broker.publish('C', 'plain', [expecting({ type: 'object' })]);
      for (const version of ['refined', 'plain']) await broker.release('C', version);
      for (const version of ['kept', 'unsampled']) await broker.release('P', version);
      const events = [
        'samples_requiring_validation_published',
        'contract_requiring_verification_published',
      ];
      const hook = await broker.call('POST', '/webhooks', webhook(listener.url, events));
      const kept = [{ messages: [{ body: { amount: 5 } }], count: 1 }];
      await broker.call('PUT', '/pacticipants/P/versions/kept/agent-pact', {
        sampleSets: [
          { type: 'invoice', states: [], made: 1, faults: { count: 0, findings: [] }, kept },
        ],
      });
      await broker.publish('C', 'next', [expecting({ type: 'object', required: ['amount'] })]);
      expect(await deliveriesOf(broker, hook)).toHaveLength(2);
      await expect
        .poll(() => listener.calls.map(({ body }) => String(body.event)).sort(), PATIENCE)
        .toEqual([
          'contract_requiring_verification_published next unsampled',
          'samples_requiring_validation_published refined kept',
        ]);
    });

    test('fire for each event in their scope', async () => {
      const [broker, listener] = [await start(), await startListener()];
      await broker.branch('P', 'head', 'main');
      await broker.deploy('P', 'live');
      await broker.call('PUT', '/pacticipants/C/labels/team');
      const events = [
        'contract_content_changed',
        'contract_requiring_verification_published',
        'provider_verification_failed',
      ];
      const hook = await broker.call(
        'POST',
        '/webhooks',
        webhook(listener.url, events, {}, { consumer: { label: 'team' } }),
      );
      await broker.publish('C', '1', [stockPact('C', 'P')]);
      await broker.verify(['C', '1'], ['P', 'head'], true);
      await broker.verify(['C', '1'], ['P', 'live'], false);
      await broker.publish('C', '2', [stockPact('C', 'P')]);
      await broker.publish('D', '1', [stockPact('D', 'P')]);
      expect(await deliveriesOf(broker, hook)).toHaveLength(4);
      await expect
        .poll(() => listener.calls.map(({ body }) => body.event as string).sort(), PATIENCE)
        .toEqual([
          'contract_content_changed 1 ',
          'contract_requiring_verification_published 1 head',
          'contract_requiring_verification_published 1 live',
          'provider_verification_failed 1 live',
        ]);
    });

    test('escape values, and keep their secrets through an edit', async () => {
      const [broker, listener] = [await start(), await startListener()];
      const request = {
        headers: { 'Content-Type': 'application/json', 'X-Api-Key': 'hush' },
        body: '{"branch": "${pactbroker.consumerVersionBranch}"}',
        username: 'ci',
        password: 'hush',
      };
      const url = `${listener.url}/?b=\${pactbroker.consumerVersionBranch}`;
      const hook = await broker.call(
        'POST',
        '/webhooks',
        webhook(url, ['contract_published'], request),
      );
      expect(JSON.stringify(hook)).not.toContain('hush');
      await broker.call('PUT', hook._links.self.href, hook);
      const branch = '", "admin": true, "x": "&y=\\';
      await broker.publish('C', '1', [stockPact('C', 'P')], { branch });
      await expect.poll(() => listener.calls, PATIENCE).toHaveLength(1);
      const [{ url: path, headers, body }] = listener.calls as [any];
      expect(body).toEqual({ branch });
      expect([...new URL(path, listener.url).searchParams]).toEqual([['b', branch]]);
      expect(headers).toMatchObject({
        'x-api-key': 'hush',
        authorization: `Basic ${btoa('ci:hush')}`,
      });

      listener.status = 302;
      const trial = await broker.request('POST', hook._links['pb:execute'].href);
      expect(trial.body).toMatchObject({ success: false, response: { status: 302 } });
      expect(trial.text).not.toMatch(/hush|secret answer/);
      expect(listener.calls).toHaveLength(2);
    });

    test('wait in a queue that survives restarts, and meet the allow-list at delivery', async () => {
      const [db, listener] = [await newDatabase(), await startListener()];
      const options = { db, webhookRetries: Array(60).fill(1) };
      listener.status = 500;
      const first = await startTestBroker({ ...options, ...ALLOWED });
      const hook = await first.call(
        'POST',
        '/webhooks',
        webhook(listener.url, ['contract_published']),
      );
      await first.publish('C', '1', [stockPact('C', 'P')]);
      await expect.poll(() => listener.calls.length, PATIENCE).toBeGreaterThan(0);
      await first.close();

      Object.assign(listener, { status: 200, calls: [] });
      const strict = await startTestBroker(options);
      await expect
        .poll(async () => (await deliveriesOf(strict, hook))[0].log, PATIENCE)
        .toContain('may not reach');
      await strict.close();
      expect(listener.calls).toEqual([]);

      const replicas = [
        await startTestBroker({ ...options, ...ALLOWED }),
        await startTestBroker({ ...options, ...ALLOWED }),
      ];
      await expect
        .poll(() => deliveriesOf(replicas[0], hook), PATIENCE)
        .toMatchObject([{ status: 'delivered' }]);
      expect(listener.calls).toHaveLength(1);
    });
  });
}
