import { daysAgo } from '../clock.ts';
import { judgeConversations } from '../decisions/conversations.ts';
import type { JudgedRow } from '../decisions/verdict.ts';
import type { Db } from '../store/db.ts';
import { summariesOf } from '../store/summaries.ts';
import { pickVersions } from '../store/versions.ts';
import type { StoredEvidence } from './judge.ts';

/** What the traffic says of the candidates' conversation rules, in a row for each counterpart. */
export async function conversationRows(
  db: Db,
  { candidates, destination: { environment } }: StoredEvidence,
  replayDays: number,
): Promise<JudgedRow[]> {
  if (environment === undefined) return [];
  const rows = candidates
    .filter(({ conversations }) => conversations)
    .map(async (version) => {
      const agent = version.pacticipant;
      const summaries = await summariesOf(db, environment, agent, daysAgo(replayDays));
      const names = new Set([agent, ...summaries.flatMap(({ from, to }) => [from, to])]);
      const all = await pickVersions(db, [...names], { by: 'environment', name: environment });
      const live = all.filter(({ pacticipant }) => pacticipant === agent);
      return judgeConversations({ version, environment, live, summaries }, new Date()).map(
        (evidence) => {
          const { from, to } = evidence.routes[0]!;
          const providerName = from === agent ? to : from;
          const provider = [...candidates, ...all].find(
            ({ pacticipant }) => pacticipant === providerName,
          );
          return { consumer: version, providerName, provider, evidence, isProving: false };
        },
      );
    });
  return (await Promise.all(rows)).flat();
}
