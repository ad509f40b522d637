// Brokers to measure against, filled through the protocol as a team's CI would fill them.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { schemaWithFields, times } from '../inputs.js';
import { fillHistory } from './history.js';

/** No two types have the same schema, so that no proof serves twice. */
export function schemaOf(type) {
  const { schema, message } = schemaWithFields(20);
  schema.properties.kind = { const: type };
  return { schema, message: { ...message, kind: type } };
}

export function pactOf(consumer, provider, types) {
  const interactions = types.map((type) => {
    const { schema, message } = schemaOf(type);
    return {
      type: 'Asynchronous/Messages',
      description: type,
      contents: { content: message, contentType: 'application/json', encoded: false },
      comments: { agentPact: { format: 1, type, schema } },
    };
  });
  return {
    consumer: { name: consumer },
    provider: { name: provider },
    interactions,
    metadata: { pactSpecification: { version: '4.0' } },
  };
}

/** A broker in this process, with the environment `prod`. `env` points a command at it. */
export async function emptyBroker(options) {
  const { startBroker } = await import('../../dist/broker.js');
  const { url, close } = await startBroker({ port: 0, db: ':memory:', ...options });
  const token = options?.writeToken ?? '';
  async function call(method, path, body) {
    const headers = { 'content-type': 'application/json', authorization: `Bearer ${token}` };
    const response = await fetch(new URL(path, url), {
      method,
      headers,
      body: JSON.stringify(body),
    });
    const text = await response.text();
    assert.ok(response.ok, text);
    return JSON.parse(text);
  }
  const { uuid } = await call('POST', '/environments', { name: 'prod', production: true });

  /** Publishes and deploys a version, with the schemas of the types that it sends. */
  async function add(agent, pacts, sends, version = '1') {
    await call('POST', '/contracts/publish', {
      pacticipantName: agent,
      pacticipantVersionNumber: version,
      branch: 'main',
      contracts: pacts.map((pact) => ({
        consumerName: agent,
        providerName: pact.provider.name,
        content: btoa(JSON.stringify(pact)),
      })),
      agentPact: {
        schemas: sends.map((type) => ({ direction: 'sends', type, schema: schemaOf(type).schema })),
        ownSamples: sends.map((type) => ({ type, samples: 50, failed: 0 })),
      },
    });
    await call(
      'POST',
      `/pacticipants/${agent}/versions/${version}/deployed-versions/environment/${uuid}`,
    );
  }
  return { url, close, call, add, env: { PACT_BROKER_BASE_URL: url, PACT_BROKER_TOKEN: token } };
}

/**
 * `orchestrator` sends some types of its own to each worker. Every second worker's pact has been
 * tested, the others rest on proofs, and every route's traffic has been replayed.
 */
export async function fleet(workers, typesEach = 1, options = {}) {
  const broker = await emptyBroker(options);
  const typesOf = (worker) => times(typesEach, (n) => `task.${worker}.${n}`);
  await broker.add('orchestrator', [], times(workers, typesOf).flat());
  for (let worker = 0; worker < workers; worker++) {
    const name = `worker-${worker}`;
    await broker.add(name, [pactOf(name, 'orchestrator', typesOf(worker))], []);
  }

  const environment = '/agent-pact/environments/prod';
  const { pacts } = await broker.call('GET', `${environment}/live-contracts`);
  const window = { start: new Date(Date.now() - 3_600_000), end: new Date() };
  const summaries = [];
  for (const [index, { consumer, content, pact }] of pacts.entries()) {
    const types = pact.interactions.map(({ description }) => description);
    const traffic = { content, window, messages: 12_480, rejected: { count: 0, groups: [] } };
    summaries.push(
      ...types.map((type) => ({ from: 'orchestrator', to: consumer, type, ...traffic })),
    );
    if (index % 2 === 1) continue;
    const interactions = types.map((type) => ({
      description: type,
      type,
      samples: 50,
      failed: 0,
      findings: [],
    }));
    await broker.call(
      'POST',
      `/pacts/provider/orchestrator/consumer/${consumer}/pact-version/${content}/verification-results`,
      { success: true, providerApplicationVersion: '1', agentPact: { interactions } },
    );
  }
  await broker.call('POST', `${environment}/replay-summaries`, { summaries });
  return broker;
}

/** A SQLite file that holds so many old versions. */
export async function databaseWith(versions, folder) {
  const db = join(folder, 'broker.sqlite');
  await (await emptyBroker({ db })).close();
  await fillHistory(db, versions);
  return db;
}
