import { groupBy } from '../../../support/lists.ts';
import { daysAgo } from '../clock.ts';
import { type PactSearch, searchesFor } from '../decisions/consumer-selectors.ts';
import type { StoredPact, Ref } from '../model.ts';
import { found } from '../refusal.ts';
import type { Db } from '../store/db.ts';
import { findPacticipant } from '../store/pacticipants.ts';
import { pickPacts } from '../store/pacts.ts';
import { passedContents } from '../store/results.ts';
import { requireEnvironment } from './scope.ts';
import type { Selector } from '../../protocol/selector.ts';

const WIP_BRANCH_DAYS = 30;

interface VerificationRequest {
  consumerVersionSelectors?: Selector[];
  providerVersionBranch?: string;
  providerVersionTags?: string[];
  includePendingStatus?: boolean;
  includeWipPactsSince?: string;
}

interface SelectedPact {
  pact: StoredPact;
  reason: string;
}

/** One content to verify, with every publication that led to it, newest first. */
export interface VerifiablePact {
  pact: StoredPact;
  matches: SelectedPact[];
  /** Undefined when the verifier did not ask. */
  isPending?: boolean;
  isWip: boolean;
}

async function runSearch(db: Db, provider: string, search: PactSearch): Promise<SelectedPact[]> {
  const { pick, reason, consumer, fallback } = search;
  const pacts = await pickPacts(db, { provider, consumer }, pick);
  if (pacts.length === 0 && 'by' in pick && pick.by === 'environment') {
    await requireEnvironment(db, pick.name);
  }
  const matches = pacts.map((pact) => ({ pact, reason }));
  if (!fallback || (pacts.length > 0 && !fallback.isForEach)) return matches;
  const served = new Set(pacts.map(({ content }) => content.consumer));
  const substitutes = await runSearch(db, provider, { ...fallback, consumer });
  return [...matches, ...substitutes.filter(({ pact }) => !served.has(pact.content.consumer))];
}

async function wipCandidates(db: Db, provider: string, since: string): Promise<SelectedPact[]> {
  const [branchHeads, tagHeads] = await Promise.all([
    pickPacts(db, { provider }, { by: 'branch-heads', since: daysAgo(WIP_BRANCH_DAYS) }),
    pickPacts(db, { provider }, { by: 'tag-heads' }),
  ]);
  return [...branchHeads, ...tagHeads]
    .filter(({ created }) => created > since)
    .map((pact) => ({ pact, reason: 'work in progress' }));
}

function collapse(matches: readonly SelectedPact[], isWip: boolean): VerifiablePact[] {
  const newestFirst = matches.toSorted((a, b) => b.pact.versionId - a.pact.versionId);
  return [...groupBy(newestFirst, ({ pact }) => pact.content.id).values()]
    .map((group) => ({ pact: group[0]!.pact, matches: group, isWip }))
    .reverse();
}

/** The provider's branch or, without one, its tags. */
function providerRefs({
  providerVersionBranch,
  providerVersionTags = [],
}: VerificationRequest): Ref[] {
  return providerVersionBranch
    ? [{ kind: 'branch', name: providerVersionBranch }]
    : providerVersionTags.map((name) => ({ kind: 'tag', name }));
}

/** The contents that a provider should verify. Each is pending until all its refs have passed it. */
export async function pactsForVerification(
  db: Db,
  provider: string,
  request: VerificationRequest,
): Promise<VerifiablePact[]> {
  const {
    consumerVersionSelectors = [],
    includePendingStatus = true,
    includeWipPactsSince,
  } = request;
  const searches = searchesFor(consumerVersionSelectors, request.providerVersionBranch);
  const matches = (await Promise.all(searches.map((each) => runSearch(db, provider, each)))).flat();
  if (matches.length === 0) {
    found(await findPacticipant(db, provider), `provider named "${provider}"`);
  }
  const selected = collapse(matches, false);
  const selectedIds = new Set(selected.map(({ pact }) => pact.content.id));

  const refs = providerRefs(request);
  const wantsWip = includeWipPactsSince !== undefined && refs.length > 0;
  const candidates = wantsWip ? await wipCandidates(db, provider, includeWipPactsSince) : [];
  const wip = collapse(
    candidates.filter(({ pact }) => !selectedIds.has(pact.content.id)),
    true,
  );

  const contents = [...(includePendingStatus ? selected : []), ...wip].map(
    ({ pact }) => pact.content,
  );
  const passed = await Promise.all(
    (refs.length > 0 ? refs : [undefined]).map((ref) =>
      passedContents(db, provider, contents, ref),
    ),
  );
  const isPending = ({ pact }: VerifiablePact): boolean =>
    passed.some((ids) => !ids.has(pact.content.id));
  return [
    ...selected.map((each) =>
      includePendingStatus ? { ...each, isPending: isPending(each) } : each,
    ),
    ...wip.filter(isPending).map((each) => ({ ...each, isPending: true })),
  ];
}
