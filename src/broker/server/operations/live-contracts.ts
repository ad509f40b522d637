import type { LiveContracts } from '../../protocol/extras.ts';
import { pactContentHash } from '../../protocol/pact-document.ts';
import type { JsonObject } from '../../../support/json.ts';
import { groupBy } from '../../../support/lists.ts';
import type { Db } from '../store/db.ts';
import { readContent, pactsOfVersions } from '../store/pacts.ts';
import { readSchemas } from '../store/version-extras.ts';
import { pickVersions } from '../store/versions.ts';

export async function liveContracts(db: Db, environment: string): Promise<LiveContracts> {
  const versions = await pickVersions(db, 'all', { by: 'environment', name: environment });
  const publications = await pactsOfVersions(db, versions);
  const pacts = [...groupBy(publications, ({ content }) => content.id).values()].map(
    async (group) => {
      const { content } = group[0]!;
      const pact = JSON.parse(await readContent(db, content)) as JsonObject;
      return {
        consumer: content.consumer,
        provider: content.provider,
        versions: group.map(({ versionNumber }) => versionNumber),
        content: pactContentHash(pact),
        pact,
      };
    },
  );
  const schemas = versions
    .filter((version) => version.schemas)
    .map(async ({ pacticipant, number, schemas: hash }) => ({
      agent: pacticipant,
      version: number,
      schemas: [...(await readSchemas(db, hash))],
    }));
  const [allPacts, allSchemas] = await Promise.all([Promise.all(pacts), Promise.all(schemas)]);
  const conversations = versions.flatMap(({ pacticipant, number, conversations: rules }) =>
    rules ? { agent: pacticipant, version: number, rules } : [],
  );
  return {
    pacts: allPacts,
    schemas: allSchemas,
    ...(conversations.length > 0 && { conversations }),
  };
}
