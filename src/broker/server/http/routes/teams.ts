import { randomBytes } from 'node:crypto';
import { coversAgent, type Grant } from '../../../protocol/teams.ts';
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
import { TOKENS } from '../patterns.ts';

export function teamRoutes(app: App, { db, settings }: Broker): void {
  app.get('/agent-pact/actor', (c) => hal(c.var.actor));
  app.get('/agent-pact/audit', async (c) =>
    hal(await listEvents(db, await validate('AuditQuery', c.req.query(), 'The query'))),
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
    const terms = await readBody(c, 'GrantTerms');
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
