// What a request is about: whose agents it touches, and how the audit words it.

import { isObject, type Json, type JsonObject } from '../../../support/json.ts';
import { count } from '../../../support/text.ts';
import { type MatrixSelector, parseMatrixQuery } from '../decisions/matrix-query.ts';
import { readJson } from '../http/body.ts';
import { type Exchange, queryOf } from '../http/context.ts';
import { askMatrix } from '../operations/matrix.ts';
import { findEnvironment, listEnvironments } from '../store/environments.ts';
import { listGrants } from '../store/grants.ts';
import { findPacticipant, listIntegrations, providersOf } from '../store/pacticipants.ts';
import { listPlacements } from '../store/placements.ts';
import { findVersion } from '../store/versions.ts';
import { listWebhooks } from '../store/webhooks.ts';
import { type Actor, owns } from './actor.ts';

export interface Subject {
  /** A team must own each of them. */
  agents: string[];
  /** Others that the audit lists, and that a team need not own. */
  alsoAbout?: string[];
  detail?: string;
  /** A further reason to refuse a team, if there is one. */
  objection?: (team: Actor) => Promise<string | undefined> | string | undefined;
}

export type SubjectOf = (c: Exchange) => Promise<Subject> | Subject;

// The route checks the body. Here whatever is malformed reads as empty, and names nobody's agent.
const objectIn = (value: unknown): JsonObject => (isObject(value) ? (value as JsonObject) : {});
const listIn = (value: unknown): Json[] => (Array.isArray(value) ? (value as Json[]) : []);
const textIn = (value: unknown): string => (typeof value === 'string' ? value : '');
const bodyOf = async (c: Exchange): Promise<JsonObject> => objectIn(await readJson(c));
const param = (c: Exchange, name: string): string => c.req.param(name) ?? '';

/** Such as "version 2, branch main". What is empty is left out. */
const inWords = (parts: Record<string, unknown>): string =>
  Object.entries(parts)
    .flatMap(([word, value]) => (textIn(value) ? `${word} ${textIn(value)}` : []))
    .join(', ');

/** Waivers can lift a no, so the audit names them. */
function waiversIn(extras: unknown): string {
  const { waivers } = objectIn(extras);
  if (!Array.isArray(waivers)) return '';
  const named = waivers
    .map(objectIn)
    .map(({ type, code, path, expires }) => [type, code, path, 'until', expires].map(textIn));
  return named.map((words) => words.join(' ')).join('; ') || 'none';
}

/** The agent in the address, with its version and the branch, tag or label that `name` is. */
export const addressed =
  (name = 'name'): SubjectOf =>
  (c) => ({
    agents: [param(c, 'pacticipant')],
    detail: inWords({
      version: param(c, 'version'),
      [name]: param(c, 'name') || param(c, 'label'),
    }),
  });

export const agent: SubjectOf = async (c) => {
  const { name, mainBranch, owner, contact } = await bodyOf(c);
  return {
    agents: [c.req.param('pacticipant') ?? textIn(name)],
    detail: inWords({ 'main branch': mainBranch, owner, contact }),
  };
};

export const version: SubjectOf = async (c) => {
  const { branch, tags } = await bodyOf(c);
  const names = listIn(tags).map((tag) => textIn(objectIn(tag).name));
  const detail = inWords({ version: param(c, 'version'), branch, tags: names.join(' ') });
  return { agents: [param(c, 'pacticipant')], detail };
};

export const publication: SubjectOf = async (c) => {
  const { pacticipantName, pacticipantVersionNumber, branch, tags, agentPact } = await bodyOf(c);
  const detail = inWords({
    version: pacticipantVersionNumber,
    branch,
    tags: listIn(tags).map(textIn).join(' '),
    waivers: waiversIn(agentPact),
  });
  return { agents: [textIn(pacticipantName)], detail };
};

export const extras: SubjectOf = async (c) => {
  const body = await bodyOf(c);
  const types = new Set(listIn(body.sampleSets).map((set) => textIn(objectIn(set).type)));
  const detail = inWords({
    version: param(c, 'version'),
    waivers: waiversIn(body),
    'samples of': [...types].join(' '),
  });
  return { agents: [param(c, 'pacticipant')], detail };
};

/** A pact is its consumer's. */
export const pact = (c: Exchange): Subject => ({
  agents: [param(c, 'consumer')],
  detail: inWords({ version: param(c, 'version'), with: param(c, 'provider') }),
});

/** A result is its provider's. */
export const result: SubjectOf = async (c) => {
  const { providerApplicationVersion, success, agentPact } = await bodyOf(c);
  const detail = inWords({
    version: providerApplicationVersion,
    [success === true ? 'passed for' : 'failed for']: param(c, 'consumer'),
    waivers: waiversIn(agentPact),
  });
  return { agents: [param(c, 'provider')], detail };
};

/** Counts of traffic are their receiver's, since they decide whether it may be deployed. */
export const summaries: SubjectOf = async (c) => {
  const all = listIn((await bodyOf(c)).summaries);
  return {
    agents: [...new Set(all.map((summary) => textIn(objectIn(summary).to)))],
    detail: `${count(all.length, 'summary', 'summaries')}, in ${param(c, 'name')}`,
  };
};

const environmentNamed = async (c: Exchange, uuid: string): Promise<string | undefined> =>
  (await findEnvironment(c.var.broker.db, { uuid }))?.name;

export const newPlacement: SubjectOf = async (c) => {
  const { applicationInstance, target } = await bodyOf(c);
  const detail = inWords({
    version: param(c, 'version'),
    in: await environmentNamed(c, param(c, 'uuid')),
    instance: applicationInstance ?? target,
  });
  return { agents: [param(c, 'pacticipant')], detail };
};

export const placement: SubjectOf = async (c) => {
  const [found] = await listPlacements(c.var.broker.db, { uuid: param(c, 'uuid') }, 'any');
  if (!found) return { agents: [] };
  const { pacticipant, number, environment, instance } = found;
  const detail = inWords({ version: number, in: await environmentNamed(c, environment), instance });
  return { agents: [pacticipant], detail };
};

export const reservation: SubjectOf = (c) => {
  const { selectors, environment, ignore = [] } = parseMatrixQuery(queryOf(c));
  const detail = inWords({
    version: selectors.flatMap((each) => each.version ?? []).join(' and '),
    in: environment,
    ignoring: ignore.map(({ pacticipant }) => pacticipant).join(' and '),
  });
  return { agents: selectors.map(({ pacticipant }) => pacticipant), detail };
};

export const environment: SubjectOf = async (c) => {
  const [uuid, { name }] = [param(c, 'uuid'), await bodyOf(c)];
  const live = await listPlacements(c.var.broker.db, { environment: uuid }, 'live');
  const names = new Set([await environmentNamed(c, uuid), textIn(name)].filter(Boolean));
  return { agents: live.map(({ pacticipant }) => pacticipant), detail: [...names].join(', now ') };
};

/** Deleting a version or a pact and publishing it anew would erase the evidence against it. */
async function standingNo(c: Exchange, selector: MatrixSelector): Promise<string | undefined> {
  const { broker } = c.var;
  const [{ pacticipant, version: number }, provider] = [selector, c.req.param('provider')];
  const exists = await (number === undefined
    ? findPacticipant(broker.db, pacticipant)
    : findVersion(broker.db, pacticipant, number));
  if (!exists) return undefined;
  const environments = (await listEnvironments(broker.db)).map(({ name }) => ({
    environment: name,
  }));
  for (const destination of [
    ...environments,
    { latest: true },
    { latest: true, mainBranch: true },
  ]) {
    const { rows } = await askMatrix(broker, { selectors: [selector], ...destination });
    const standing = rows.find(
      ({ evidence, isProving, providerName }) =>
        (evidence.answer === 'no' || isProving) && (provider ?? providerName) === providerName,
    );
    if (standing)
      return `${standing.evidence.reason} Only the administrator may delete that evidence.`;
  }
  return undefined;
}

export const deletedPact: SubjectOf = (c) => ({
  ...pact(c),
  objection: () =>
    standingNo(c, { pacticipant: param(c, 'consumer'), version: c.req.param('version') }),
});

export const deletedVersion: SubjectOf = (c) => {
  const [pacticipant, number] = [param(c, 'pacticipant'), param(c, 'version')];
  const objection: Subject['objection'] = () => standingNo(c, { pacticipant, version: number });
  return { agents: [pacticipant], detail: `version ${number}`, objection };
};

/** The pacts that others have with an agent go with it. */
export const deletedAgent: SubjectOf = async (c) => {
  const pacticipant = param(c, 'pacticipant');
  const pairs = await listIntegrations(c.var.broker.db, [pacticipant]);
  return {
    agents: [pacticipant, ...pairs.map(({ consumer }) => consumer)],
    detail: pacticipant,
    objection: () => standingNo(c, { pacticipant }),
  };
};

export const samples: SubjectOf = (c) => ({
  agents: [],
  async objection(team) {
    const [receiver, sender] = [param(c, 'receiver'), c.req.query('sender')];
    if (owns(team, receiver)) return undefined;
    const isOnRoute = (await providersOf(c.var.broker.db, receiver)).some(
      (provider) => (sender || provider) === provider && owns(team, provider),
    );
    return isOnRoute ? undefined : 'Only the teams on a route may read its samples.';
  },
});

/** A team's webhook is one that it saved itself, and that is limited to one of its agents. */
export const webhook =
  (given: 'stored' | 'in the body'): SubjectOf =>
  async (c) => {
    const uuid = c.req.param('uuid');
    const [stored] = uuid === undefined ? [] : await listWebhooks(c.var.broker.db, uuid);
    const scope = given === 'stored' ? stored : await bodyOf(c);
    const names = (['consumer', 'provider'] as const)
      .map((role) => c.req.param(role) ?? textIn(objectIn(scope?.[role]).name))
      .filter(Boolean);
    function objection(team: Actor): string | undefined {
      if (stored && stored.team !== team.name) return `This webhook is not one of ${team.name}.`;
      if (!scope || names.some((name) => owns(team, name))) return undefined;
      return `A webhook of ${team.name} must name one of its agents as consumer or provider.`;
    }
    return { agents: [], alsoAbout: names, detail: uuid ?? textIn(scope?.description), objection };
  };

export const grant: SubjectOf = async (c) => {
  const id = c.req.param('id');
  const [stored] = id === undefined ? [] : await listGrants(c.var.broker.db, { id });
  const { team, agents, repository } = stored ?? (await bodyOf(c));
  const detail = inWords({
    id,
    team,
    agents: listIn(agents).map(textIn).join(' '),
    repository: objectIn(repository).id,
  });
  return { agents: [], detail };
};
