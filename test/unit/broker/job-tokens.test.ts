// Every issuer here is a server of the test's own.
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { expect, test } from 'vitest';
import { brokerAt, startTestBroker } from '../../support/broker.ts';
import { commandFor } from '../../support/broker-command.ts';
import { serve } from '../../support/http-server.ts';
import { messageOf, pactOf } from '../../support/pacts.ts';

const [KEYS, OTHER_KEYS] = await Promise.all([generateKeyPair('RS256'), generateKeyPair('RS256')]);
const CURVE_KEYS = await generateKeyPair('ES256');
const JOB = {
  repository_id: '7',
  repository: 'acme/billing',
  ref: 'refs/heads/main',
  run_id: '12',
};

/** Serves its keys, and hands out tokens as GitHub's runner does. */
async function startIssuer() {
  const keys = await Promise.all([KEYS, CURVE_KEYS].map(({ publicKey }) => exportJWK(publicKey)));
  const state = { requests: 0, isDown: false };
  const sign = (claims: object, alg = 'RS256', key: any = KEYS.privateKey) =>
    new SignJWT({ iss: url, exp: Date.now() / 1000 + 300, ...claims })
      .setProtectedHeader({ alg })
      .sign(key);
  const url: string = await serve(async (request, response) => {
    state.requests++;
    const { pathname, searchParams } = new URL(request.url!, url);
    const isRunner = request.headers.authorization === 'Bearer of-the-runner';
    const answer = {
      '/.well-known/openid-configuration': { jwks_uri: `${url}/keys` },
      '/keys': { keys },
      '/token': isRunner && { value: await sign({ ...JOB, aud: searchParams.get('audience') }) },
    }[pathname];
    response.writeHead(answer && !state.isDown ? 200 : 500).end(JSON.stringify(answer));
  });
  return { url, sign, state };
}

test("a job's token counts only with the right issuer, audience, repository, algorithm and time", async () => {
  const [issuer, stranger] = [await startIssuer(), await startIssuer()];
  const broker = await startTestBroker({ writeToken: 'admin' });
  const trust = (system: string, id: string, more = {}) =>
    broker.request('POST', '/agent-pact/tokens', {
      team: 'billing',
      agents: ['billing-*'],
      repository: { system, id, issuer: issuer.url, audience: 'broker', ...more },
    });
  const { body: github } = await trust('github', '7', { refs: ['refs/heads/*'] });
  await trust('gitlab', '8', { refs: ['refs/heads/main'] });
  expect((await trust('github', 'acme/billing')).status).toBe(400);
  const put = async (token: string | Promise<string>, agent = 'billing-api') =>
    brokerAt(broker.url, { authorization: `Bearer ${await token}` }).request(
      'PUT',
      `/pacticipants/${agent}/labels/a`,
    );
  const claims = { ...JOB, aud: 'broker' };
  const good = await issuer.sign(claims);

  issuer.state.isDown = true;
  expect((await put(good)).status).toBe(503);
  issuer.state.isDown = false;
  expect((await put(good)).status).toBe(201);
  expect((await put(good, 'shop')).status).toBe(403);
  expect((await broker.call('GET', '/agent-pact/audit?agent=billing-api')).events).toMatchObject([
    { actor: 'billing', credential: 'repository acme/billing, ref refs/heads/main, run 12' },
  ]);
  const ofGitLab = { aud: 'broker', project_id: '8', ref: 'main', ref_path: 'refs/heads/main' };
  expect((await put(issuer.sign(ofGitLab))).status).toBe(201);

  const publicKey = new TextEncoder().encode(JSON.stringify(await exportJWK(KEYS.publicKey)));
  const unsigned = new UnsecuredJWT({ ...claims, iss: issuer.url })
    .setExpirationTime('5m')
    .encode();
  for (const [token, cause] of [
    [stranger.sign(claims), 'no team trusts'],
    [issuer.sign({ ...claims, aud: 'other' }), 'its audience is not broker'],
    [issuer.sign({ ...claims, aud: undefined }), 'its audience is not broker'],
    [issuer.sign({ ...claims, repository_id: '8' }), 'no team trusts'],
    [issuer.sign({ ...ofGitLab, project_id: '9', job_project_id: '8' }), 'no team trusts'],
    [issuer.sign({ ...claims, ref: 'refs/pull/1/merge' }), 'its ref is not'],
    [issuer.sign({ ...claims, exp: Date.now() / 1000 - 1 }), 'it has expired'],
    [issuer.sign({ ...claims, exp: undefined }), '"exp"'],
    [issuer.sign({ ...claims, nbf: Date.now() / 1000 + 100 }), '"nbf"'],
    [issuer.sign(claims, 'RS256', OTHER_KEYS.privateKey), 'signature'],
    [issuer.sign(claims, 'ES256', CURVE_KEYS.privateKey), '"alg"'],
    [issuer.sign(claims, 'HS256', publicKey), '"alg"'],
    [unsigned, '"alg"'],
    ['a.b.c', 'refused'],
  ] as const) {
    expect(await put(token)).toMatchObject({
      status: 401,
      body: { error: expect.stringContaining(cause) },
    });
  }
  expect(stranger.state.requests).toBe(0);
  await broker.call('DELETE', `/agent-pact/tokens/${github.id}`);
  expect((await put(good)).body.error).toContain('was revoked');
});

test('the command publishes from a job with no stored secret, and only for its own agents', async () => {
  const [issuer, broker] = [await startIssuer(), await startTestBroker({ writeToken: 'admin' })];
  await broker.environment('prod');
  const admin = commandFor(broker.url, {}, { PACT_BROKER_TOKEN: 'admin' });
  await admin(
    `trust-repository --team billing --agent billing --contact #billing --github 7 --issuer ${issuer.url}`,
  );
  const line = (from: string, to: string) =>
    JSON.stringify({ from, to, type: 'invoice', body: {} });
  const files = {
    'pacts/billing-shop.json': pactOf('billing', 'shop', [messageOf('invoice', {})]),
    'traffic.jsonl': `${line('shop', 'billing')}\n${line('billing', 'mailer')}\n`,
  };
  const onGitHub = commandFor(broker.url, files, {
    ACTIONS_ID_TOKEN_REQUEST_URL: `${issuer.url}/token?api-version=2`,
    ACTIONS_ID_TOKEN_REQUEST_TOKEN: 'of-the-runner',
  });
  await onGitHub('publish --version 1');
  await broker.verify(['billing', '1'], ['shop', '1'], false);
  const { stdout } = await onGitHub('can-i-deploy --agent billing --version 1', 1);
  expect(stdout).toContain('billing is owned by billing: #billing');
  const onGitLab = commandFor(broker.url, files, {
    AGENT_PACT_ID_TOKEN: await issuer.sign({ ...JOB, aud: broker.url }),
  });
  const { stderr } = await onGitLab(
    'replay traffic.jsonl --pacts pacts --environment prod --publish',
  );
  expect(stderr).toMatch(/Left out the traffic to mailer[^]*Published 1 summary/);
  expect((await admin('audit --agent billing --json')).json.events).toMatchObject([
    { actor: 'billing', action: 'publish', time: expect.any(String) },
    { actor: 'billing', action: 'publish-replay' },
  ]);
});

test('a broker that lets everyone write makes no token', async () => {
  const answer = await (
    await startTestBroker()
  ).request('POST', '/agent-pact/tokens', { team: 'a', agents: ['a'] });
  expect(answer).toMatchObject({
    status: 409,
    text: expect.stringContaining('AGENT_PACT_WRITE_TOKEN'),
  });
});
