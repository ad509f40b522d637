import { type BrokerClient, path } from '../../../broker/client/broker.ts';
import {
  ENVIRONMENT,
  type BrokerEnvironment,
  listEnvironments,
  listPresences,
  requireEnvironment,
} from '../../../broker/client/environments.ts';
import { EXTRA_RELATIONS } from '../../../broker/protocol/extras.ts';
import { InputError } from '../../../support/input-error.ts';
import { tableLines } from './table.ts';
import type { BrokerAction } from './run.ts';

interface EnvironmentFlags {
  name?: string;
  uuid?: string;
  displayName?: string;
  production?: boolean;
  contactName?: string;
  contactEmailAddress?: string;
}

function chosen(
  broker: BrokerClient,
  { uuid, name }: EnvironmentFlags,
): Promise<BrokerEnvironment> {
  if (uuid) return broker.expecting(ENVIRONMENT).request('GET', path`/environments/${uuid}`);
  if (name) return requireEnvironment(broker, name);
  throw new InputError('Give --name or --uuid.');
}

/** What the flags leave out stays as it was. */
function bodyOf(flags: EnvironmentFlags, before: Partial<BrokerEnvironment> = {}): object {
  const [contact, ...others] = before.contacts ?? [];
  const name = flags.contactName ?? contact?.name;
  const emailAddress = flags.contactEmailAddress ?? contact?.details?.emailAddress;
  return {
    name: flags.name ?? before.name,
    displayName: flags.displayName ?? before.displayName,
    production: flags.production ?? before.production ?? false,
    contacts:
      name || emailAddress
        ? [{ name, details: { ...contact?.details, emailAddress } }, ...others]
        : undefined,
  };
}

const environmentTable = (environments: BrokerEnvironment[]): string[] =>
  tableLines(
    ['NAME', 'DISPLAY NAME', 'PRODUCTION', 'UUID'],
    environments.map(({ name, displayName, production, uuid }) => [
      name,
      displayName,
      production ? 'yes' : 'no',
      uuid,
    ]),
  );

export const create: BrokerAction<EnvironmentFlags> = async (flags, { broker }) => {
  const created = await broker
    .expecting(ENVIRONMENT)
    .request('POST', path`/environments`, bodyOf(flags));
  return {
    json: created,
    lines: [`Created the environment ${created.name}, with UUID ${created.uuid}.`],
  };
};

export const update: BrokerAction<EnvironmentFlags> = async (flags, { broker }) => {
  const before = await chosen(broker, flags);
  const json = await broker.request(
    'PUT',
    path`/environments/${before.uuid}`,
    bodyOf(flags, before),
  );
  return { json, lines: [`Updated the environment ${flags.name ?? before.name}.`] };
};

export const remove: BrokerAction<EnvironmentFlags> = async (flags, { broker }) => {
  const environment = await chosen(broker, flags);
  await broker.request('DELETE', path`/environments/${environment.uuid}`);
  return { json: environment, lines: [`Deleted the environment ${environment.name}.`] };
};

export const describe: BrokerAction<EnvironmentFlags> = async (flags, { broker }) => {
  const environment = await chosen(broker, flags);
  const canReserve = await broker.relation(EXTRA_RELATIONS.reservations);
  const states = ['deployed', 'released', ...(canReserve ? (['reserved'] as const) : [])] as const;
  const byKind = states.map(async (state) =>
    (await listPresences(broker, environment, state)).map(
      ({ _embedded, applicationInstance, reservedUntil }) => ({
        agent: _embedded.pacticipant.name,
        version: _embedded.version.number,
        state,
        applicationInstance,
        until: reservedUntil,
      }),
    ),
  );
  const live = (await Promise.all(byKind))
    .flat()
    .toSorted((a, b) => a.agent.localeCompare(b.agent));
  const rows = live.map(({ agent, version, state, until, applicationInstance }) => [
    agent,
    version,
    until ? `${state} until ${until}` : state,
    applicationInstance,
  ]);
  return {
    json: { ...environment, live },
    lines: [
      ...environmentTable([environment]),
      '',
      ...tableLines(['AGENT', 'VERSION', 'STATE', 'INSTANCE'], rows),
    ],
  };
};

export const list: BrokerAction<object> = async (_flags, { broker }) => {
  const environments = await listEnvironments(broker);
  return { json: { _embedded: { environments } }, lines: environmentTable(environments) };
};
