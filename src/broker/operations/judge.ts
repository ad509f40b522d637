import type { Broker } from '../broker.ts';
import { judgeRow, type RowInputs } from '../decisions/judge-row.ts';
import type { Outline } from '../decisions/outline.ts';
import type { JudgedRow } from '../decisions/verdict.ts';
import type { Pairing, PairingFacts } from '../model.ts';
import { pactPath } from '../paths.ts';
import { factsOf, liveHashes } from '../store/pairings.ts';
import { daysAgo } from '../store/statement.ts';

/** After this a request answers "unknown", and its proofs go on for the next one. */
const MAX_PROOF_WAIT_MS = 15_000;

interface Circumstances {
  baseUrl: string;
  environment?: string;
  /** Where a provider was looked for, such as "in production". */
  destination: string;
  /** The pacticipants that are about to be deployed. Only they can be blocked by traffic. */
  candidates: readonly string[];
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
  { db }: Broker,
  facts: PairingFacts,
  { environment, candidates }: Circumstances,
): Promise<string[]> {
  const mayBlock = facts.summaries.length > 0 && candidates.includes(facts.consumer.pacticipant);
  if (!mayBlock || environment === undefined) return [];
  return (await liveHashes(db, facts, environment)).filter((hash) => hash !== facts.parsedSha);
}

/** Whether anything but stock tools has had a say, so that the pact's interactions matter. */
const hasExtras = ({ isNative, provider, results, summaries }: PairingFacts): boolean =>
  isNative ||
  provider?.schemas !== undefined ||
  summaries.length > 0 ||
  results.some(({ interactions }) => interactions);

/** Judges those pairings that have a pact. */
export async function judgePairings(
  broker: Broker,
  pairings: readonly Pairing[],
  circumstances: Circumstances,
): Promise<JudgedRow[]> {
  const { baseUrl, environment, destination } = circumstances;
  const since = daysAgo(broker.settings.replayDays);
  const now = new Date();

  async function judge(facts: PairingFacts): Promise<JudgedRow> {
    const { consumer, providerName, provider, pact, results } = facts;
    const pactUrl = (): string => baseUrl + pactPath(pact.content, consumer.number);
    const inputs: RowInputs = { outlines: [], rivals: [], environment, destination, pactUrl, now };
    if (hasExtras(facts)) {
      inputs.outlines = await broker.outlines(pact.content);
      inputs.proofs = await proofsFor(broker, facts, inputs.outlines);
      inputs.rivals = await rivalsOf(broker, facts, circumstances);
    }
    const evidence = judgeRow(facts, inputs);
    return { consumer, providerName, provider, pact, result: results.at(-1), evidence };
  }

  return Promise.all((await factsOf(broker.db, pairings, { environment, since })).map(judge));
}
