// Traffic to a candidate that none of its contracts covers: it has dropped a type, or its pacts
// were never published.

import { groupBy } from '../../../support/lists.ts';
import type { QuietBroker } from '../broker.ts';
import { judgeUnexpectedType } from '../decisions/pactless.ts';
import { acceptedTypes } from '../decisions/route-traffic.ts';
import type { JudgedRow } from '../decisions/verdict.ts';
import { schemasToward } from '../decisions/version-schemas.ts';
import type { Content, PairTraffic, StoredSummary, Version } from '../model.ts';
import type { Db } from '../store/db.ts';
import { readSchemas } from '../store/version-extras.ts';
import { pickVersions } from '../store/versions.ts';
import type { StoredEvidence } from './judge.ts';
import { pactsOfVersions } from '../store/pacts.ts';

/** The traffic from one sender to one candidate, with what the candidate says that it takes. */
export interface CandidateTraffic {
  consumer: Version;
  traffic: PairTraffic;
  /** The sender's versions that go out with the candidate, or else its live ones. */
  senders: Version[];
  pact?: Content;
  /** The senders' own pacts with the candidate, which cover the calls that they make. */
  callers: Content[];
  acceptedAsCallee: ReadonlySet<string>;
  hasContracts: boolean;
}

export async function gatherUncovered(
  db: Db,
  { candidates, traffic: all, destination: { environment } }: StoredEvidence,
): Promise<CandidateTraffic[]> {
  async function gather(consumer: Version): Promise<CandidateTraffic[]> {
    const own = all.filter((traffic) => traffic.consumer === consumer.pacticipant);
    if (own.length === 0) return [];
    const [pacts, schemas, live] = await Promise.all([
      pactsOfVersions(db, [consumer]),
      readSchemas(db, consumer.schemas),
      pickVersions(
        db,
        own.map(({ provider }) => provider),
        { by: 'environment', name: environment },
      ),
    ]);
    const hasContracts =
      pacts.length > 0 || schemas.some(({ direction }) => direction === 'accepts');
    const received = own.map(async (traffic) => {
      const [going, staying] = [candidates, live].map((versions) =>
        versions.filter(({ pacticipant }) => pacticipant === traffic.provider),
      );
      const senders = going!.length > 0 ? going! : staying!;
      const theirs = await pactsOfVersions(db, senders);
      return {
        consumer,
        traffic,
        senders,
        callers: theirs.flatMap(({ content }) =>
          content.provider === consumer.pacticipant ? content : [],
        ),
        pact: pacts.find(({ content }) => content.provider === traffic.provider)?.content,
        acceptedAsCallee: new Set(schemasToward(schemas, 'accepts', traffic.provider).keys()),
        hasContracts,
      };
    });
    return Promise.all(received);
  }
  return (await Promise.all(candidates.map(gather))).flat();
}

async function judge(broker: QuietBroker, received: CandidateTraffic): Promise<JudgedRow[]> {
  const { consumer, traffic, senders, pact, callers, acceptedAsCallee, hasContracts } = received;
  const typesOf = async (content?: Content): Promise<string[]> =>
    content ? [...acceptedTypes(await broker.outlines(content)).keys()] : [];
  const calls = (await Promise.all(callers.map((content) => broker.outlines(content))))
    .flat()
    .flatMap(({ route }) => (route.to === consumer.pacticipant ? route.type : []));
  const expected = new Set([...(await typesOf(pact)), ...acceptedAsCallee, ...calls]);
  const live = await Promise.all(traffic.live.map((hash) => typesOf(traffic.contents.get(hash))));
  const expectedNow = new Set(live.flat());

  // A team may adopt contracts one route at a time, so a route that never had one blocks only an
  // agent that has none at all. Old traffic counts until a version without the type is live.
  const shows = ({ content, isOld, type }: StoredSummary): boolean =>
    expectedNow.has(type) || (!isOld && (content !== '' || (!hasContracts && senders.length > 0)));
  const unexpected = traffic.summaries.filter((each) => !expected.has(each.type) && shows(each));
  return [...groupBy(unexpected, ({ type }) => type)].flatMap(([type, summaries]) => {
    const route = { from: traffic.provider, to: consumer.pacticipant, type };
    const evidence = judgeUnexpectedType(consumer, route, summaries, new Date());
    return (senders.length > 0 ? senders : [undefined]).map((provider) => ({
      consumer,
      providerName: traffic.provider,
      provider,
      evidence,
      isProving: false,
    }));
  });
}

export async function judgeUncovered(
  broker: QuietBroker,
  all: readonly CandidateTraffic[],
): Promise<JudgedRow[]> {
  return (await Promise.all(all.map((received) => judge(broker, received)))).flat();
}
