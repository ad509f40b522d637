import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { type BrokerOptions, startBroker } from '../../src/entries/broker.ts';
import { CLI } from './cli.ts';

const part = encodeURIComponent;

/** A stock V4 pact with one message for each body. */
export function stockPact(consumer: string, provider: string, ...bodies: unknown[]) {
  return {
    consumer: { name: consumer },
    provider: { name: provider },
    interactions: (bodies.length > 0 ? bodies : [{ id: 1 }]).map((content, index) => ({
      type: 'Asynchronous/Messages',
      description: `message ${index}`,
      contents: { contentType: 'application/json', encoded: false, content },
    })),
    metadata: { pactSpecification: { version: '4.0' } },
  };
}

/** Speaks the protocol as a stock client would. All but `request` throw on a refusal. */
export function brokerAt(url: string, headers: Record<string, string> = {}) {
  async function request(method: string, path: string, body?: unknown) {
    const response = await fetch(new URL(path, url), {
      method,
      headers: { 'content-type': 'application/json', ...headers },
      body: typeof body === 'string' || body === undefined ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = response.headers.get('content-type')?.includes('json');
    return { status: response.status, text, body: isJson && text ? JSON.parse(text) : undefined };
  }

  async function call(method: string, path: string, body?: unknown) {
    const answer = await request(method, path, body);
    if (answer.status >= 400) throw new Error(`${method} ${path}: ${answer.status} ${answer.text}`);
    return answer.body;
  }

  const publication = (name: string, version: string, pacts: any[], more = {}) => ({
    pacticipantName: name,
    pacticipantVersionNumber: version,
    contracts: pacts.map((pact) => ({
      consumerName: name,
      providerName: pact.provider.name,
      specification: 'pact',
      contentType: 'application/json',
      content: Buffer.from(JSON.stringify(pact)).toString('base64'),
    })),
    ...more,
  });

  async function environment(name: string) {
    const [known] = (await call('GET', `/environments?name=${part(name)}`))._embedded.environments;
    return known ?? call('POST', '/environments', { name, production: true });
  }

  const place =
    (list: string) =>
    async (name: string, version: string, body = {}, where = 'prod') => {
      const path = `/pacticipants/${part(name)}/versions/${part(version)}`;
      await call('PUT', path);
      return call('POST', `${path}/${list}/environment/${(await environment(where)).uuid}`, body);
    };

  return {
    url,
    request,
    call,
    publication,
    environment,
    deploy: place('deployed-versions'),
    release: place('released-versions'),
    publish: (...given: Parameters<typeof publication>) =>
      call('POST', '/contracts/publish', publication(...given)),
    branch: (name: string, version: string, branch: string) =>
      call('PUT', `/pacticipants/${part(name)}/branches/${part(branch)}/versions/${part(version)}`),
    /** Posts a result for the pact of `[consumer, version]` by `[provider, version]`. */
    async verify(consumer: string[], provider: string[], success: boolean, more = {}) {
      const [name, version, sender] = [...consumer, provider[0]].map((text) => part(text!));
      const pact = await call(
        'GET',
        `/pacts/provider/${sender}/consumer/${name}/version/${version}`,
      );
      const result = { success, providerApplicationVersion: provider[1], ...more };
      return call('POST', pact._links['pb:publish-verification-results'].href, result);
    },
    matrix: (name: string, version: string, rest = 'environment=prod&latestby=cvpv') =>
      call('GET', `/matrix?q[][pacticipant]=${part(name)}&q[][version]=${part(version)}&${rest}`),
    forVerification: async (provider: string, body = {}) =>
      (await call('POST', `/pacts/provider/${part(provider)}/for-verification`, body))._embedded
        .pacts,
  };
}

export type TestBroker = ReturnType<typeof brokerAt>;

/** A broker in this process, on an empty database in memory unless told, that lasts for one test. */
export async function startTestBroker(options: BrokerOptions = {}) {
  const { url, close } = await startBroker({ port: 0, db: ':memory:', ...options });
  onTestFinished(close);
  const token = options.writeToken;
  return { ...brokerAt(url, token ? { authorization: `Bearer ${token}` } : {}), close };
}

/** `agent-pact broker` as a process of its own, killed when the test ends. */
export async function spawnBroker(args: string[], env: Record<string, string> = {}) {
  const child = spawn(process.execPath, [CLI, 'broker', '--port', '0', ...args], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const exited = once(child, 'exit');
  let log = '';
  child.stderr.on('data', (chunk) => (log += chunk));
  const stop = async (signal: NodeJS.Signals) => {
    child.kill(signal);
    return (await exited)[0] as number | null;
  };
  onTestFinished(async () => {
    await stop('SIGKILL');
  });
  for await (const line of createInterface(child.stdout)) {
    return { ...brokerAt(line.replace(/.* on /, '')), stop };
  }
  throw new Error(`The broker did not start: ${log}`);
}
