// Routes that are known only because a sender publishes a type and a receiver accepts it.

import type { VersionSchema } from '../../protocol/extras.ts';
import { append, groupBy } from '../../../support/lists.ts';
import type { QuietBroker } from '../broker.ts';
import { nameOf } from '../decisions/judge-row.ts';
import type { InteractionOutline } from '../decisions/outline.ts';
import { judgeSchemaRoute, judgeUnpublished } from '../decisions/pactless.ts';
import type { JudgedRow, Warning } from '../decisions/verdict.ts';
import { schemasToward } from '../decisions/version-schemas.ts';
import type { Pairing, StoredPact, Version, VersionPick } from '../model.ts';
import type { Db } from '../store/db.ts';
import { readSchemas } from '../store/version-extras.ts';
import { distinct, pickPublishers, pickVersions } from '../store/versions.ts';
import { inTime } from './judge.ts';
import { waiversOfReaders } from '../decisions/route-evidence.ts';
import { pactsOfVersions } from '../store/pacts.ts';

/** A sender's schema, with the receiver's for that type if it has one. */
interface SchemaMatch {
  sent: VersionSchema;
  accepted?: VersionSchema;
}

export interface PublisherPair {
  pairing: Pairing & { provider: Version };
  matches: SchemaMatch[];
  /** Those of the receiver and of the sender, with any counterpart. */
  pacts: StoredPact[];
  /** Where the sender has published nothing that it sends: its earlier version, whose schemas these are. */
  forerunner?: Version;
}

async function counterpartsOf(
  db: Db,
  candidates: readonly Version[],
  pick: VersionPick,
): Promise<Version[]> {
  const schemas = await Promise.all(candidates.map((each) => readSchemas(db, each.schemas)));
  const addressed = [...new Set(schemas.flat().flatMap(({ peer }) => peer ?? []))];
  const found = await Promise.all([
    pickPublishers(db, pick),
    addressed.length > 0 ? pickVersions(db, addressed, pick) : [],
  ]);
  const named = new Set(candidates.map(({ pacticipant }) => pacticipant));
  // Agents that go out together replace their deployed versions, but their releases stay.
  const releases =
    pick.by === 'environment' && named.size > 1
      ? await pickVersions(db, [...named], { ...pick, kind: 'released' })
      : [];
  return [
    ...found.flat().filter(({ pacticipant }) => !named.has(pacticipant)),
    ...releases.filter(({ id }) => !candidates.some((each) => each.id === id)),
  ];
}

/** Each pair of these versions that is wanted, and in which the first sends to the second. */
export async function schemaPairsAmong(
  db: Db,
  versions: readonly Version[],
  isWanted: (sender: Version, receiver: Version) => boolean = () => true,
): Promise<PublisherPair[]> {
  const schemas = new Map(
    await Promise.all(
      versions.map(async (each) => [each, await readSchemas(db, each.schemas)] as const),
    ),
  );
  const byName = groupBy(versions, ({ pacticipant }) => pacticipant);
  const byAcceptedType = new Map<string, Version[]>();
  for (const [version, own] of schemas) {
    for (const { direction, type } of own)
      if (direction === 'accepts') append(byAcceptedType, type, version);
  }

  function pairOf(provider: Version, consumer: Version): Omit<PublisherPair, 'pacts'>[] {
    const [from, to] = [provider.pacticipant, consumer.pacticipant];
    if (from === to || !isWanted(provider, consumer)) return [];
    const accepts = schemasToward(schemas.get(consumer) ?? [], 'accepts', from);
    const matches = [...schemasToward(schemas.get(provider) ?? [], 'sends', to)]
      .map(([type, sent]) => ({ sent, accepted: accepts.get(type) }))
      .filter(({ sent, accepted }) => accepted ?? sent.peer !== undefined);
    if (matches.length === 0) return [];
    return [{ pairing: { consumer, providerName: from, provider }, matches }];
  }

  const pairs = [...schemas].flatMap(([sender, own]) => {
    const receivers = own
      .filter(({ direction }) => direction === 'sends')
      .flatMap(({ type, peer }) => (peer ? byName.get(peer) : byAcceptedType.get(type)) ?? []);
    return distinct(receivers).flatMap((receiver) => pairOf(sender, receiver));
  });
  if (pairs.length === 0) return [];
  const ends = distinct(pairs.flatMap(({ pairing }) => [pairing.consumer, pairing.provider]));
  const pacts = groupBy(await pactsOfVersions(db, ends), ({ versionId }) => versionId);
  return pairs.map(({ pairing, matches }) => ({
    pairing,
    matches,
    pacts: [pairing.consumer, pairing.provider].flatMap(({ id }) => pacts.get(id) ?? []),
  }));
}

/** Each candidate without a schema for what it sends, with each version that it replaces and that has one. */
async function forerunnersOf(
  db: Db,
  candidates: readonly Version[],
  replaced: readonly Version[],
): Promise<[candidate: Version, forerunner: Version][]> {
  const sends = async ({ schemas }: Version): Promise<boolean> =>
    (await readSchemas(db, schemas)).some(({ direction }) => direction === 'sends');
  const forerunners: [Version, Version][] = [];
  for (const earlier of replaced.filter(({ schemas }) => schemas)) {
    for (const candidate of candidates.filter((each) => each.pacticipant === earlier.pacticipant)) {
      if (!(await sends(candidate)) && (await sends(earlier)))
        forerunners.push([candidate, earlier]);
    }
  }
  return forerunners;
}

/** Each candidate with each version at the destination to which it sends, or which sends to it. */
export async function gatherSchemaPairs(
  db: Db,
  candidates: readonly Version[],
  replaced: readonly Version[],
  destination: VersionPick | undefined,
): Promise<PublisherPair[]> {
  const publishers = new Set(candidates.filter(({ schemas }) => schemas).map(({ id }) => id));
  const forerunners = await forerunnersOf(db, candidates, replaced);
  if (publishers.size === 0 && forerunners.length === 0) return [];
  const others = destination ? await counterpartsOf(db, candidates, destination) : [];
  const versions = distinct([...candidates, ...others]);
  const pairs = await schemaPairsAmong(
    db,
    versions,
    (sender, receiver) => publishers.has(sender.id) || publishers.has(receiver.id),
  );
  for (const [provider, forerunner] of forerunners) {
    const isItsOwn = (sender: Version): boolean => sender.id === forerunner.id;
    for (const pair of await schemaPairsAmong(db, distinct([...versions, forerunner]), isItsOwn))
      pairs.push({ ...pair, pairing: { ...pair.pairing, provider }, forerunner });
  }
  return pairs;
}

/** Whether a pact already speaks for the route, or shows that the sender's requests go elsewhere. */
function isCovered(
  from: string,
  to: string,
  { sent, accepted }: SchemaMatch,
  outlines: readonly InteractionOutline[],
): boolean {
  const isAddressed = sent.peer !== undefined || accepted?.peer !== undefined;
  return outlines.some(({ route, received }) => {
    const isRequest = route.type !== received.type;
    return [route, received].some(
      (each) =>
        each.from === from &&
        each.type === sent.type &&
        (each.to === to || (isRequest && each === route && !isAddressed)),
    );
  });
}

export async function judgeSchemaPairs(
  broker: QuietBroker,
  pairs: readonly PublisherPair[],
): Promise<{ rows: JudgedRow[]; warnings: Warning[] }> {
  const now = new Date();
  const warnings: Warning[] = [];
  async function judge({
    pairing,
    matches,
    pacts,
    forerunner,
  }: PublisherPair): Promise<JudgedRow[]> {
    const { consumer, provider } = pairing;
    const [from, to] = [provider.pacticipant, consumer.pacticipant];
    const outlines = (
      await Promise.all(pacts.map(({ content }) => broker.outlines(content)))
    ).flat();
    const rows = matches
      .filter((match) => !isCovered(from, to, match, outlines))
      .map(async ({ sent, accepted }): Promise<JudgedRow[]> => {
        const route = { from, to, type: sent.type };
        if (forerunner) {
          const evidence = judgeUnpublished(pairing, route, forerunner);
          return accepted ? [{ ...pairing, evidence, isProving: false }] : [];
        }
        if (!accepted) {
          const text = `${nameOf(provider)} addresses ${sent.type} to ${nameOf(consumer)}, which does not expect it.`;
          warnings.push({ text, unexpected: route });
          return [];
        }
        const { declaredOnly } = provider;
        const exhaustive = waiversOfReaders(pairing).length > 0;
        const proof = await inTime(
          broker.prover.proveRoute({ route, sent, accepted, declaredOnly, exhaustive }),
        );
        return [
          { ...pairing, evidence: judgeSchemaRoute(pairing, route, proof, now), isProving: !proof },
        ];
      });
    return (await Promise.all(rows)).flat();
  }
  const rows = (await Promise.all(pairs.map(judge))).flat();
  return { rows, warnings: warnings.sort((a, b) => a.text.localeCompare(b.text)) };
}
