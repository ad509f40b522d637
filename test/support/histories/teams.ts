// What the teams of a fleet do, each step with the product's own code against a real broker.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openBroker } from '../../../src/broker/client/broker.ts';
import { recordPresence } from '../../../src/broker/client/environments.ts';
import { judge } from '../../../src/broker/client/matrix.ts';
import { publishVersion } from '../../../src/broker/client/publish.ts';
import { toVersionSchemas } from '../../../src/broker/protocol/version-schemas.ts';
import { run as runReplay } from '../../../src/cli/commands/replay/run.ts';
import { contract } from '../../../src/entries/index.ts';
import { receiver, verifyReceiver, verifySender } from '../../../src/entries/testing.ts';
import { readPublished } from '../../../src/contracts/pact/published-files.ts';
import { readPacts } from '../../../src/contracts/pact/read-pacts.ts';
import {
  type Batch,
  MESSAGES,
  PLAIN,
  RECEIVERS,
  ROUTES,
  SENDERS,
  type Version,
} from './catalogue.ts';

export const ENVIRONMENT = 'live';

const contracts = new Map<string, any>();

function contractOf(type: string, name: string, schema) {
  const key = `${type} ${name}`;
  if (!contracts.has(key)) contracts.set(key, schema && contract(type, schema));
  return contracts.get(key);
}

const receivedBy = ({ agent, expects }: Version) =>
  ROUTES.filter(({ from, to }) => to === agent && expects[from]).map(({ from, type }) => ({
    from,
    contract: contractOf(type, expects[from]!, RECEIVERS[expects[from]!]),
  }));

const contractsOf = (version: Version) => receivedBy(version).map((each) => each.contract);

function sendsOf({ agent, sends }: Version, produce?) {
  const { type } = ROUTES.find(({ from }) => from === agent)!;
  return { [type]: { contract: contractOf(type, sends!.schema, SENDERS[sends!.schema]), produce } };
}

/** The exports of the modules that `--contracts` is given, by their file's name. */
const modules = ((globalThis as any).contractModules ??= new Map());

export function teamsAt(baseUrl: string, folder: string) {
  const broker = openBroker({ baseUrl });
  const checkouts = new Map<string, Promise<any>>();

  /** The files that a version's own tests write. Equal versions share them. */
  async function write(version: Version, root: string) {
    const [pacts, schemas, module] = ['pacts', 'schemas', 'contracts.mjs'].map((name) =>
      join(root, name),
    );
    for (const each of [pacts, schemas]) mkdirSync(each, { recursive: true });
    const example = { ...PLAIN, amount: version.example, total: version.example };
    const expecting = receiver(version.agent, { pacts });
    for (const { from, contract } of receivedBy(version)) {
      await expecting.expects(contract, { from, examples: [example], variants: false }, () => {});
    }
    await expecting.save();
    if (SENDERS[version.sends?.schema ?? 'none']) {
      await verifySender(version.agent, { pacts, schemas, sends: sendsOf(version) });
    }
    modules.set(module, contractsOf(version));
    writeFileSync(
      module,
      `export default globalThis.contractModules.get(${JSON.stringify(module)});`,
    );
    return {
      folders: { pacts, schemas },
      module,
      pacts: readPacts(pacts, { optional: true }),
      schemas: toVersionSchemas(await readPublished(schemas, { optional: true })),
    };
  }

  function checkoutOf(version: Version) {
    const key = JSON.stringify([
      version.agent,
      version.expects,
      version.example,
      version.sends?.schema,
    ]);
    if (!checkouts.has(key))
      checkouts.set(key, write(version, join(folder, String(checkouts.size))));
    return checkouts.get(key)!;
  }

  return {
    /** Forgets the last fleet. The broker keeps its proofs, which depend only on what they prove. */
    async reset(agents: string[]) {
      const { _embedded } = await broker.request<any>('GET', './environments');
      for (const { uuid } of _embedded.environments)
        await broker.request('DELETE', `./environments/${uuid}`);
      for (const name of agents)
        await broker.request('DELETE', `./pacticipants/${name}`).catch(() => {});
      await broker.request('POST', './environments', { name: ENVIRONMENT, production: false });
    },

    async publish(version: Version) {
      const { pacts, schemas } = await checkoutOf(version);
      await publishVersion(
        broker,
        { version: version.number, branch: 'main' },
        { agent: version.agent, pacts, schemas, waivers: version.waivers },
      );
    },

    /** During an outage no call of the model succeeds. `judge` is a receiver whose contracts are at hand. */
    async verify(
      version: Version,
      { isOutage = false, pactUrl = '', judge = undefined as Version | undefined } = {},
    ) {
      const { makes, keepSamples } = version.sends!;
      const produce = ({ sample }) => {
        if (isOutage) throw Object.assign(new Error('Too many requests'), { status: 429 });
        const index = makes[sample % makes.length];
        version.made.add(index);
        if (index < 0) throw new TypeError('The model named no customer');
        return MESSAGES[index];
      };
      await verifySender(version.agent, {
        sends: sendsOf(version, produce),
        samples: makes.length,
        keepSamples,
        retries: 0,
        waivers: version.waivers,
        schemas: (await checkoutOf(version)).folders.schemas,
        ...(judge && { contracts: contractsOf(judge) }),
        broker: {
          baseUrl,
          publish: true,
          version: version.number,
          branch: '',
          ...(pactUrl && { pactUrls: [pactUrl] }),
        },
      });
    },

    async validate(version: Version, sender: Version) {
      await verifyReceiver(version.agent, {
        contracts: contractsOf(version),
        sender: sender.agent,
        senderVersion: sender.number,
        broker: { baseUrl, publish: true, version: version.number },
      });
    },

    async replay(version: Version, batches: Batch[], withContracts: boolean) {
      const { folders, module } = await checkoutOf(version);
      const lines = batches.flatMap(({ route, time, messages }) =>
        messages.map((body) => `${JSON.stringify({ time: new Date(time), ...route, body })}\n`),
      );
      const file = join(folder, 'traffic.jsonl');
      writeFileSync(file, lines.join(''));
      await runReplay([file], {
        pacts: folders.pacts,
        schemas: folders.schemas,
        brokerBaseUrl: baseUrl,
        environment: ENVIRONMENT,
        publish: true,
        github: false,
        progress: false,
        ...(withContracts && { contracts: module, receiverVersion: version.number }),
      });
      process.exitCode = undefined;
    },

    ask: ({ agent, number }: Version) =>
      judge(broker, {
        candidates: [{ pacticipant: agent, version: number }],
        ignored: [],
        environment: ENVIRONMENT,
      }),

    deploy: ({ agent, number }: Version) =>
      recordPresence(broker, 'deployed', { agent, version: number, environment: ENVIRONMENT }),
  };
}
