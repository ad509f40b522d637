import type { Broker } from '../broker.ts';
import { daysAgo } from '../clock.ts';
import { judgeRow, type RowInputs } from '../decisions/judge-row.ts';
import type { Outline } from '../decisions/outline.ts';
import type { JudgedRow } from '../decisions/verdict.ts';
import type { Pairing, PairingFacts, Version } from '../model.ts';
import { pactPath } from '../paths.ts';
import type { Db } from '../store/db.ts';
import { factsOf, liveHashes } from '../store/pairings.ts';

/** After this a request answers "unknown", and its proofs go on for the next one. */
const MAX_PROOF_WAIT_MS = 15_000;

interface Circumstances {
  environment?: string;
  /** Where a provider was looked for, such as "in production". */
  destination: string;
  /** Whether a version is about to be deployed. Only such a one can be blocked by traffic. */
  isCandidate: (version: Version) => boolean;
}

/** All that the store says of some pairings. Judging it may wait for proofs, and needs no snapshot. */
export interface Dossier extends Circumstances {
  pairings: (PairingFacts & Pick<RowInputs, 'rivals'>)[];
}

async function proofsFor(
  { prover }: Broker,
  { consumer, provider, pact }: PairingFacts,
  outlines: readonly Outline[],
): Promise<RowInputs['proofs']> {
  if (!provider?.schemas || outlines.length === 0) return undefined;
  const declaredOnly = [consumer, provider]
    .filter((version) => version.declaredOnly)
    .map(({ pacticipant }) => pacticipant);
  const proofs = prover.prove({
    content: pact.content,
    outlines,
    schemas: provider.schemas,
    declaredOnly,
  });
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<'running'>((resolve) => {
    timer = setTimeout(resolve, MAX_PROOF_WAIT_MS, 'running');
  });
  return Promise.race([proofs, late]).finally(() => clearTimeout(timer));
}

async function rivalsOf(
  db: Db,
  facts: PairingFacts,
  { environment, isCandidate }: Circumstances,
): Promise<string[]> {
  const mayBlock = facts.summaries.length > 0 && isCandidate(facts.consumer);
  if (!mayBlock || environment === undefined) return [];
  return (await liveHashes(db, facts, environment)).filter((hash) => hash !== facts.parsedSha);
}

/** Whether anything but stock tools has had a say, so that the pact's interactions matter. */
const hasExtras = ({ isNative, provider, results, summaries }: PairingFacts): boolean =>
  isNative ||
  provider?.schemas !== undefined ||
  summaries.length > 0 ||
  results.some(({ interactions }) => interactions);

/** Leaves out the pairings that have no pact. */
export async function gatherDossier(
  db: Db,
  pairings: readonly Pairing[],
  circumstances: Circumstances,
  replayDays: number,
): Promise<Dossier> {
  const { environment } = circumstances;
  const all = await factsOf(db, pairings, { environment, since: daysAgo(replayDays) });
  const rivals = await Promise.all(all.map((facts) => rivalsOf(db, facts, circumstances)));
  return {
    ...circumstances,
    pairings: all.map((facts, index) => ({ ...facts, rivals: rivals[index]! })),
  };
}

export function judgeDossier(
  broker: Broker,
  { pairings, environment, destination }: Dossier,
  baseUrl: string,
): Promise<JudgedRow[]> {
  const now = new Date();
  async function judge(facts: Dossier['pairings'][number]): Promise<JudgedRow> {
    const { consumer, providerName, provider, pact, results, rivals } = facts;
    const pactUrl = (): string => baseUrl + pactPath(pact.content, consumer.number);
    const inputs: RowInputs = { outlines: [], rivals, environment, destination, pactUrl, now };
    if (hasExtras(facts)) {
      inputs.outlines = await broker.outlines(pact.content);
      inputs.proofs = await proofsFor(broker, facts, inputs.outlines);
    }
    const [evidence, isProving] = [judgeRow(facts, inputs), inputs.proofs === 'running'];
    return { consumer, providerName, provider, pact, result: results.at(-1), evidence, isProving };
  }
  return Promise.all(pairings.map(judge));
}
