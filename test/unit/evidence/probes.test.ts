import type { RequestListener } from 'node:http';
import { afterEach, expect, test, vi } from 'vitest';
import { evidence } from '../../../src/entries/tools.ts';
import { fixture, returning } from '../../../src/authoring/evidence/rules/rule.ts';
import { serve } from '../../support/http-server.ts';
import { serveShop, shopDocument, TOKEN } from './shop.ts';

const JSON_TYPE = { 'content-type': 'application/json' };
afterEach(() => vi.unstubAllEnvs());

const probePets = async (listener: RequestListener, options = {}, { document } = fixture()) =>
  evidence(document, { baseUrl: await serve(listener), probes: ['GET /pets'], ...options });

test('sends nothing while any probe has a method that was not allowed', async () => {
  vi.stubEnv('SHOP', TOKEN);
  const { url, requests } = await serveShop();
  const probes = ['GET /orders/1', { operation: 'createOrder', body: { total: 1 } }];
  const options = { baseUrl: url, probes, auth: { bearerAuth: 'SHOP' } };
  await expect(evidence(shopDocument(), options)).rejects.toThrow('--allow-method POST');
  expect(requests).toEqual([]);
  const { tools } = await evidence(shopDocument(), { ...options, allowMethods: ['post'] });
  expect(tools?.mcp.map(({ name }) => name)).toEqual(['createOrder', 'getOrder']);
});

test('a parameter stays one step of the path, and an expected error makes no tool', async () => {
  vi.stubEnv('AGENT_PACT_AUTH_BEARERAUTH', TOKEN);
  const { url: baseUrl, requests } = await serveShop();
  const probe = (id: string) =>
    evidence(shopDocument(), {
      baseUrl,
      probes: [{ operation: 'getOrder', params: { id }, status: 404 }],
    });
  expect(await probe('a/b?c')).toMatchObject({ ok: false, calls: 1, findings: [] });
  await expect(probe('..')).rejects.toThrow('needs a value for {id}');
  expect(requests).toEqual(['GET /v1/orders/a%2Fb%3Fc']);
});

test('follows a redirect only within the origin', async () => {
  const other = await serveShop();
  const redirecting =
    (location: string): RequestListener =>
    (request, response) =>
      request.url === '/pets'
        ? response.writeHead(302, { location }).end()
        : response.writeHead(200, JSON_TYPE).end('{}');
  expect((await probePets(redirecting('/animals'))).ok).toBe(true);
  const { findings } = await probePets(redirecting(`${other.url}/v1/orders`));
  expect(findings).toMatchObject([
    { code: 'probe-failed', message: expect.stringContaining('another origin') },
  ]);
  expect(other.requests).toEqual([]);
});

test('gives up on a reply that never ends, or is too large', async () => {
  const slow = await probePets((_, response) => response.writeHead(200, JSON_TYPE).write('['), {
    timeout: 50,
  });
  expect(slow.findings[0]?.message).toContain('within 50 ms');
  const large = await probePets((_, response) => response.end(Buffer.alloc(65 * 2 ** 20)), {
    timeout: 60_000,
  });
  expect(large.findings[0]?.message).toContain('larger than the limit');
}, 60_000);

test('shows no credential, even one that the server echoes as a key', async () => {
  vi.stubEnv('AGENT_PACT_AUTH_KEY', TOKEN);
  const keyed = fixture(
    { security: [{ key: [] }], ...returning({ properties: { id: {} } }) },
    { components: { securitySchemes: { key: { type: 'apiKey', in: 'query', name: 'k' } } } },
  );
  const echo: RequestListener = ({ url = '' }, response) =>
    response
      .writeHead(200, JSON_TYPE)
      .end(JSON.stringify({ [url.slice('/pets?k='.length)]: 1, 'a@b.example': 2 }));
  const report = await probePets(echo, {}, keyed);
  expect(report.operations[0]?.fields).toContainEqual(
    expect.objectContaining({ path: '/*', seen: 2 }),
  );
  expect(JSON.stringify(report)).not.toMatch(/opensesame|a@b/);

  const literal = [{ request: 'GET /pets', headers: { Authorization: `Bearer ${TOKEN}` } }];
  await expect(probePets(echo, { probes: literal })).rejects.toThrow(
    /^probe 1: holds a credential/,
  );
  await expect(probePets(echo, { auth: { key: TOKEN } }, keyed)).rejects.toThrow('not its value');
});

test('an accepted request contradicts the parameters that it breaks', async () => {
  const parameters = [
    { name: 'kind', in: 'query', required: true, schema: { type: 'string' } },
    { name: 'limit', in: 'query', schema: { type: 'integer' } },
    {
      name: 'ids',
      in: 'query',
      explode: false,
      schema: { type: 'array', items: { type: 'integer' } },
    },
  ];
  const { findings } = await probePets(
    (_, response) => response.writeHead(200, JSON_TYPE).end('{}'),
    { probes: ['GET /pets?limit=all&ids=1,2&sort=age'] },
    fixture({ parameters }),
  );
  expect(findings.map(({ code, part, path }) => `${code} ${part} ${path}`)).toEqual([
    'type-disagrees query /limit',
    'required-but-absent query /kind',
    'undocumented-field query /sort',
  ]);
});

test('warns when documented credentials turn out not to be needed', async () => {
  const securitySchemes = { token: { type: 'http', scheme: 'basic' } };
  const locked = fixture({ security: [{ token: [] }] }, { components: { securitySchemes } });
  const sent: unknown[] = [];
  const open: RequestListener = ({ headers }, response) => {
    sent.push(headers.authorization);
    response.writeHead(200, JSON_TYPE).end('{}');
  };
  const { findings } = await probePets(open, {}, locked);
  expect(findings).toMatchObject([{ code: 'auth-disagrees', severity: 'warning' }]);
  vi.stubEnv('AGENT_PACT_AUTH_TOKEN', 'a:b');
  expect((await probePets(open, {}, locked)).findings).toEqual([]);
  expect(sent).toEqual([undefined, 'Basic YTpi']);
});
