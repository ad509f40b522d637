import { stringifyExactly } from '../../support/exact-json.ts';
import type { JsonObject } from '../../support/json.ts';
import type { ConversationRule } from '../../model/rule.ts';
import type { Waiver } from '../../model/waiver.ts';
import { members, type Shaped } from '../../support/shape.ts';
import { type BrokerClient, NOTICES, path } from './broker.ts';
import type { Build } from './build.ts';
import type { VersionSchema } from '../protocol/extras.ts';
import { createVersion, hasExtras } from './versions.ts';

/** The waivers on the routes of one agent. */
export function waiversOf(agent: string, waivers: readonly Waiver[] = []): Waiver[] {
  return waivers.filter(({ from, to }) => from === agent || to === agent);
}

export interface VersionPublication {
  agent: string;
  pacts: { provider: string; document: JsonObject }[];
  schemas: VersionSchema[];
  waivers: Waiver[];
  conversations?: ConversationRule[] | undefined;
  /** Whether it sends no field that its schemas do not declare. */
  declaredOnly?: boolean;
  /** Asks the broker to add to a pact that this version already has. */
  merge?: boolean;
}

const RECEIPT = members({ notices: NOTICES });
export type PublicationReceipt = Shaped<typeof RECEIPT>;

/** Publishes all that one version of an agent says, in one request. */
export async function publishVersion(
  broker: BrokerClient,
  build: Build,
  { agent, pacts, schemas, waivers, conversations, declaredOnly, merge }: VersionPublication,
): Promise<PublicationReceipt> {
  if (pacts.length === 0 && !(await hasExtras(broker))) {
    // A stock broker takes no publication without a pact.
    await createVersion(broker, agent, build);
    return {};
  }
  return broker.expecting(RECEIPT).request('POST', path`/contracts/publish`, {
    pacticipantName: agent,
    pacticipantVersionNumber: build.version,
    branch: build.branch,
    tags: build.tags,
    buildUrl: build.buildUrl,
    contracts: pacts.map(({ provider, document }) => ({
      consumerName: agent,
      providerName: provider,
      specification: 'pact',
      contentType: 'application/json',
      content: Buffer.from(stringifyExactly(document)).toString('base64'),
      onConflict: merge ? 'merge' : 'overwrite',
    })),
    agentPact: { schemas, waivers, conversations, declaredOnly },
  });
}
