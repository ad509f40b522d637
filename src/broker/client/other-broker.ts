// Reads all that a broker holds, through the stock protocol alone. It only ever sends GET.

import { stringifyExactly } from '../../support/exact-json.ts';
import type { Json } from '../../support/json.ts';
import {
  flagAt,
  listOf,
  members,
  nameAt,
  nullable,
  optional,
  type Shape,
  type Shaped,
  textAt,
  wrongShape,
} from '../../support/shape.ts';
import type {
  CopiedEnvironment,
  CopiedPact,
  CopiedResult,
  CopiedVersion,
  OtherBroker,
} from '../protocol/copied.ts';
import {
  type BrokerClient,
  embedded,
  hrefOf,
  linksOf,
  NAMED,
  NUMBERED,
  path,
  RESOURCE,
} from './broker.ts';
import { type BrokerEnvironment, ENVIRONMENT } from './environments.ts';
import { judge, matrixRows } from './matrix.ts';
import { versionPath } from './versions.ts';
import { PRESENCE_WORDS } from '../protocol/presence.ts';
import { InputError } from '../../support/input-error.ts';

const timeAt: Shape<string> = (value, pointer) => {
  const time = Date.parse(textAt(value, pointer));
  if (Number.isNaN(time)) throw wrongShape(pointer, 'a time');
  return new Date(time).toISOString();
};

const TEXT = nullable(textAt);
const REFS = optional(listOf(members({ name: nameAt, latest: nullable(flagAt) })));

const AGENT = members({
  name: nameAt,
  mainBranch: TEXT,
  displayName: TEXT,
  repositoryUrl: TEXT,
  repositoryName: TEXT,
  repositoryNamespace: TEXT,
  _embedded: optional(members({ labels: optional(listOf(NAMED)) })),
});

const VERSION = members({
  ...RESOURCE,
  number: nameAt,
  buildUrl: TEXT,
  createdAt: timeAt,
  _embedded: optional(members({ branchVersions: REFS, tags: REFS })),
});

const PLACEMENT = members({
  uuid: nameAt,
  applicationInstance: TEXT,
  target: TEXT,
  createdAt: timeAt,
  updatedAt: optional(timeAt),
  _embedded: members({ pacticipant: NAMED, version: NUMBERED }),
});

async function allPages<Item>(
  broker: BrokerClient,
  list: string,
  name: string,
  item: Shape<Item>,
): Promise<Item[]> {
  const pages = broker.expecting((page, pointer) => ({
    items: embedded(name, item)(page, pointer),
    next: linksOf(members(RESOURCE)(page, pointer), 'next')[0]?.href,
  }));
  const [items, read] = [[] as Item[][], new Set<string>()];
  for (let address: string | undefined = list; address !== undefined;) {
    if (read.has(address)) throw new InputError(`The pages of ${list} run in a circle.`);
    read.add(address);
    const page = await pages.request('GET', address);
    items.push(page.items);
    address = page.next;
  }
  return items.flat();
}

const FIRST_PAGE = '?page=1&size=100';

async function toVersion(
  broker: BrokerClient,
  agent: string,
  listed: Shaped<typeof VERSION>,
): Promise<CopiedVersion> {
  const {
    number,
    buildUrl,
    createdAt,
    _embedded: { branchVersions = [], tags = [] } = {},
  } = listed;
  const whole = listed._links?.['pb:pact-versions']
    ? listed
    : await broker.expecting(VERSION).request('GET', versionPath(agent, number));
  return {
    number,
    created: createdAt,
    buildUrl: buildUrl ?? undefined,
    refs: [
      ...branchVersions.map(({ name, latest }) => ({
        kind: 'branch' as const,
        name,
        isHead: latest === true,
      })),
      ...tags.map(({ name }) => ({ kind: 'tag' as const, name, isHead: false })),
    ],
    pactAddresses: linksOf(whole, 'pb:pact-versions').map(({ href }) => href),
  };
}

async function readVersions(broker: BrokerClient, agent: string): Promise<CopiedVersion[]> {
  const list = path`/pacticipants/${agent}/versions` + FIRST_PAGE;
  const newestFirst = await allPages(broker, list, 'versions', VERSION);
  // A version that is published meanwhile pushes another onto a second page.
  const once = new Map(newestFirst.map((version) => [version.number, version]));
  return Promise.all([...once.values()].reverse().map((each) => toVersion(broker, agent, each)));
}

async function readPact(broker: BrokerClient, address: string): Promise<CopiedPact> {
  const document = await broker.readExactly(address);
  const { _links, createdAt, updatedAt: _updatedAt, ...pact } = document;
  const links = members(RESOURCE)({ _links }, '');
  // The broker's own names count: it matches them without regard to case.
  const [consumer, provider] = ['pb:consumer', 'pb:provider'].map((relation) =>
    nameAt(linksOf(links, relation)[0]?.name, `/_links/${relation}/name`),
  ) as [string, string];
  return {
    provider,
    text: stringifyExactly({ ...pact, consumer: { name: consumer }, provider: { name: provider } }),
    created: optional(timeAt)(createdAt, '/createdAt'),
    contentId: hrefOf(links, 'pb:pact-version'),
  };
}

async function readResults(
  broker: BrokerClient,
  consumer: string,
  version: string,
  provider: string,
): Promise<CopiedResult[]> {
  const candidates = [{ pacticipant: consumer, version }, { pacticipant: provider }];
  const rows = await matrixRows(broker, { candidates, ignored: [] });
  return rows.flatMap(({ verificationResult: result, ...row }) => {
    // Two agents may each be the other's consumer.
    if (!result || !row.provider.version || row.consumer.name !== consumer) return [];
    return {
      providerVersion: row.provider.version.number,
      success: result.success,
      created: timeAt(result.verifiedAt, '/verificationResult/verifiedAt'),
      async readDetails() {
        const { buildUrl, testResults, verifiedBy } =
          (await broker.find(hrefOf(result, 'self'))) ?? {};
        return { buildUrl: TEXT(buildUrl, '/buildUrl') ?? undefined, testResults, verifiedBy };
      },
    };
  });
}

async function toEnvironment(
  broker: BrokerClient,
  { uuid, name, displayName, production = false, contacts }: BrokerEnvironment,
): Promise<CopiedEnvironment> {
  const lists = (['deployed', 'released'] as const).map(async (kind) => {
    const list = path`/environments/${uuid}/${`${kind}-versions`}/${PRESENCE_WORDS[kind].current}`;
    return (await allPages(broker, list, `${kind}Versions`, PLACEMENT)).map((each) => ({
      uuid: each.uuid,
      kind,
      agent: each._embedded.pacticipant.name,
      version: each._embedded.version.number,
      instance: each.applicationInstance ?? each.target ?? '',
      since: each.updatedAt ?? each.createdAt,
    }));
  });
  const live = (await Promise.all(lists)).flat();
  return {
    uuid,
    name,
    displayName: displayName ?? name,
    production,
    contacts: contacts as Json[],
    live,
  };
}

export const otherBroker = (broker: BrokerClient): OtherBroker => ({
  async agents() {
    const agents = await allPages(broker, `./pacticipants${FIRST_PAGE}`, 'pacticipants', AGENT);
    return agents.map(({ name, mainBranch, _embedded, ...rest }) => {
      const { displayName, repositoryUrl, repositoryName, repositoryNamespace } = rest;
      return {
        name,
        mainBranch: mainBranch || undefined,
        details: { displayName, repositoryUrl, repositoryName, repositoryNamespace },
        labels: (_embedded?.labels ?? []).map((label) => label.name),
      };
    });
  },
  versions: (agent) => readVersions(broker, agent),
  pact: (address) => readPact(broker, address),
  results: (...pact) => readResults(broker, ...pact),
  async environments() {
    const environments = await allPages(broker, './environments', 'environments', ENVIRONMENT);
    return Promise.all(environments.map((each) => toEnvironment(broker, each)));
  },
  hasPlacement: async (kind, uuid) => !!(await broker.find(path`/${`${kind}-versions`}/${uuid}`)),
  async answer(pacticipant, version, environment) {
    const question = { candidates: [{ pacticipant, version }], ignored: [], environment };
    return (await judge(broker, question)).answer;
  },
});
