import { afterEach, describe, expect, test, vi } from 'vitest';
import { openBroker, path } from '../../../src/broker/client/broker.ts';
import { requireConnection } from '../../../src/broker/client/connection.ts';
import { fakeServer } from './fake-server.ts';

afterEach(() => vi.unstubAllEnvs());

const basic = (pair) => `Basic ${Buffer.from(pair).toString('base64')}`;

describe('finding the broker', () => {
  test('flags win over our variables, then the stock ones, then the file', () => {
    const file = { baseUrl: 'http://file' };
    expect(requireConnection({}, file).baseUrl).toBe('http://file');
    vi.stubEnv('PACT_BROKER_BASE_URL', 'http://stock');
    expect(requireConnection({}, file).baseUrl).toBe('http://stock');
    vi.stubEnv('AGENT_PACT_BROKER_BASE_URL', 'http://ours');
    expect(requireConnection({}, file).baseUrl).toBe('http://ours');
    expect(requireConnection({ baseUrl: 'http://flag/pacts//' }, file).baseUrl).toBe(
      'http://flag/pacts',
    );
  });

  test('a user given by flag wins over a token in a variable, and takes the password from there', () => {
    vi.stubEnv('PACT_BROKER_TOKEN', 'token');
    vi.stubEnv('PACT_BROKER_PASSWORD', 'pä:ss');
    expect(requireConnection({ baseUrl: 'http://b' }).authorization).toBe('Bearer token');
    expect(requireConnection({ baseUrl: 'http://b', username: 'ci' }).authorization).toBe(
      basic('ci:pä:ss'),
    );
  });

  test('credentials in the address are taken out of it', () => {
    expect(requireConnection({ baseUrl: 'https://ci:p%40ss@b/' })).toEqual({
      baseUrl: 'https://b',
      authorization: basic('ci:p@ss'),
    });
  });

  test('a malformed address or token is refused without being repeated', () => {
    expect(() => requireConnection({ baseUrl: 'ci:secret@b' })).toThrow(/^(?!.*secret).*not a URL/);
    expect(() => requireConnection({ baseUrl: 'http://b', token: 'secret\nx: y' })).toThrow(
      /^(?!.*secret).*header/,
    );
  });
});

describe('requests', () => {
  test('a name stays one segment, below the path of the address', async () => {
    const server = await fakeServer({
      'GET /base/pacticipants/a%2Fb%20%3F%23%2B': { found: true },
    });
    const broker = openBroker({ baseUrl: `${server.url}/base` });
    expect(await broker.find(path`/pacticipants/${'a/b ?#+'}`)).toEqual({ found: true });
    expect(() => path`/pacticipants/${'..'}`).toThrow('cannot be a name');
  });

  test('neither a link nor a redirect takes a request to another origin', async () => {
    const other = await fakeServer({});
    const server = await fakeServer({
      'GET /pact': { here: true },
      'GET /moved': () => ({ status: 307, headers: { location: '/pact' } }),
      'GET /away': () => ({ status: 302, headers: { location: `${other.url}/pact` } }),
    });
    const broker = openBroker({ baseUrl: server.url, authorization: 'Bearer secret' });
    expect(await broker.request('GET', `${other.url}/pact`)).toEqual({ here: true });
    expect(await broker.request('GET', './moved')).toEqual({ here: true });
    await expect(broker.request('GET', './away')).rejects.toThrow(`redirects to ${other.url}`);
    expect(other.requests).toEqual([]);
  });

  test.each([
    ['Bearer s3cret', /s3cret/],
    [basic('ci:s3cret'), /s3cret|Y2k6/],
  ])('a refusal that repeats %s does not show it', async (authorization, secret) => {
    const server = await fakeServer({
      'GET /': ({ headers }) => ({
        status: 401,
        body: { error: `${headers.authorization} is wrong: s3cret` },
      }),
    });
    const error = await openBroker({ baseUrl: server.url, authorization })
      .request('GET', './')
      .catch((thrown) => thrown);
    expect(error.message).toMatch(/401[^]*is wrong[^]*Check the credentials/);
    expect(error.message).not.toMatch(secret);
  });

  test('a passing fault is tried again', async () => {
    const statuses = [503, 200];
    const server = await fakeServer({ 'PUT /x': () => ({ status: statuses.shift() }) });
    await openBroker({ baseUrl: server.url }).request('PUT', './x', { n: 1 });
    expect(server.requests.map(({ body }) => body)).toEqual([{ n: 1 }, { n: 1 }]);
  });

  test('errors by field are spelt out, and a web page is not taken for a broker', async () => {
    const server = await fakeServer({
      'GET /': () => ({ body: '<html>' }),
      'POST /x': () => ({ status: 400, body: { errors: { name: ['is taken'] } } }),
    });
    const broker = openBroker({ baseUrl: server.url });
    await expect(broker.request('POST', './x', {})).rejects.toThrow('name: is taken');
    await expect(broker.relation('any')).rejects.toThrow("Is it a broker's address?");
  });
});
