import { segment } from '../../../broker/client/broker.ts';
import { addressOf } from '../../../broker/client/teams.ts';
import type { TrustedRepository } from '../../../broker/protocol/teams.ts';
import { InputError } from '../../../support/input-error.ts';
import { countAt, flagAt, listOf, members, optional, textAt } from '../../../support/shape.ts';
import { parseDuration, parseTime } from '../../../support/time.ts';
import type { BrokerAction, BrokerActionContext, BrokerActionResult } from './run.ts';
import { tableLines } from './table.ts';

interface TermsFlags {
  team: string;
  agent: string[];
  contact?: string;
  description?: string;
  expires?: string;
}

interface TrustFlags extends TermsFlags {
  github?: string;
  gitlab?: string;
  ref?: string[];
  issuer?: string;
  audience?: string;
}

const MAYBE_TEXT = optional(textAt);

function expiryOf(when: string): string {
  const time = new Date(
    (/^\d{4}-/.test(when) && parseTime(when)) || Date.now() + parseDuration(when),
  );
  // NaN for what is no time, or is too far off for a date.
  if (time.getUTCFullYear() <= 9999) return time.toISOString();
  throw new InputError(
    '--expires takes a time from now, such as 90d or 12h, or a date as YYYY-MM-DD.',
  );
}

const CREATED = members({
  id: textAt,
  token: MAYBE_TEXT,
  expiresAt: MAYBE_TEXT,
  covered: listOf(textAt),
});

async function grant(
  { team, agent: agents, contact, description, expires }: TermsFlags,
  { broker }: BrokerActionContext,
  repository?: Partial<TrustedRepository>,
): Promise<BrokerActionResult> {
  const expiresAt = expires && expiryOf(expires);
  const terms = { team, agents, contact, description, expiresAt, repository };
  const json = await broker
    .expecting(CREATED)
    .request('POST', await addressOf(broker, 'tokens'), terms);
  const { id, token, covered } = json;
  const lines = [
    `${repository ? 'The repository' : 'The token'} (id ${id}) writes for ${team}${expiresAt ? ` until ${expiresAt}` : ''}.`,
    `Of the agents that exist, it covers ${covered.join(', ') || 'none'}.`,
    ...(token ? ['Keep it now, since the broker cannot show it again:', token] : []),
  ];
  return { json, lines };
}

export const create: BrokerAction<TermsFlags> = (flags, context) => grant(flags, context);

export const trust: BrokerAction<TrustFlags> = (flags, context) => {
  const { github, gitlab, ref: refs, issuer, audience = context.broker.baseUrl } = flags;
  const id = github ?? gitlab;
  if (id === undefined) throw new InputError("Give the repository's id with --github or --gitlab.");
  const system = github === undefined ? 'gitlab' : 'github';
  return grant(flags, context, { system, id, issuer, audience, refs });
};

const TOKENS = members({
  tokens: listOf(
    members({
      id: textAt,
      team: textAt,
      agents: listOf(textAt),
      description: MAYBE_TEXT,
      repository: optional(members({ system: textAt, id: textAt, refs: optional(listOf(textAt)) })),
      isValid: flagAt,
      expiresAt: MAYBE_TEXT,
      revokedAt: MAYBE_TEXT,
    }),
  ),
});

export const list: BrokerAction<{ team?: string }> = async (flags, { broker }) => {
  const all = await broker.expecting(TOKENS).request('GET', await addressOf(broker, 'tokens'));
  const tokens = all.tokens.filter(({ team }) => team === (flags.team ?? team));
  const rows = tokens.map(
    ({ id, team, agents, repository, isValid, expiresAt, revokedAt, description }) => [
      id,
      team,
      agents.join(' '),
      repository
        ? [repository.system, repository.id, ...(repository.refs ?? [])].join(' ')
        : 'token',
      isValid ? 'valid' : revokedAt ? 'revoked' : 'expired',
      revokedAt ?? expiresAt,
      description,
    ],
  );
  const headings = ['ID', 'TEAM', 'AGENTS', 'KIND', 'STATE', 'END', 'DESCRIPTION'];
  return { json: { tokens }, lines: tableLines(headings, rows) };
};

export const revoke: BrokerAction<object> = async (_flags, { broker, operands: [id = ''] }) => {
  // The id stands in the address, which proxies log and errors repeat.
  if (!/^[\da-f]{1,12}$/.test(id))
    throw new InputError('Give the id that list-tokens shows, not the token.');
  await broker.request('DELETE', `${await addressOf(broker, 'tokens')}/${segment(id)}`);
  return { json: { id, revoked: true }, lines: [`Revoked ${id}.`] };
};

const AUDIT = members({
  events: listOf(
    members({
      id: countAt,
      time: textAt,
      actor: textAt,
      credential: MAYBE_TEXT,
      action: textAt,
      agents: listOf(textAt),
      detail: textAt,
    }),
  ),
  hasEarlier: flagAt,
});

export const audit: BrokerAction<{ agent?: string; limit?: number; before?: number }> = async (
  { agent, limit, before },
  { broker },
) => {
  const given = Object.entries({ agent, limit, before }).filter(([, value]) => value !== undefined);
  const query = new URLSearchParams(
    given.map(([name, value]): [string, string] => [name, String(value)]),
  );
  const json = await broker
    .expecting(AUDIT)
    .request('GET', `${await addressOf(broker, 'audit')}?${query.toString()}`);
  const rows = json.events.map(({ time, actor, credential, action, agents, detail }) => [
    time,
    credential ? `${actor} (${credential})` : actor,
    action,
    [agents.join(', '), detail].filter(Boolean).join(': '),
  ]);
  const earlier = json.hasEarlier
    ? [`There are earlier events. Add --before ${json.events[0]?.id}.`]
    : [];
  if (rows.length === 0)
    return { json, lines: [`The audit has no event${agent ? ` for "${agent}"` : ''}.`] };
  return { json, lines: [...tableLines(['TIME', 'ACTOR', 'ACTION', 'WHAT'], rows), ...earlier] };
};
