// Fleets of agents for the broker's pages to show.
import { openBroker } from '../../src/broker/client/broker.ts';
import { recordPresence } from '../../src/broker/client/environments.ts';
import { pactContentHash } from '../../src/broker/protocol/pact-document.ts';
import { publishReplay } from '../../src/broker/client/live-contracts.ts';
import { publishVersion } from '../../src/broker/client/publish.ts';
import { fetchPact, publishResults } from '../../src/broker/client/verification.ts';
import { messageOf, objectWith, pactOf } from './pacts.ts';

const EXAMPLE = { customerId: 'c-1042', amount: 1250, currency: 'EUR' };
const FIELDS = {
  customerId: { type: 'string' },
  amount: { type: 'integer' },
  currency: { enum: ['EUR', 'USD'] },
};

const quoted = (name) => ({
  code: 'number-as-string',
  severity: 'error',
  path: '/amount',
  message: name('is a string that holds a number.'),
  fix: name('Send it without quotes.'),
});

/** An agent's last version is the live one. `name` decorates every text. */
export function smallFleet(name = (text) => text) {
  const route = (from, type, more = {}) => ({
    from: name(from),
    type: name(type),
    schema: objectWith(FIELDS),
    failed: 0,
    ...more,
  });
  const agent = (called, version, receives, sends = []) => ({
    name: name(called),
    version: name(version),
    receives,
    sends,
  });
  const sending = (type) => ({
    direction: 'sends',
    type: name(type),
    schema: objectWith(FIELDS, { additionalProperties: false }),
  });
  const stricter = objectWith(
    {
      ...FIELDS,
      amount: { type: 'integer', minimum: 1, description: name('In cents.') },
      note: { type: 'string', maxLength: 200 },
    },
    { required: Object.keys(FIELDS) },
  );
  return {
    environment: name('production'),
    finding: quoted(name),
    agents: [
      agent('billing-agent', '1.0.0', [route('orchestrator', 'billing.request')]),
      agent(
        'billing-agent',
        '2.0.0',
        [route('orchestrator', 'billing.request', { schema: stricter, failed: 3, rejected: 37 })],
        [sending('billing.reminder')],
      ),
      agent(
        'orchestrator',
        '1.4.0',
        [route('billing-agent', 'billing.receipt'), route('researcher', 'research.report')],
        [sending('billing.request')],
      ),
      agent('mailer', '3.1.0', [route('billing-agent', 'billing.reminder', { rejected: 0 })]),
      agent('auditor', '0.2.0', [route('billing-agent', 'ledger.entry', { failed: undefined })]),
      agent('researcher', '7.0.2', [route('orchestrator', 'research.task')]),
    ],
  };
}

/** Publishes, verifies (unless `failed` is undefined), replays (if `rejected` is set) and deploys. */
export async function fillBroker(baseUrl, { environment, finding, agents }) {
  const broker = openBroker({ baseUrl });
  await broker.request('POST', './environments', { name: environment, production: true });
  const liveVersions = new Map(agents.map(({ name, version }) => [name, version]));
  const contents = { content: EXAMPLE, contentType: 'application/json', encoded: false };
  const documentOf = (to, { from, type, schema }) =>
    pactOf(to, from, [messageOf(type, schema, { contents })]);

  for (const { name, version, receives, sends } of agents) {
    const pacts = receives.map((route) => ({
      provider: route.from,
      document: documentOf(name, route),
    }));
    await publishVersion(
      broker,
      { version, branch: 'main', tags: ['stable'] },
      { agent: name, pacts, schemas: sends, waivers: [] },
    );
    await recordPresence(broker, 'deployed', { agent: name, version, environment });
  }
  for (const { name: to, version, receives } of agents) {
    for (const route of receives) {
      const { from, type, failed, rejected: count } = route;
      if (failed === undefined) continue;
      const [provider, consumer, number] = [from, to, version].map(encodeURIComponent);
      const pact = await fetchPact(
        broker,
        `./pacts/provider/${provider}/consumer/${consumer}/version/${number}`,
      );
      const interactions = [
        { description: type, type, samples: 50, failed, findings: failed ? [finding] : [] },
      ];
      await publishResults(broker, from, { version: liveVersions.get(from) }, [
        { pact, success: !failed, interactions },
      ]);
      if (count === undefined) continue;
      const [start, end] = [7_200_000, 60_000].map((age) =>
        new Date(Date.now() - age).toISOString(),
      );
      const rejected = { count, groups: count ? [{ ...finding, count }] : [] };
      const content = pactContentHash(documentOf(to, route));
      await publishReplay(broker, environment, {
        summaries: [
          { from, to, type, content, window: { start, end }, messages: 12_480, rejected },
        ],
      });
    }
  }
}
