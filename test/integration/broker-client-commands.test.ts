import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { loadContracts } from '../../src/cli/contract-source.ts';
import { loadConfig } from '../../src/config/load-config.ts';
import { startTestBroker, stockPact } from '../support/broker.ts';
import { agentPact } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { serve } from '../support/http-server.ts';

const TOKEN = 'a-token-for-writing-0123456789';
const AGENT = 'team/billing+é';

/** Our command, told of its broker by the configuration file and of the token by a variable. */
async function project(files = {}) {
  const broker = await startTestBroker({ writeToken: TOKEN, webhookHost: ['127.0.0.1'] });
  const cwd = folderWith({ 'agent-pact.yaml': { broker: { baseUrl: broker.url } }, ...files });
  const env = {
    PACT_BROKER_TOKEN: TOKEN,
    AGENT_PACT_APP_VERSION: 'c0ffee',
    AGENT_PACT_BRANCH: 'main',
  };
  const cli = async (line, expected = 0) => {
    const result = await agentPact(line.split(' '), { cwd, env });
    expect(result.status, result.stdout + result.stderr).toBe(expected);
    return result;
  };
  return { broker, cwd, cli };
}

test('a version is published, waited for, deployed, released and taken out again', async () => {
  const { broker, cli } = await project({
    'pacts/a.json': stockPact(AGENT, 'shop'),
    'schemas/shop/sends/t.schema.yaml': 'type: object',
  });
  await cli('create-environment --name prod --production');
  expect((await cli('publish --json')).json).toMatchObject({
    version: 'c0ffee',
    branch: 'main',
    published: [
      { agent: AGENT, providers: ['shop'] },
      { agent: 'shop', providers: [], schemas: 1 },
    ],
    missingExtras: [],
  });
  expect((await cli('record-deployment -a shop --environment live', 2)).stderr).toContain(
    'It has: prod',
  );
  expect((await cli('record-deployment -a shop -e 9 --environment prod', 2)).stderr).toContain(
    'no version 9 of shop',
  );
  await cli('record-deployment -a shop --environment prod --application-instance blue');

  const ask = `can-i-deploy -a ${AGENT} --to-environment prod`;
  expect((await cli(`${ask} --retry-while-unknown 1 --retry-interval 0`, 3)).stderr).toContain(
    'Asking again',
  );
  expect((await cli(`${ask} --ignore shop`)).stdout).toMatch(
    /^\? .* \(ignored\): [^]*\n\nThere is no other counterpart to meet.\nYes: /,
  );
  await broker.verify([AGENT, 'c0ffee'], ['shop', 'c0ffee'], true);
  expect((await cli(ask)).stdout).toMatch(/example only[^]*\nYes: /);
  expect((await cli(`${ask} -e 9`, 1)).stdout).toContain('numbered 9');
  expect((await cli(`${ask} -e 7951569`, 1)).stdout).toContain('give it in full');
  await cli(`${ask} --main-branch`);
  await cli(`can-i-merge -a ${AGENT}`);

  await cli(`record-release -a ${AGENT} --environment prod`);
  expect((await cli('describe-environment --name prod')).stdout).toMatch(
    /shop +c0ffee +deployed +blue\n.*é +c0ffee +released/,
  );
  const flags = { brokerBaseUrl: broker.url, brokerToken: TOKEN };
  for (const scope of [{}, { environment: 'prod' }]) {
    expect(await loadContracts(flags, await loadConfig(), scope)).toMatchObject({
      pacts: [{ consumer: AGENT, fetched: { versions: ['c0ffee'] } }],
      schemas: [{ agent: 'shop', direction: 'sends', type: 't', schema: { type: 'object' } }],
    });
  }
  const local = { ...flags, pacts: folderWith() };
  expect((await loadContracts(local, await loadConfig(local))).pacts).toEqual([]);

  expect((await cli('record-undeployment -a shop --environment prod', 2)).stderr).toContain('blue');
  await cli('record-undeployment -a shop --environment prod --application-instance blue');
  await cli(`record-support-ended -a ${AGENT} -e c0ffee --environment prod`);
  expect((await cli('describe-environment --name prod --json')).json.live).toEqual([]);
});

test('other content under a published version, and a wrong token, are refused', async () => {
  const { cli } = await project({
    'a.json': stockPact('C', 'P', 1),
    'b.json': stockPact('C', 'P', 2),
  });
  await cli('publish a.json');
  expect((await cli('publish b.json', 2)).stderr).toContain('409');
  const { stderr } = await cli('publish a.json -v -k wrong-secret', 2);
  expect(stderr).toContain('401');
  expect(stderr).not.toMatch(/wrong-secret|a-token/);
});

test('environments, agents, versions, tags and branches are managed', async () => {
  const { broker, cli } = await project();
  await cli('create-environment --name lab --production --contact-name Platform');
  await cli('update-environment --name lab --display-name Laboratory');
  expect((await cli('list-environments --json')).json._embedded.environments).toMatchObject([
    { name: 'lab', displayName: 'Laboratory', production: true, contacts: [{ name: 'Platform' }] },
  ]);
  await cli('delete-environment --name lab');
  await cli('describe-environment --name lab', 2);

  await cli(`create-or-update-pacticipant --name ${AGENT} --main-branch trunk`);
  await cli(`create-or-update-pacticipant --name ${AGENT} --display-name Billing`);
  expect((await cli(`describe-pacticipant --name ${AGENT}`)).stdout).toMatch(/é +Billing +trunk/);
  expect((await cli('list-pacticipants')).stdout).toContain(AGENT);

  await cli(`create-version-tag -a ${AGENT} -e 1 -t stable`, 2);
  await cli(`create-or-update-version -a ${AGENT} -e 1 --branch feat/x -t old`);
  await cli(`create-version-tag -a ${AGENT} -e 1 -t stable`);
  await cli(`delete-version-tag -a ${AGENT} -e 1 -t old`);
  await broker.publish(AGENT, '2', [stockPact(AGENT, 'shop')]);
  expect((await cli(`describe-version -a ${AGENT} --latest stable`)).stdout).toMatch(
    /\n1 +feat\/x +stable /,
  );
  expect((await cli('list-latest-pact-versions')).stdout).toMatch(/é +2 +shop/);
  await cli(`delete-branch -a ${AGENT} --branch feat/x --error-when-not-found`);
  await cli(`delete-branch -a ${AGENT} --branch feat/x --error-when-not-found`, 2);
});

test('a webhook is made, fired and deleted', async () => {
  const { broker, cli } = await project({ 'body.json': { from: '${pactbroker.consumerName}' } });
  await broker.publish('C"', '1', [stockPact('C"', 'P')]);
  const received = [];
  const url = await serve(async (request, response) => {
    received.push([
      request.headers.authorization,
      request.headers['x-key'],
      JSON.parse(await text(request)),
    ]);
    response.end();
  });
  await cli(`create-webhook ${url}`, 2);
  const { stdout } = await cli(
    `create-webhook ${url} -d @body.json -H X-Key:k --user u:p:q --provider P --contract-published`,
  );
  const [, uuid] = /UUID (.*)\./.exec(stdout);
  await cli(`test-webhook --uuid ${uuid}`);
  expect(received).toEqual([[`Basic ${btoa('u:p:q')}`, 'k', { from: 'C"' }]]);
  await cli(`delete-webhook --uuid ${uuid}`);
  await cli(`test-webhook --uuid ${uuid}`, 2);
});

test('of a version that was never published, can-i-deploy says only that', async () => {
  const { broker, cli } = await project();
  await broker.publish('billing', '1', [stockPact('billing', 'shop')]);
  await cli('create-environment --name production');
  await cli('record-deployment -a billing -e 1 --environment production');
  expect((await cli('can-i-deploy -a shop -e 7 --to-environment production', 1)).stdout).toBe(
    'No version of shop is numbered 7.\nNo: shop 7 cannot be deployed to production.\n',
  );
});
