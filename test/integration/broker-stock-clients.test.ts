import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { MessageProviderPact } from '@pact-foundation/pact';
import { expect, test } from 'vitest';
import { startTestBroker } from '../support/broker.ts';
import { ROOT, run } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { serve } from '../support/http-server.ts';

const TOKEN = 'a-token-for-writing-0123456789';
const USER = { username: 'ci', password: 'a-password-for-writing-0123456789' };

// Names and versions that need escaping in a path and in a query.
const [CONSUMER, PROVIDER, BRANCH] = ['Billing Agent', 'orchestrator', 'feat/new-field'];
const [V1, V2] = ['1.0.0+a1', '2.0.0+b2'];

const pactFor = (contents) => ({
  consumer: { name: CONSUMER },
  provider: { name: PROVIDER },
  messages: [
    {
      description: 'an invoice',
      providerStates: [{ name: 'a customer owes money' }],
      contents,
      matchingRules: { body: { $: { matchers: [{ match: 'type' }] } } },
      metadata: { contentType: 'application/json' },
    },
  ],
  metadata: { pactSpecification: { version: '3.0.0' } },
});

async function webhookReceiver() {
  const bodies = [];
  const url = await serve(async (request, response) => {
    bodies.push(JSON.parse(await text(request)));
    response.end();
  });
  return { url: `${url}/hook`, bodies };
}

/**
 * The stock command, on a broker of its own. Rust signs in with a token, Ruby with a password. It is
 * a team's, except for environments.
 */
async function stockCommand(language) {
  const broker = await startTestBroker({
    writeToken: TOKEN,
    writeUsername: USER.username,
    writePassword: USER.password,
    webhookHost: ['127.0.0.1'],
  });
  const cwd = folderWith({
    'v1/pact.json': pactFor({ customerId: 'c-1' }),
    'v2/pact.json': pactFor({ customerId: 'c-1', amount: 12 }),
  });
  const team = { team: 'billing', agents: [CONSUMER, PROVIDER] };
  const { token } = await broker.call('POST', '/agent-pact/tokens', team);
  const envFor = (isAdministrator) => ({
    PACT_BROKER_BASE_URL: broker.url,
    PACT_DISABLE_WARNINGS: 'true',
    ...(language === 'rust'
      ? { PACT_BROKER_TOKEN: isAdministrator ? TOKEN : token }
      : {
          PACT_BROKER_USERNAME: USER.username,
          PACT_BROKER_PASSWORD: isAdministrator ? USER.password : token,
        }),
  });
  const program = join(ROOT, `test/peers/node_modules/pact-cli-${language}/bin/pact-broker.js`);
  const exitingWith =
    (expected) =>
    async (...args) => {
      const { status, stdout, stderr } = await run(process.execPath, [program, ...args], {
        cwd,
        env: envFor(args[0].endsWith('-environment')),
      });
      expect(status, `${args.join(' ')}\n${stdout}${stderr}`).toBe(expected);
      return stdout + stderr;
    };
  const read = (path) =>
    fetch(broker.url + path, { headers: { authorization: `Bearer ${TOKEN}` } });
  return { url: broker.url, cwd, token, read, succeeds: exitingWith(0), fails: exitingWith(1) };
}

function verifyWithPactJs({ url, token }, providerVersion, message, options = {}) {
  return new MessageProviderPact({
    provider: PROVIDER,
    providerVersion,
    providerVersionBranch: 'main',
    pactBrokerUrl: url,
    pactBrokerToken: token,
    publishVerificationResult: true,
    consumerVersionSelectors: [{ mainBranch: true }, { deployedOrReleased: true }],
    messageProviders: { 'an invoice': () => message },
    stateHandlers: { 'a customer owes money': async () => {} },
    logLevel: 'error',
    ...options,
  }).verify();
}

test.each(['rust', 'ruby'])(
  'the %s command and the pact-js verifier take a change to production',
  async (language) => {
    const { url, token, read, succeeds, fails } = await stockCommand(language);
    const consumer = (version) => ['--pacticipant', CONSUMER, '--version', version];
    const provider = (version) => ['--pacticipant', PROVIDER, '--version', version];
    const [there, toThere] = [
      ['--environment', 'prod'],
      ['--to-environment', 'prod'],
    ];

    await succeeds('create-environment', '--name', 'prod', '--production');
    await succeeds(
      'publish',
      'v1',
      '--consumer-app-version',
      V1,
      '--branch',
      'main',
      '--tag',
      'stable',
    );
    await fails('publish', 'v2', '--consumer-app-version', V1, '--branch', 'main');
    await verifyWithPactJs(
      { url, token },
      'p1',
      { customerId: 'c-9' },
      { providerVersionTags: ['stable'] },
    );
    await fails('can-i-deploy', ...consumer(V1), ...toThere);
    await succeeds(
      'record-deployment',
      ...provider('p1'),
      ...there,
      '--application-instance',
      'blue',
    );
    await succeeds('can-i-deploy', ...consumer(V1), ...toThere);
    await succeeds(
      'can-i-deploy',
      '--pacticipant',
      CONSUMER,
      '--latest',
      'stable',
      '--to',
      'stable',
    );
    await succeeds('can-i-merge', ...consumer(V1));
    await succeeds('record-release', ...consumer(V1), ...there);

    // The new pact is work in progress: its failure is published, and does not fail the provider.
    await succeeds('publish', 'v2', '--consumer-app-version', V2, '--branch', BRANCH);
    const wip = { enablePending: true, includeWipPactsSince: '2020-01-01' };
    await verifyWithPactJs({ url, token }, 'p1', { customerId: 'c-9' }, wip);
    const matrix = await (
      await read(
        `/matrix?q[][pacticipant]=${CONSUMER}&q[][version]=${encodeURIComponent(V2)}&environment=prod`,
      )
    ).json();
    expect(matrix.summary).toMatchObject({ deployable: false, failed: 1 });
    await fails('can-i-deploy', ...consumer(V2), ...toThere);
    await succeeds('can-i-deploy', ...consumer(V2), ...toThere, '--ignore', PROVIDER);
    await fails('can-i-merge', ...consumer(V2));

    // While the old provider is still live on one instance, the fix is not enough.
    await verifyWithPactJs({ url, token }, 'p2', { customerId: 'c-9', amount: 5 }, wip);
    await succeeds('can-i-deploy', ...provider('p2'), ...toThere);
    await succeeds(
      'record-deployment',
      ...provider('p2'),
      ...there,
      '--application-instance',
      'green',
    );
    await fails('can-i-deploy', ...consumer(V2), ...toThere);
    await succeeds(
      'record-undeployment',
      '--pacticipant',
      PROVIDER,
      ...there,
      '--application-instance',
      'blue',
    );
    await succeeds('can-i-deploy', ...consumer(V2), ...toThere);

    await expect(
      verifyWithPactJs({ url, token }, 'p3', { customer_id: 'c-9' }, { enablePending: true }),
    ).rejects.toThrow(/customerId|failed/i);
    await fails('can-i-deploy', ...provider('p3'), ...toThere);
    await succeeds('record-support-ended', ...consumer(V1), ...there);
    await succeeds('can-i-deploy', ...provider('p3'), ...toThere);
  },
);

test.each(['rust', 'ruby'])(
  'the %s command manages environments, agents, versions and webhooks',
  async (language) => {
    const { read, cwd, succeeds } = await stockCommand(language);
    // The Rust command puts a branch into a path without escaping its slashes.
    const branch = 'new-field';
    const agent = ['--pacticipant', CONSUMER];
    const agentPath = `/pacticipants/${encodeURIComponent(CONSUMER)}`;

    const environments = async () =>
      (await (await read('/environments')).json())._embedded.environments;
    await succeeds('create-environment', '--name', 'lab', '--contact-name', 'Platform');
    const { uuid } = (await environments()).find(({ name }) => name === 'lab');
    await succeeds(
      'update-environment',
      '--uuid',
      uuid,
      '--name',
      'lab',
      '--display-name',
      'The Lab',
    );
    expect(await succeeds('describe-environment', '--uuid', uuid)).toContain('The Lab');
    expect(await succeeds('list-environments')).toContain(uuid);
    await succeeds('delete-environment', '--uuid', uuid);
    expect(await environments()).not.toContainEqual(expect.objectContaining({ uuid }));

    await succeeds('create-or-update-pacticipant', '--name', CONSUMER);
    await succeeds('create-or-update-pacticipant', '--name', CONSUMER, '--main-branch', 'trunk');
    expect(await succeeds('describe-pacticipant', '--name', CONSUMER)).toContain('trunk');
    expect(await succeeds('list-pacticipants')).toContain(CONSUMER);

    await succeeds('publish', 'v1', '--consumer-app-version', V1, '--branch', 'trunk');
    await succeeds('create-version-tag', ...agent, '--version', V1, '--tag', 'stable');
    await succeeds(
      'create-or-update-version',
      ...agent,
      '--version',
      V2,
      '--branch',
      branch,
      '--tag',
      'next',
    );
    expect(await succeeds('describe-version', ...agent, '--version', V2)).toContain('next');
    expect(await succeeds('describe-version', ...agent, '--latest')).toContain(V2);
    expect(await succeeds('describe-version', ...agent, '--latest', 'stable')).toContain(V1);
    expect(await succeeds('list-latest-pact-versions')).toContain(PROVIDER);
    const branchPath = `${agentPath}/branches/${branch}`;
    expect((await read(branchPath)).status).toBe(200);
    await succeeds('delete-branch', ...agent, '--branch', branch);
    expect((await read(branchPath)).status).toBe(404);

    const receiver = await webhookReceiver();
    const hook = ['--uuid', '5f0c1c1e-7d0a-4b53-9a55-1f1f0a7c2b11'];
    const webhook = [
      receiver.url,
      '--request',
      'POST',
      '--header',
      'Content-Type: application/json',

      '--data',
      '{"consumer":"${pactbroker.consumerName}"}',
      '--provider',
      PROVIDER,
      '--contract-published',
    ];
    await succeeds('create-webhook', ...webhook);
    await succeeds('create-or-update-webhook', ...webhook, ...hook);
    await succeeds('create-or-update-webhook', ...webhook, ...hook, '--description', 'Changed');
    await succeeds('test-webhook', ...hook);
    expect(receiver.bodies).toEqual([{ consumer: CONSUMER }]);
    if (language === 'ruby') return;

    // Only the Rust command has these.
    await succeeds('delete-webhook', ...hook);
    expect((await read(`/webhooks/${hook[1]}`)).status).toBe(404);
    await succeeds('delete-version-tag', ...agent, '--version', V1, '--tag', 'stable');
    expect((await read(`${agentPath}/latest-version/stable`)).status).toBe(404);
    expect(await succeeds('provider-states', 'list', '--provider', PROVIDER)).toContain(
      'a customer owes money',
    );
    for (const ofConsumer of [[], ['--consumer', CONSUMER]]) {
      for (const variant of [
        [],
        ['--latest'],
        ['--branch', 'trunk'],
        ['--branch', 'trunk', '--latest'],
      ]) {
        expect(
          await succeeds(
            'get-pacts',
            '--provider',
            PROVIDER,
            ...ofConsumer,
            ...variant,
            '--output',
            'json',
          ),
        ).toContain(CONSUMER);
      }
    }
    await succeeds('get-pacts', '--provider', PROVIDER, '--download', '--download-dir', 'fetched');
    expect(readdirSync(join(cwd, 'fetched'))).toHaveLength(1);
  },
);
