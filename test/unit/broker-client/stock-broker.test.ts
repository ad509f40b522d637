// The server here answers in the shapes of Pact Broker 2.120, and has none of our relations.
import { describe, expect, test } from 'vitest';
import { openBroker } from '../../../src/broker/client/broker.ts';
import { fetchLiveContracts, publishReplay } from '../../../src/broker/client/live-contracts.ts';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { fakeServer } from './fake-server.ts';

const end = (name, number) => ({ name, version: number ? { number } : null });
const row = (version, success) => ({
  consumer: end('C', '1'),
  provider: end('P', version),
  verificationResult: success === undefined ? null : { success },
});
const matrix = (deployable, ...rows) => ({
  summary: { deployable, reason: 'Because.' },
  matrix: rows,
});
const live = (name, number) => ({ _embedded: { pacticipant: { name }, version: { number } } });

async function stockBroker(routes, released = [live('P', '2')]) {
  const server = await fakeServer({
    'GET /': { _links: {} },
    'GET /environments': { _embedded: { environments: [{ name: 'prod', uuid: 'e' }] } },
    'GET /environments/e/deployed-versions/currently-deployed': {
      _embedded: { deployedVersions: [] },
    },
    'GET /environments/e/released-versions/currently-supported': {
      _embedded: { releasedVersions: released },
    },
    ...routes,
  });
  const cli = (line, options) => agentPact([...line.split(' '), '-b', server.url], options);
  return { ...server, cli };
}

const ASK = 'can-i-deploy -a C -e 1 --to-environment prod';

describe('can-i-deploy', () => {
  test('asks for every row and every provider version, and says what is missing', async () => {
    const broker = await stockBroker({ 'GET /matrix': matrix(true, row('2', true)) });
    const { status, stdout } = await broker.cli(ASK);
    expect(status).toBe(0);
    expect(stdout).toContain('keeps no pooled samples, proofs, replay summaries or waivers');
    expect(broker.sentTo('GET /matrix')[0].query).toBe(
      '?q[][pacticipant]=C&q[][version]=1&latestby=cvpv&limit=1000000&environment=prod',
    );
  });

  test('a live provider version without a row makes a yes unknown, unless it is ignored', async () => {
    const broker = await stockBroker({ 'GET /matrix': matrix(true, row('2', true)) }, [
      live('P', '1'),
      live('P', '2'),
    ]);
    const { status, json } = await broker.cli(`${ASK} --json`);
    expect(status).toBe(3);
    expect(json).toMatchObject({ ok: false, summary: { deployable: null, unknown: 1 } });
    expect(json.matrix[1]).toEqual(row('1'));
    expect((await broker.cli(`${ASK} --ignore P -e 1`)).status).toBe(0);
  });

  test('a flag wins over a variable, also where they hold the same text', async () => {
    const broker = await stockBroker({ 'GET /matrix': matrix(true) });
    const env = { AGENT_PACT_BROKER_USERNAME: 'ci', AGENT_PACT_BROKER_TOKEN: 'token' };
    await broker.cli(`${ASK} -u ci -p secret`, { env });
    expect(broker.requests[0].headers.authorization).toBe(`Basic ${btoa('ci:secret')}`);
  });

  test('a failure beside a missing result is no, and is not waited for', async () => {
    const broker = await stockBroker({ 'GET /matrix': matrix(null, row('2', false), row()) });
    expect((await broker.cli(`${ASK} --retry-while-unknown 5`)).status).toBe(1);
    expect((await broker.cli(`${ASK} --dry-run`)).status).toBe(0);
  });

  test('waits while the answer is unknown', async () => {
    const answers = [matrix(null, row()), matrix(null, row()), matrix(true, row('2', true))];
    const broker = await stockBroker({ 'GET /matrix': () => ({ body: answers.shift() }) });
    const { status, json } = await broker.cli(
      `${ASK} --retry-while-unknown 9 --retry-interval 0 -o json`,
    );
    expect([status, json.answer, answers]).toEqual([0, 'yes', []]);
  });

  test('each version flag belongs to the name before it', async () => {
    const broker = await stockBroker({ 'GET /matrix': matrix(true) });
    await broker.cli('can-i-merge --branch b -a C --ignore X -e 7 -a P --latest', {
      env: { PACT_BROKER_CAN_I_DEPLOY_IGNORE: 'Y' },
    });
    expect(broker.sentTo('GET /matrix')[0].query.split('&')).toEqual([
      '?q[][pacticipant]=C',
      'q[][branch]=b',
      'q[][latest]=true',
      'q[][pacticipant]=P',
      'q[][latest]=true',
      'ignore[][pacticipant]=X',
      'ignore[][version]=7',
      'ignore[][pacticipant]=Y',
      'latestby=cvpv',
      'limit=1000000',
      'mainBranch=true',
      'latest=true',
    ]);
  });

  test.each([
    ['can-i-deploy -a C --version= --to-environment prod', 'It is empty'],
    ['can-i-deploy -a C -e 1 --to-environment=', 'It is empty'],
    ['can-i-deploy -a C -e 1 --latest', 'second version of C'],
    [ASK, 'GET /matrix is malformed: /summary must be an object'],
  ])('%s could not run', async (line, reason) => {
    const { status, stderr } = await (await stockBroker({ 'GET /matrix': {} })).cli(line);
    expect([status, stderr]).toEqual([2, expect.stringContaining(reason)]);
  });
});

const pact = (...descriptions) => ({
  consumer: { name: 'C' },
  provider: { name: 'P' },
  messages: descriptions.map((description) => ({ description, contents: { n: 1 } })),
  metadata: { pactSpecification: { version: '3.0.0' } },
});

describe('publish', () => {
  test('joins the files of one pair, and leaves the schemas of other agents alone', async () => {
    const broker = await stockBroker({ 'POST /contracts/publish': {} });
    const cwd = folderWith({
      'out/1.json': pact('a'),
      'out/2.json': pact('a', 'b'),
      'schemas/P/sends/t.schema.json': {},
    });
    const { status, stdout } = await broker.cli('publish out/*.json -a 1 --branch main -t x,y -g', {
      cwd,
    });
    expect([status, stdout]).toEqual([0, expect.stringContaining('keeps no published schemas')]);
    const [{ body }, ...others] = broker.requests.filter(({ line }) => !line.startsWith('GET'));
    expect(others).toEqual([]);
    expect(body).toMatchObject({ pacticipantName: 'C', branch: 'main', tags: ['x', 'y', 'main'] });
    expect(body.contracts.map(({ content }) => JSON.parse(atob(content)))).toEqual([
      pact('a', 'b'),
    ]);
  });

  test('keeps numbers as the files spell them, and namesakes that stand in one file', async () => {
    const broker = await stockBroker({ 'POST /contracts/publish': {} });
    const spelt = (document, ...numbers) =>
      JSON.stringify(document).replace(/"n":1/g, () => `"n":${numbers.shift()}`);
    const cwd = folderWith({
      'pacts/1.json': spelt(pact('a'), '10.0'),
      'pacts/2.json': spelt(pact('b', 'b'), '9007199254740993', '2'),
    });
    expect((await broker.cli('publish -a 1', { cwd })).status).toBe(0);
    expect(atob(broker.sentTo('POST /contracts/publish')[0].body.contracts[0].content)).toBe(
      spelt(pact('a', 'b', 'b'), '10.0', '9007199254740993', '2'),
    );
  });

  test('an agent that only sends gets its version', async () => {
    const writes = [
      'PUT /pacticipants/P/versions/1',
      'PUT /pacticipants/P/branches/main/versions/1',
    ];
    const broker = await stockBroker(Object.fromEntries(writes.map((line) => [line, {}])));
    const cwd = folderWith({ 'schemas/P/sends/t.schema.json': {} });
    expect((await broker.cli('publish -a 1 --branch main', { cwd })).status).toBe(0);
    expect(broker.requests.map(({ line }) => line).slice(-2)).toEqual(writes);
  });

  test.each([
    [{}, 'nothing to publish'],
    [{ 'pacts/a.json': pact('a'), 'pacts/b.json': '{' }, 'b.json: is not valid JSON'],
    [
      {
        'pacts/a.json': pact('a'),
        'pacts/b.json': { ...pact(), messages: [{ description: 'a' }] },
      },
      'different contents for "a"',
    ],
  ])('sends nothing from a faulty folder: %#', async (files, reason) => {
    const broker = await stockBroker({});
    const { status, stderr } = await broker.cli('publish -a 1', { cwd: folderWith(files) });
    expect([status, stderr, broker.requests]).toEqual([2, expect.stringContaining(reason), []]);
  });
});

test('the live pacts are gathered version by version, and replay summaries are not kept', async () => {
  const version = { _links: { 'pb:pact-versions': [{ href: '/pact' }] } };
  const server = await stockBroker(
    {
      'GET /pacticipants/C/versions/1': version,
      'GET /pacticipants/C/versions/2': version,
      'GET /pact': pact('a'),
    },
    [live('C', '1'), live('C', '2')],
  );
  const broker = openBroker({ baseUrl: server.url });
  expect(await fetchLiveContracts(broker, 'prod')).toMatchObject({
    pacts: [{ document: pact('a'), versions: ['1', '2'] }],
    schemas: [],
  });
  await expect(fetchLiveContracts(broker, 'prd')).rejects.toThrow('It has: prod.');
  expect(await publishReplay(broker, 'prod', { summaries: [] })).toBe(false);
});
