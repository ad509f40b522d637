import { type AgentOwner, describeOwner, type Grant } from '../../protocol/teams.ts';
import { printable } from '../../../support/text.ts';
import { fitsWildcards } from '../../../support/wildcards.ts';
import type { ListedRow, MatrixVerdict } from '../decisions/verdict.ts';
import type { Db } from '../store/db.ts';
import { listGrants } from '../store/grants.ts';
import { listPacticipants } from '../store/pacticipants.ts';

/** Each pattern that is not revoked, with its team: the narrowest first, and then the newest. */
function claimsIn(grants: readonly Grant[]): { pattern: string; team: string }[] {
  const narrowness = (pattern: string): number =>
    pattern.replaceAll('*', '').length + (pattern.includes('*') ? 0 : 0.5);
  return grants
    .filter(({ revokedAt }) => revokedAt === undefined)
    .flatMap(({ team, agents }) => agents.map((pattern) => ({ pattern, team })))
    .reverse()
    .sort((a, b) => narrowness(b.pattern) - narrowness(a.pattern));
}

/**
 * The owners of these agents, or of all, as far as they have one. What an agent does not say of
 * itself comes from the tokens that cover it.
 */
export async function ownersOf(
  db: Db,
  names?: readonly string[],
): Promise<Map<string, AgentOwner>> {
  const [agents, grants] = await Promise.all([listPacticipants(db, names), listGrants(db)]);
  const claims = claimsIn(grants);
  const contacts = new Map(
    grants.flatMap(({ team, contact }) => (contact ? [[team, contact]] : [])),
  );
  const owners = new Map<string, AgentOwner>();
  for (const { name: agent, details } of agents) {
    const team = details.owner ?? claims.find(({ pattern }) => fitsWildcards(pattern, agent))?.team;
    const contact = details.contact ?? (team && contacts.get(team));
    if (team || contact) owners.set(agent, { agent, team, contact });
  }
  return owners;
}

const agentsInTheWay = ({ evidence, isIgnored, consumer, providerName }: ListedRow): string[] =>
  evidence.answer === 'yes' || isIgnored ? [] : [consumer.pacticipant, providerName];

/** Says whom to ask about each row that stands in the way, and in notices too for stock clients. */
export async function withOwners(db: Db, verdict: MatrixVerdict): Promise<MatrixVerdict> {
  const names = [...new Set(verdict.rows.flatMap(agentsInTheWay))];
  if (names.length === 0) return verdict;
  const known = await ownersOf(db, names);
  const rows = verdict.rows.map((row) => {
    const owners = agentsInTheWay(row).flatMap((name) => known.get(name) ?? []);
    return owners.length > 0 ? { ...row, evidence: { ...row.evidence, owners } } : row;
  });
  const notices = [...known.values()].map((owner) => ({
    type: 'info' as const,
    text: printable(describeOwner(owner)),
  }));
  return { ...verdict, rows, notices: [...verdict.notices, ...notices] };
}
