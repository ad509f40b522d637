import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { commandFor } from '../support/broker-command.ts';
import { startTestBroker, stockPact } from '../support/broker.ts';
import { serve } from '../support/http-server.ts';
import { messageOf, pactOf } from '../support/pacts.ts';

const PACT = stockPact('billing', 'shop');
const ON_BRANCH = { AGENT_PACT_BRANCH: 'feat/x' };
// A build of a git tag is on no branch.
const ON_NO_BRANCH = { AGENT_PACT_BRANCH: '', GITHUB_HEAD_REF: '', GITHUB_REF: 'refs/tags/v1' };

const namesOf = (list: { name: string }[]) => list.map(({ name }) => name).toSorted();

/** Versions 1 to 4 of billing, of which only 1 fails with shop 1. That is live, and on main. */
async function fleet() {
  const broker = await startTestBroker();
  const labels = [
    { branch: 'main', tags: ['stable'] },
    { branch: 'main', tags: ['stable'] },
    { branch: 'feat/x', tags: ['beta'] },
    { branch: 'feat/y' },
  ];
  for (const [index, more] of labels.entries()) {
    const version = String(index + 1);
    await broker.publish('billing', version, [stockPact('billing', 'shop', version)], more);
    await broker.verify(['billing', version], ['shop', '1'], index > 0);
  }
  await broker.branch('shop', '1', 'main');
  await broker.deploy('shop', '1');
  return { broker, cli: commandFor(broker.url) };
}

interface Row {
  consumer: { version: { number: string } };
  provider: { version: { number: string } };
  ignored?: boolean;
}

const judged = ({ matrix }: { matrix: Row[] }, end: 'consumer' | 'provider') =>
  matrix.flatMap((row) => (row.ignored ? [] : row[end].version.number)).toSorted();

test.each(['can-i-deploy --to-environment prod', 'can-i-merge'])(
  '%s judges the versions that its flags choose',
  async (command) => {
    const { cli } = await fleet();
    const cases: [flags: string, versions: string[], status?: number][] = [
      ['--version 1', ['1'], 1],
      ['--latest', ['4']],
      ['--latest stable', ['2']],
      ['--tag beta', ['3']],
      ['--branch feat/x --latest', ['3']],
      ['--main-branch', ['2']],
      ['--all stable', ['1', '2'], 1],
      ['--version 1 --ignore shop --version 1', []],
      ['--version 1 --ignore shop --version 2 --dry-run', ['1']],
    ];
    await Promise.all(
      cases.map(async ([flags, versions, status]) => {
        const { json } = await cli(`${command} --pacticipant billing ${flags} --json`, status);
        expect(judged(json, 'consumer'), flags).toEqual(versions);
      }),
    );
  },
);

test('--to judges against a tag, and can-i-merge asks again', async () => {
  const { broker, cli } = await fleet();
  await broker.call('PUT', '/pacticipants/shop/versions/2/tags/next');
  await broker.branch('shop', '3', 'main');
  const [tagged, merging] = await Promise.all([
    cli('can-i-deploy -a billing -e 2 --to next --json', 3),
    cli('can-i-merge -a billing -e 2 --retry-while-unknown 2 --retry-interval 0.01', 3),
  ]);
  expect(judged(tagged.json, 'provider')).toEqual(['2']);
  expect(merging.stderr).toContain('Asking again in 0.01 s (2 of 2)');
});

test('flags that choose different versions are refused, and neither is dropped', async () => {
  const cli = commandFor((await startTestBroker()).url);
  const lines = [
    'can-i-merge -a billing --all stable --latest',
    'can-i-merge -a billing --all stable --version 2',
    'can-i-merge -a billing --all stable --branch main',
    'can-i-merge -a billing --branch feat/x --tag stable',
    'can-i-merge -a billing --branch feat/x --main-branch',
    'describe-version -a billing --version 1 --latest beta',
    'publish -a billing -e 1',
  ];
  await Promise.all(
    lines.map(async (line) =>
      expect((await cli(line, 2)).stderr).toMatch(/a second version|cannot be used with/),
    ),
  );
});

test('--custom-header goes with each request, and --verbose lists them', async () => {
  const seen: unknown[] = [];
  const url = await serve(({ headers }, response) => {
    seen.push([headers['x-gate'], headers['x-team']]);
    response.end('{}');
  });
  const { stderr } = await commandFor(url)(
    'create-or-update-pacticipant --name shop --custom-header X-Gate:a:b --custom-header X-Team:c --verbose',
  );
  expect(stderr).toBe('GET /pacticipants/shop 200\nPATCH /pacticipants/shop 200\n');
  expect(seen).toEqual([
    ['a:b', 'c'],
    ['a:b', 'c'],
  ]);
});

test.each(['--broker-token secret', '--broker-username ci --broker-password secret'])(
  'the commands that read contracts get them with %s',
  async (flags) => {
    const broker = await startTestBroker({ writeToken: 'secret' });
    const pact = pactOf('billing', 'shop', [messageOf('order', { type: 'object' })]);
    await broker.publish('billing', '1', [pact], { branch: 'main' });
    const cli = commandFor(broker.url, {
      'traffic.jsonl': { from: 'shop', to: 'billing', type: 'order', body: 'text' },
    });
    const [verified, replayed, generated] = await Promise.all([
      cli(`verify --sender shop --command true --json ${flags}`, 1),
      cli(`replay traffic.jsonl --json ${flags}`, 1),
      cli(`generate docs --json ${flags}`),
    ]);
    expect(verified.json.interactions).toMatchObject([{ receiver: 'billing' }]);
    expect(replayed.json.violations).toBe(1);
    expect(generated.stdout).toContain('billing');
  },
);

test('publish takes its folders, agent, labels and build address from flags', async () => {
  const broker = await startTestBroker();
  const files = {
    'ours/a.json': PACT,
    'shapes/billing/sends/bill.schema.json': { type: 'object' },
    'shapes/mailer/sends/mail.schema.json': { type: 'object' },
  };
  const buildUrl = `${broker.url}/builds/7`;
  await commandFor(
    broker.url,
    files,
  )(
    `publish --pacts ours --schemas shapes --pacticipant billing --consumer-app-version 1 --branch feat/x --tag a,b c --tag-with-git-branch --build-url ${buildUrl}`,
  );
  const version = await broker.call('GET', '/pacticipants/billing/versions/1');
  expect(version).toMatchObject({ buildUrl, _embedded: { branchVersions: [{ name: 'feat/x' }] } });
  expect(namesOf(version._embedded.tags)).toEqual(['a', 'b', 'c', 'feat/x']);
  expect(await broker.call('GET', '/pacticipants/billing/versions/1/agent-pact')).toMatchObject({
    schemas: [{ type: 'bill' }],
  });
  const { _embedded } = await broker.call('GET', '/pacticipants');
  expect(namesOf(_embedded.pacticipants)).toEqual(['billing', 'shop']);
});

test('an environment is made, changed and removed by its identifier', async () => {
  const broker = await startTestBroker();
  const cli = commandFor(broker.url);
  const contact = (emailAddress: string) => ({ name: 'Ops', details: { emailAddress } });
  const { json: made } = await cli(
    'create-environment --name lab --display-name Lab --no-production --contact-name Ops --contact-email-address a@example.com --json',
  );
  expect(made).toMatchObject({ production: false, contacts: [contact('a@example.com')] });
  const update = async (flags: string) =>
    (await cli(`update-environment --uuid ${made.uuid} ${flags} --json`)).json;
  expect(await update('--production --contact-email-address b@example.com')).toMatchObject({
    production: true,
    contacts: [contact('b@example.com')],
  });
  await update('--no-production --name test --contact-name Dev');
  expect((await cli(`describe-environment --uuid ${made.uuid} --json`)).json).toMatchObject({
    name: 'test',
    displayName: 'Lab',
    production: false,
    contacts: [{ ...contact('b@example.com'), name: 'Dev' }],
  });
  await cli(`delete-environment --uuid ${made.uuid}`);
  expect((await broker.call('GET', '/environments'))._embedded.environments).toEqual([]);
});

test('--repository-url is set, changed and otherwise kept', async () => {
  const broker = await startTestBroker();
  const cli = commandFor(broker.url);
  for (const [flags, repositoryUrl] of [
    ['--repository-url https://example.com/shop', 'https://example.com/shop'],
    ['--repository-url git@example.com:shop.git', 'git@example.com:shop.git'],
    ['--display-name Shop', 'git@example.com:shop.git'],
  ]) {
    await cli(`create-or-update-pacticipant --name shop ${flags}`);
    expect(await broker.call('GET', '/pacticipants/shop')).toMatchObject({ repositoryUrl });
  }
});

test('a new version is tagged with its branch, which must be known', async () => {
  const broker = await startTestBroker();
  const line = 'create-version-tag -a shop -e 1 -t a --tag-with-git-branch --auto-create-version';
  const refused = await commandFor(broker.url, {}, ON_NO_BRANCH)(line, 2);
  expect(refused.stderr).toContain('finds no branch');
  const cli = commandFor(broker.url, {}, ON_BRANCH);
  await cli(line);
  await broker.branch('shop', '2', 'main');
  const { json } = await cli('describe-version -a shop --version 1 --json');
  expect(namesOf(json._embedded.tags)).toEqual(['a', 'feat/x']);
});

test('--no-error-when-not-found takes back --error-when-not-found', async () => {
  const { cli } = await fleet();
  const { json } = await cli(
    'delete-branch -a shop --branch gone --error-when-not-found --no-error-when-not-found --json',
  );
  expect(json.deleted).toBe(false);
});

test('each event flag and each scope decides when a webhook fires', async () => {
  const broker = await startTestBroker({ webhookHost: ['127.0.0.1'], webhookMethod: ['PUT'] });
  const cli = commandFor(broker.url);
  const fired: string[] = [];
  const url = await serve((request, response) => {
    fired.push(request.url!);
    response.end();
  });
  await broker.branch('shop', '1', 'main');
  await broker.branch('billing', '1', 'main');
  await broker.call('PUT', '/pacticipants/billing/labels/money');
  await broker.call('PUT', '/pacticipants/shop/labels/sales');

  // The three publications and three results below set each off this often.
  const firings = Object.entries({
    '--contract-published': 3,
    '--contract-content-changed': 1,
    '--contract-requiring-verification-published': 2,
    '--provider-verification-published': 3,
    '--provider-verification-succeeded': 2,
    '--provider-verification-failed': 1,
    '--contract-published --consumer-label money --provider-label sales': 3,
    '--contract-published --consumer-label sales': 0,
    '--contract-published --provider-label money': 0,
    '--contract-published --consumer shop': 0,
  });
  const uuids = await Promise.all(
    firings.map(async ([flags], index) => {
      const command =
        index % 2 ? 'create-webhook' : `create-or-update-webhook --uuid webhook-number-0${index}`;
      return (await cli(`${command} ${url}/${index} --request PUT ${flags} --json`)).json.uuid;
    }),
  );
  await broker.publish('billing', '1', [PACT]);
  await broker.publish('billing', '2', [PACT]);
  for (const success of [false, true, true]) {
    await broker.verify(['billing', '1'], ['shop', '1'], success);
  }
  await broker.publish('billing', '3', [PACT]);

  // A delivery is queued with its event, so the queue also shows what will never fire.
  for (const [index, [flags, times]] of firings.entries()) {
    const { deliveries } = await broker.call('GET', `/webhooks/${uuids[index]}/deliveries`);
    expect(deliveries, flags).toHaveLength(times);
    await expect
      .poll(() => fired.filter((path) => path === `/${index}`), { timeout: 10_000 })
      .toHaveLength(times);
  }
});

test('create-or-update-webhook replaces the webhook of its --uuid', async () => {
  const broker = await startTestBroker({ webhookHost: ['127.0.0.1'] });
  const cli = commandFor(broker.url);
  const sent: unknown[] = [];
  const url = await serve(async (request, response) => {
    sent.push([request.headers['x-team'], request.headers.authorization, await text(request)]);
    response.end();
  });
  const save = `create-or-update-webhook ${url} --uuid webhook-number-one`;
  await cli(`${save} --contract-published --consumer-label money`);
  await cli(
    `${save} --provider-verification-failed --description Alarm --header X-Team:a --data text --user u:p`,
  );
  const saved = await broker.call('GET', '/webhooks/webhook-number-one');
  expect(saved.consumer).toBeUndefined();
  expect(saved).toMatchObject({
    description: 'Alarm',
    events: [{ name: 'provider_verification_failed' }],
  });
  await broker.call('POST', '/webhooks/webhook-number-one/execute');
  expect(sent).toEqual([['a', `Basic ${btoa('u:p')}`, 'text']]);
});
