import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { CI_SYSTEMS, coversAgent, type Grant } from '../../../protocol/teams.ts';
import { RESERVED_ACTORS } from '../../access/actor.ts';
import { isSafeKeySource } from '../../access/key-source.ts';
import { endOf, keyOfToken, newToken } from '../../access/tokens.ts';
import type { Broker } from '../../broker.ts';
import { now } from '../../clock.ts';
import { found, Refusal } from '../../refusal.ts';
import { listEvents } from '../../store/audit.ts';
import { keyOfRepository, listGrants, saveGrant } from '../../store/grants.ts';
import { listPacticipants } from '../../store/pacticipants.ts';
import { updateRow } from '../../store/rows.ts';
import { write } from '../../store/transactions.ts';
import { readBody, validate } from '../body.ts';
import { type App, deleted, hal } from '../context.ts';
import { Name, optional, Time } from '../shapes.ts';

const TOKENS = '/agent-pact/tokens';
const MAX_PATTERNS = 1000;
const Patterns = z.array(Name).min(1).max(MAX_PATTERNS);

const Repository = z
  .strictObject({
    system: z.enum(['github', 'gitlab']),
    id: z
      .string()
      .regex(/^\d{1,20}$/, "must be the repository's number, since its name can be reused"),
    issuer: z.string().refine(isSafeKeySource, 'must be an https address').optional(),
    audience: Name,
    refs: Patterns.optional(),
  })
  .transform(({ issuer, ...rest }) => ({
    ...rest,
    issuer: issuer?.replace(/\/$/, '') ?? CI_SYSTEMS[rest.system].issuer,
  }));

// Strict, since a misspelt limit would otherwise be no limit.
const Terms = z.strictObject({
  team: Name.refine(
    (name) => !RESERVED_ACTORS.includes(name.trim().toLowerCase()),
    'is what the audit calls someone else',
  ),
  agents: Patterns,
  contact: optional(Name),
  description: optional(Name),
  expiresAt: Time.refine((time) => time > now(), 'must be in the future').optional(),
  repository: Repository.optional(),
});

const AuditQuery = z.strictObject({
  agent: Name.optional(),
  before: z.coerce
    .number()
    .int()
    .min(1)
    .max(2 ** 31 - 1)
    .optional(),
  limit: z.coerce.number().int().min(1).max(10_000).default(1000),
});

export function teamRoutes(app: App, { db, settings }: Broker): void {
  app.get('/agent-pact/actor', (c) => hal(c.var.actor));
  app.get('/agent-pact/audit', async (c) =>
    hal(await listEvents(db, validate(AuditQuery, c.req.query(), 'The query'))),
  );

  app.get(TOKENS, async () => {
    const grants = await listGrants(db);
    return hal({ tokens: grants.map((grant) => ({ ...grant, isValid: !endOf(grant) })) });
  });
  app.post(TOKENS, async (c) => {
    if (settings.writeToken === undefined && settings.writeUsername === undefined) {
      throw new Refusal(
        409,
        "This broker lets everyone write, so a team's token would limit nothing. Start it with AGENT_PACT_WRITE_TOKEN.",
      );
    }
    const terms = await readBody(c, Terms);
    const grant: Grant = { id: randomBytes(6).toString('hex'), ...terms, createdAt: now() };
    const { repository } = grant;
    const token = repository ? undefined : newToken();
    const key = repository
      ? keyOfRepository(repository.system, repository.issuer, repository.id)
      : keyOfToken(token!);
    const [, agents] = await write(c.var.broker.db, (transaction) =>
      Promise.all([saveGrant(transaction, key, grant), listPacticipants(transaction)]),
    );
    const covered = agents.map(({ name }) => name).filter((name) => coversAgent(grant, name));
    return hal({ token, ...grant, covered }, 201);
  });
  app.delete(`${TOKENS}/:id`, (c) =>
    deleted(c, async (transaction) => {
      const [named] = await listGrants(transaction, c.req.param());
      const { id, revokedAt = now() } = found(named, 'token with this id');
      await updateRow(transaction, 'grants', { id }, { revoked: revokedAt });
    }),
  );
}
