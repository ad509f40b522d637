import manifest from '../../../package.json' with { type: 'json' };
import type { JsonObject } from '../../support/json.ts';
import { flagAt, listOf, members, optional, textAt } from '../../support/shape.ts';
import { type BrokerClient, embedded, hrefOf, linksOf, path, RESOURCE } from './broker.ts';
import type { Build } from './build.ts';
import {
  EXTRA_RELATIONS,
  type InteractionSamples,
  type ResultExtras,
  type VersionExtras,
} from '../protocol/extras.ts';
import { INHERITABLE_SETS } from './extra-shapes.ts';
import { type InheritableSet, MAX_KEPT_BYTES, type SampleSet } from '../protocol/kept-samples.ts';
import { labelVersion } from './versions.ts';
import type { Selector } from '../protocol/selector.ts';
import type { Pact } from '../../contracts/pact/model.ts';
import { parsePact } from '../../contracts/pact/parse-pact.ts';
import { refuseDeepNesting } from '../../support/files/read-document.ts';
import { within } from '../../support/input-error.ts';

export interface PactSelection {
  /** With none: each receiver's main branch, and all that is deployed or released. */
  selectors?: readonly Selector[];
  /** The sender's branch and tags, which `matchingBranch`, pending and WIP go by. */
  branch?: string;
  tags?: readonly string[];
  /** Marks as pending the pacts that this branch has never passed. */
  enablePending?: boolean;
  /** A date. Adds the unverified pacts of other branches since then, as pending. */
  includeWipSince?: string;
}

/** A pact as a broker serves it. */
export interface FetchedPact {
  url: string;
  /** Without the broker's links. Each interaction has an `_id`. */
  document: JsonObject;
  /** The receiver's versions that have this content, where the broker says. */
  versions?: readonly string[];
  /** A failure is reported and published, but does not fail the sender's build. */
  pending?: boolean;
  wip?: boolean;
  /** Why the broker selected it. */
  notices?: readonly string[];
  resultsUrl?: string;
}

const SELECTED_PACT = members({
  ...RESOURCE,
  verificationProperties: optional(
    members({
      pending: optional(flagAt),
      wip: optional(flagAt),
      notices: optional(listOf(members({ when: optional(textAt), text: textAt }))),
    }),
  ),
});

export const parseFetchedPact = ({ url, document }: FetchedPact): Pact =>
  within(url, () => parsePact(refuseDeepNesting(document)));

export async function fetchPact(broker: BrokerClient, url: string): Promise<FetchedPact> {
  const { _links, ...document } = await broker.expecting(members(RESOURCE)).request('GET', url);
  const [results] = linksOf({ _links }, 'pb:publish-verification-results');
  const versions = linksOf({ _links }, 'pb:consumer-versions').flatMap(({ name }) => name ?? []);
  return { url, document, versions, resultsUrl: results?.href };
}

/** The pacts that a sender has to meet. There are none for a sender that the broker does not know. */
export async function fetchPactsForVerification(
  broker: BrokerClient,
  sender: string,
  { selectors = [], branch, tags, enablePending = false, includeWipSince }: PactSelection = {},
): Promise<FetchedPact[]> {
  if (!(await broker.find(path`/pacticipants/${sender}`))) return [];
  const selected = await broker
    .expecting(embedded('pacts', SELECTED_PACT))
    .request('POST', path`/pacts/provider/${sender}/for-verification`, {
      consumerVersionSelectors: selectors,
      providerVersionBranch: branch,
      providerVersionTags: tags,
      includePendingStatus: enablePending || includeWipSince !== undefined,
      includeWipPactsSince: includeWipSince,
    });
  return Promise.all(
    selected.map(async (listed) => {
      const { pending = false, wip = false, notices = [] } = listed.verificationProperties ?? {};
      return {
        ...(await fetchPact(broker, hrefOf(listed, 'self'))),
        pending: wip || (enablePending && pending),
        wip,
        notices: notices
          .filter(({ when }) => when === 'before_verification')
          .map(({ text }) => text),
      };
    }),
  );
}

export interface VerificationResult {
  pact: FetchedPact;
  /** The verdict for a stock broker. Publish no result at all for a pact that was left undecided. */
  success: boolean;
  /** What a stock broker shows; `interactionId` is the interaction's `_id`. */
  testResults?: { interactionId?: string; success: boolean; [detail: string]: unknown }[];
  /** Absent for a pact that only a stock verifier judged. */
  interactions?: InteractionSamples[];
}

/** Small sets share a request, and no request is much larger than the largest set. */
function inBatches(sets: readonly SampleSet[]): SampleSet[][] {
  const batches: SampleSet[][] = [];
  let room = 0;
  for (const set of sets) {
    const bytes = Buffer.byteLength(JSON.stringify(set));
    if (bytes > room) {
      batches.push([]);
      room = MAX_KEPT_BYTES;
    }
    batches.at(-1)?.push(set);
    room -= bytes;
  }
  return batches;
}

/** The sets that any version of a sender has made under a fingerprint since a time. A stock broker has none. */
export async function fetchInheritable(
  broker: BrokerClient,
  sender: string,
  query: { fingerprint: string; since: string },
): Promise<InheritableSet[]> {
  const target = await broker.relation(EXTRA_RELATIONS.inheritableSamples, { pacticipant: sender });
  if (target === undefined) return [];
  const address = `${target}?${new URLSearchParams(query).toString()}`;
  return (await broker.expecting(INHERITABLE_SETS).request('GET', address)).sets;
}

/** Publishes what one run made to a version that exists. A stock broker is sent nothing. */
export async function publishSamples(
  broker: BrokerClient,
  pacticipant: string,
  version: string,
  { sampleSets = [], runId }: Pick<VersionExtras, 'sampleSets' | 'runId'>,
): Promise<void> {
  const target = await broker.relation(EXTRA_RELATIONS.versionExtras, { pacticipant, version });
  if (target === undefined) return;
  for (const batch of inBatches(sampleSets)) {
    await broker.request('PUT', target, { sampleSets: batch, runId });
  }
}

/** Publishes what one run of a sender's version found. */
export async function publishResults(
  broker: BrokerClient,
  sender: string,
  build: Build,
  results: readonly VerificationResult[],
  { runId = crypto.randomUUID(), ...own }: VersionExtras = {},
): Promise<void> {
  // The branch comes first, so that pending and webhooks see the result on it.
  if (results.length > 0) await labelVersion(broker, sender, build);
  for (const [index, { pact, success, testResults, interactions }] of results.entries()) {
    // What the version says of itself goes once, since it may be far larger than a result.
    const agentPact: ResultExtras | undefined = interactions && {
      runId,
      ...(index === 0 && own),
      interactions,
    };
    await broker.request('POST', pact.resultsUrl ?? `${pact.url}/verification-results`, {
      success,
      providerApplicationVersion: build.version,
      buildUrl: build.buildUrl,
      testResults,
      verifiedBy: { implementation: manifest.name, version: manifest.version },
      agentPact,
    });
  }
}
