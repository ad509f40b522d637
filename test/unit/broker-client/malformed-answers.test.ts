import { expect, test } from 'vitest';
import { openBroker } from '../../../src/broker/client/broker.ts';
import { fetchLiveContracts } from '../../../src/broker/client/live-contracts.ts';
import { judge } from '../../../src/broker/client/matrix.ts';
import { fetchKeptSamples } from '../../../src/broker/client/validations.ts';
import { fetchPactsForVerification } from '../../../src/broker/client/verification.ts';
import { fetchVersionExtras } from '../../../src/broker/client/versions.ts';
import { fakeServer } from './fake-server.ts';

const DEPLOYED = 'GET /environments/e/deployed-versions/currently-deployed';
const QUESTION = {
  candidates: [{ pacticipant: 'C', version: '1' }],
  ignored: [],
  environment: 'prod',
};

const matrixWith = (changes: object, deployable: unknown = true) => ({
  'GET /matrix': {
    summary: { deployable },
    matrix: [
      {
        consumer: { name: 'C', version: { number: '1' } },
        provider: { name: 'P', version: { number: '2' } },
        verificationResult: { success: true },
        ...changes,
      },
    ],
  },
});

async function brokerWith(routes: object) {
  const { url } = await fakeServer({
    'GET /': { _links: {} },
    'GET /environments': {
      _embedded: { environments: [{ name: 'prod', uuid: 'e', contacts: null }] },
    },
    [DEPLOYED]: { _embedded: { deployedVersions: [] } },
    'GET /environments/e/released-versions/currently-supported': {
      _embedded: { releasedVersions: [] },
    },
    'GET /pacticipants/P': { name: 'P' },
    ...matrixWith({}),
    ...routes,
  });
  return openBroker({ baseUrl: url });
}

test('a sound answer is a yes, and keeps the members that we do not know', async () => {
  const judgement = await judge(
    await brokerWith(matrixWith({ pact: { createdAt: null } })),
    QUESTION,
  );
  expect(judgement).toMatchObject({ answer: 'yes', matrix: [{ pact: { createdAt: null } }] });
});

test.each([
  ['/summary/deployable must be true or false', matrixWith({}, 'true')],
  [
    '/matrix/0/verificationResult/success must be',
    matrixWith({ verificationResult: { success: 'false' } }),
  ],
  [
    '/matrix/0/ignored must be',
    matrixWith({ verificationResult: { success: false }, ignored: 'no' }),
  ],
  ['/matrix/0/agentPact/answer must be one of yes', matrixWith({ agentPact: { answer: 'NO' } })],
  ['/matrix/0/provider must be an object', matrixWith({ provider: null })],
  ['currently-deployed is malformed: /_embedded must be an object', { [DEPLOYED]: {} }],
  ['/_embedded/deployedVersions must be a list', { [DEPLOYED]: { _embedded: {} } }],
  [
    '/_links/ap:version-extras/0/href must be',
    { 'GET /': { _links: { 'ap:version-extras': {} } } },
  ],
])('is no yes: %s', async (cause, routes) => {
  await expect(judge(await brokerWith(routes), QUESTION)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(cause),
  });
});

test('a list that is missing is not an empty one, and a waiver needs a date', async () => {
  const waiver = {
    from: 'P',
    to: 'C',
    type: 't',
    code: 'wrong-type',
    path: '',
    reason: 'r',
    expires: 'never',
  };
  const link = { href: '/extra' };
  const broker = await brokerWith({
    'GET /': {
      _links: { 'ap:kept-samples': link, 'ap:live-contracts': link, 'ap:version-extras': link },
    },
    'GET /extra': { waivers: [waiver] },
    'POST /pacts/provider/P/for-verification': {},
  });
  await expect(fetchKeptSamples(broker, 'C', {})).rejects.toThrow('/senders must be a list');
  await expect(fetchLiveContracts(broker, 'prod')).rejects.toThrow('/pacts must be a list');
  await expect(fetchPactsForVerification(broker, 'P')).rejects.toThrow('/_embedded must be');
  await expect(fetchVersionExtras(broker, 'C', '1')).rejects.toThrow('never is no date');
});
