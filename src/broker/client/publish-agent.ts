import type { BrokerClient } from './broker.ts';
import type { Build } from './build.ts';
import { type VersionPublication, publishVersion, type PublicationReceipt } from './publish.ts';
import { toPublishedSchemas, toVersionSchemas } from '../protocol/version-schemas.ts';
import { fetchVersionExtras, hasExtras } from './versions.ts';
import type { PublishedFile } from '../../contracts/pact/published-files.ts';
import { shadowing } from '../../contracts/pact/published.ts';

export type AgentPublication = Omit<VersionPublication, 'schemas'> & { files: PublishedFile[] };

/** What a broker has kept of one agent's publication. */
export interface PublishedAgent extends Required<Pick<PublicationReceipt, 'notices'>> {
  agent: string;
  providers: string[];
  schemas: number;
  waivers: number;
  /** Its conversation rules, if it has any. */
  conversations?: number;
}

/**
 * The files of entries with `to` that a verification of this version has done without. Another
 * checkout may still hold them, and they would hide the schema that the sender has now.
 */
async function staleFiles(
  broker: BrokerClient,
  { agent, files }: AgentPublication,
  { version }: Build,
): Promise<PublishedFile[]> {
  const narrow = files.filter(
    ({ writtenFrom, published }) => writtenFrom && published.peer !== undefined,
  );
  if (narrow.length === 0) return [];
  const stored = toPublishedSchemas(
    agent,
    (await fetchVersionExtras(broker, agent, version)).schemas ?? [],
  );
  return narrow.filter(({ published }) => shadowing([published], stored).length > 0);
}

export async function publishAgent(
  broker: BrokerClient,
  build: Build,
  publication: AgentPublication,
): Promise<PublishedAgent> {
  const keepsExtras = await hasExtras(broker);
  const { agent, pacts, files, waivers, conversations = [] } = publication;
  const stale = await staleFiles(broker, publication, build);
  const schemas = toVersionSchemas(
    files.flatMap((each) => (stale.includes(each) ? [] : each.published)),
  );
  const receipt = await publishVersion(broker, build, { ...publication, schemas });
  const notices = [
    ...stale.map(({ file }) => ({
      type: 'warning',
      text: `${file} was left out: this version was verified without the entry that wrote it. Delete it.`,
    })),
    ...(receipt.notices ?? []),
  ];
  return {
    agent,
    providers: pacts.map(({ provider }) => provider),
    schemas: keepsExtras ? schemas.length : 0,
    waivers: keepsExtras ? waivers.length : 0,
    ...(keepsExtras && conversations.length > 0 && { conversations: conversations.length }),
    notices,
  };
}
