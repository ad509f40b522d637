import { obtain } from '../../../support/lists.ts';
import type { QuietBroker } from '../broker.ts';
import { daysAgo } from '../clock.ts';
import { judgeRow, type RowInputs } from '../decisions/judge-row.ts';
import type { InteractionOutline } from '../decisions/outline.ts';
import { setsFor } from '../decisions/sample-match.ts';
import type { SetVerdict } from '../decisions/sample-evidence.ts';
import type { JudgedRow } from '../decisions/verdict.ts';
import type { Pairing, PairingFacts, PairTraffic, StoredSet, Version } from '../model.ts';
import { pactPath } from '../paths.ts';
import type { SetRequest } from '../proofs/prover.ts';
import type { Db } from '../store/db.ts';
import { factsOf } from '../store/pairings.ts';
import { trafficIn } from '../store/summaries.ts';
import { pairKey } from '../../../model/route.ts';
import { waiversOfReaders } from '../decisions/route-evidence.ts';
import { type Choice, describeChoice } from '../decisions/matrix-query.ts';

/** After this a request answers "unknown", and its proofs go on for the next one. */
const MAX_PROOF_WAIT_MS = 15_000;

/** What some pairings are judged for. */
interface Circumstances {
  /** Where their versions were looked for. Only an environment has traffic. */
  destination: Choice;
  /** Whether a version is about to be deployed. Only such a one can be blocked by traffic. */
  isCandidate: (version: Version) => boolean;
  /** Those of them that the question names. All traffic to them matters, with a pact or without. */
  candidates: readonly Version[];
}

/** All that the store says of some pairings. Judging it may wait for proofs, and needs no snapshot. */
export interface StoredEvidence extends Circumstances {
  pairings: PairingFacts[];
  traffic: PairTraffic[];
}

/** Undefined if the work is not done in the time that a request may wait. */
export function inTime<Value>(work: Promise<Value>): Promise<Value | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => {
    timer = setTimeout(resolve, MAX_PROOF_WAIT_MS, undefined);
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

async function proofsFor(
  { prover }: QuietBroker,
  facts: PairingFacts,
  outlines: readonly InteractionOutline[],
): Promise<RowInputs['proofs']> {
  const { consumer, provider, pact } = facts;
  if (!provider || !outlines.some(({ isLossy }) => isLossy || provider.schemas)) return undefined;
  const declaredOnly = [consumer, provider]
    .filter((version) => version.declaredOnly)
    .map(({ pacticipant }) => pacticipant);
  return prover.prove({
    content: pact.content,
    outlines,
    schemas: provider.schemas,
    declaredOnly,
    exhaustive: waiversOfReaders(facts).length > 0,
  });
}

/** Holds the kept samples of the provider against the pact. */
async function verdictsFor(
  { prover }: QuietBroker,
  { pact, sampleSets }: PairingFacts,
  outlines: readonly InteractionOutline[],
): Promise<RowInputs['verdictOn']> {
  const requests = outlines.flatMap((outline, index) =>
    setsFor(outline, sampleSets)
      .filter(({ keptCount }) => keptCount > 0)
      .map((set): SetRequest => [index, set]),
  );
  const verdicts = requests.length > 0 ? await prover.judgeSets(pact.content, requests) : [];
  const byOutline = new Map<InteractionOutline, Map<StoredSet, SetVerdict | null | undefined>>();
  for (const [step, [index, set]] of requests.entries()) {
    obtain(byOutline, outlines[index]!, () => new Map()).set(set, verdicts[step]);
  }
  return (outline, set) => byOutline.get(outline)?.get(set) ?? undefined;
}

/** The outlines of the pair's other pacts, for which there may be evidence that counts for this one. */
async function otherOutlinesFor(
  broker: QuietBroker,
  { pact, otherResults }: PairingFacts,
  traffic: PairTraffic | undefined,
): Promise<RowInputs['otherOutlines']> {
  const contents = [
    ...otherResults.map(({ content }) => content),
    ...(traffic?.contents.values() ?? []),
  ];
  const entries = contents
    .filter(({ consumer }) => consumer === pact.content.consumer)
    .map(async (content) => [content.id, await broker.outlines(content)] as const);
  return new Map(await Promise.all(entries));
}

/** Whether anything but stock tools has had a say, so that the pact's interactions matter. */
const hasExtras = ({
  isNative,
  provider,
  results,
  otherResults,
  sampleSets,
}: PairingFacts): boolean =>
  isNative ||
  provider?.schemas !== undefined ||
  sampleSets.size > 0 ||
  otherResults.length > 0 ||
  results.some(({ interactions }) => interactions);

/** Leaves out the pairings that have no pact. */
export async function gatherStoredEvidence(
  db: Db,
  pairings: readonly Pairing[],
  circumstances: Circumstances,
  replayDays: number,
): Promise<StoredEvidence> {
  const [{ candidates }, { environment }] = [circumstances, circumstances.destination];
  const scope = {
    receivers: candidates.map(({ pacticipant }) => pacticipant),
    pairs: pairings.map(({ consumer, providerName }) => ({
      consumer: consumer.pacticipant,
      provider: providerName,
    })),
  };
  const [facts, traffic] = await Promise.all([
    factsOf(db, pairings),
    environment === undefined ? [] : trafficIn(db, environment, scope, daysAgo(replayDays)),
  ]);
  return { ...circumstances, pairings: facts, traffic };
}

export function judgeStoredEvidence(
  broker: QuietBroker,
  stored: StoredEvidence,
): Promise<JudgedRow[]> {
  const [{ isCandidate }, { environment }] = [stored, stored.destination];
  const destination = describeChoice(stored.destination);
  const now = new Date();
  const trafficOf = new Map(
    stored.traffic.map((each) => [pairKey(each.provider, each.consumer), each]),
  );
  async function judge(facts: PairingFacts): Promise<JudgedRow> {
    const { consumer, providerName, provider, pact, results } = facts;
    const traffic = trafficOf.get(pairKey(providerName, consumer.pacticipant));
    const inputs: RowInputs = {
      outlines: [],
      otherOutlines: new Map(),
      verdictOn: () => undefined,
      isProving: false,
      isCandidate: isCandidate(consumer),
      pactUrl: () => broker.baseUrl + pactPath(pact.content, consumer.number),
      traffic,
      environment,
      destination,
      now,
    };
    if (traffic || hasExtras(facts)) {
      const outlines = (inputs.outlines = await broker.outlines(pact.content));
      inputs.otherOutlines = await otherOutlinesFor(broker, facts, traffic);
      const done = await inTime(
        Promise.all([proofsFor(broker, facts, outlines), verdictsFor(broker, facts, outlines)]),
      );
      if (done) [inputs.proofs, inputs.verdictOn] = done;
      else inputs.isProving = true;
    }
    const [evidence, { isProving }] = [judgeRow(facts, inputs), inputs];
    return { consumer, providerName, provider, pact, result: results.at(-1), evidence, isProving };
  }
  return Promise.all(stored.pairings.map(judge));
}
