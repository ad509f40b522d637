import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startTestBroker, stockPact } from '../support/broker.ts';
import { ROOT } from '../support/cli.ts';
import { serve } from '../support/http-server.ts';
import { messageOf, pactOf } from '../support/pacts.ts';
import { startPostgres } from '../support/postgres.ts';
import { describePage, readersProject } from './page.ts';
import { runBroker } from './running-broker.ts';

let postgres;
beforeAll(async () => void (postgres = await startPostgres()));
afterAll(() => postgres.remove());

const withDatabase = (command, db) => command.replace(/'?postgres:\S+/, `'${db}'`);

describePage('docs/broker/api.md', (block) => {
  test('the samples of a result count', async () => {
    const broker = await startTestBroker();
    await broker.publish('billing', '1', [
      pactOf('billing', 'shop', [messageOf('billing.request', {})]),
    ]);
    const { _links } = await broker.call('GET', '/pacts/provider/shop/consumer/billing/latest');
    await broker.call('POST', _links['pb:publish-verification-results'].href, block('"runId"'));
    const { matrix } = await broker.matrix('billing', '1', 'latest=true');
    expect(matrix[0].agentPact.routes).toMatchObject([
      { tested: { status: 'failed', samples: 50, failed: 1 } },
    ]);
  });
});

describePage('docs/broker/webhooks.md', (block) => {
  // Nothing is published here, so nothing is sent.
  test('the webhook is allowed by the flag', async () => {
    const broker = await runBroker(readersProject(), block('--webhook-host'));
    await broker.call('POST', '/pacticipants', { name: 'orchestrator' });
    expect((await broker.request('POST', '/webhooks', block('"events"'))).status).toBe(201);
  });

  test('the webhook names the pact and the version that has to verify it', async () => {
    const calls = [];
    const url = await serve(async (request, response) => {
      calls.push(JSON.parse(await text(request)));
      response.end();
    });
    const broker = await startTestBroker({ webhookHost: ['127.0.0.1'] });
    await broker.branch('orchestrator', '4f2a1c', 'main');
    await broker.call(
      'POST',
      '/webhooks',
      block('"events"').replace('https://api.github.com', url),
    );
    await broker.publish('billing', '1', [stockPact('billing', 'orchestrator')]);
    await expect
      .poll(() => calls, { timeout: 30_000 })
      .toMatchObject([{ client_payload: { sha: '4f2a1c' } }]);
    expect(await broker.call('GET', calls[0].client_payload.pact)).toMatchObject({
      consumer: { name: 'billing' },
    });
  });
});

// With no container engine, `up` becomes `config`, and `exec` runs its command on this machine.
const DOCKER = String.raw`#!/bin/sh
case "$*" in
  *" exec -T broker "*) cd "$CHECKOUT" && exec $(echo "$*" | sed 's/.* exec -T broker //') ;;
  *) exec docker-compose $(echo "$*" | sed 's/^compose //; s/ up .*/ config --format json/') ;;
esac`;

const fromCheckout = (file) => readFileSync(join(ROOT, file), 'utf8');

describePage('docs/broker/hosting.md', (block) => {
  test('a broker starts with no set-up, is cleaned, and moves to PostgreSQL', async () => {
    const project = readersProject();
    const [command, shown] = block('listening on').split('\n');
    const broker = await runBroker(project, command);
    expect(`# ${broker.announcement.replace(/\d+$/, '9292')}`).toBe(shown);
    await broker.publish('billing', '1', [stockPact('billing', 'shop')]);
    expect(await project.sh(block('broker clean'))).toContain('Would remove 0 versions');

    const db = await postgres.createDatabase();
    await project.sh(withDatabase(block('broker import'), db));
    expect(await (await startTestBroker({ db })).forVerification('shop')).toHaveLength(1);
  });

  test('a broker starts and stops inside a program', async () => {
    expect(await readersProject().program(block('startBroker'))).toMatch(
      /^http:\/\/127.0.0.1:\d+\n$/,
    );
  });

  const checkout = (variables) =>
    readersProject(
      {
        'node_modules/.bin/docker': DOCKER,
        'broker-compose.yml': fromCheckout('broker-compose.yml'),
      },
      { CHECKOUT: ROOT, ...variables },
    );

  test('Compose finds the secrets that are made for it', async () => {
    const project = checkout();
    const secret = expect.stringMatching(/^[\da-f]{64}$/);
    const { services } = JSON.parse(await project.sh(block('umask')));
    expect(Object.keys(services)).toEqual(['broker', 'postgres']);
    expect(services.broker.environment).toMatchObject({
      PGPASSWORD: secret,
      AGENT_PACT_WRITE_TOKEN: secret,
    });
    expect(JSON.parse(await project.sh(block('--profile nats'))).services.nats.environment).toEqual(
      { NATS_TOKEN: secret },
    );
  });

  test('the image is run with its own port and volume', () => {
    const [port, volume] = ['EXPOSE', 'VOLUME'].map(
      (word) => new RegExp(`^${word} (.*)`, 'm').exec(fromCheckout('Dockerfile'))[1],
    );
    expect(block('docker run')).toContain(`:${port} -v agent-pact:${volume} `);
  });

  test('a broker on PostgreSQL is backed up while it runs', async () => {
    const db = await postgres.createDatabase();
    const project = checkout({ AGENT_PACT_DB: db });
    const broker = await runBroker(project, withDatabase(block('PGPASSWORD='), db));
    await broker.publish('billing', '1', [stockPact('billing', 'shop')]);
    await project.sh(block('exec -T'));
    expect(await project.sh('agent-pact broker import broker.jsonl --db copy.sqlite')).toContain(
      'Imported 7 rows',
    );
  });
});
