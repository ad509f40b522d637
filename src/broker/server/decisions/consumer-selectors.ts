import { InputError } from '../../../support/input-error.ts';
import type { PactPick } from '../model.ts';
import type { Selector } from '../../protocol/selector.ts';

/** Some pacts to look for, and the words that tell a verifier why it got them. */
export interface PactSearch {
  pick: PactPick;
  reason: string;
  consumer?: string;
  /** A branch's fallback serves each consumer that has no pact; a tag's, only when none has. */
  fallback?: PactSearch & { isForEach: boolean };
}

const PLACEMENTS = ['deployed', 'released', 'deployedOrReleased'] as const;
const SOURCES = ['mainBranch', 'matchingBranch', 'branch', 'tag'] as const;

function whyInvalid(selector: Selector, providerBranch?: string): string | undefined {
  const { latest, branch, tag, fallbackBranch, fallbackTag, environment } = selector;
  const placements = PLACEMENTS.filter((key) => selector[key]);
  const sources = SOURCES.filter((key) => selector[key]);
  const isLive = placements.length > 0 || environment !== undefined;
  if (placements.length > 1) return `cannot have both ${placements.join(' and ')}`;
  if (sources.length > 1) return `cannot have both ${sources.join(' and ')}`;
  if (isLive && (sources.length > 0 || latest !== undefined)) {
    return `cannot mix ${sources[0] ?? 'latest'} with ${placements[0] ?? 'environment'}`;
  }
  if (!isLive && sources.length === 0 && !latest) {
    return `needs one of latest, ${[...SOURCES, ...PLACEMENTS].join(', ')} and environment`;
  }
  if (latest === false && !tag) return `cannot have latest false with ${sources[0]}`;
  if (fallbackBranch && !branch) return 'needs a branch for its fallbackBranch';
  if (fallbackTag && !(tag && latest)) return 'needs a tag and latest for its fallbackTag';
  if (selector.matchingBranch && !providerBranch) return 'needs providerVersionBranch to match';
  return undefined;
}

const branchHead = (name: string): PactSearch => ({
  pick: { by: 'head', kind: 'branch', name },
  reason: `latest from branch ${name}`,
});

const newestTagged = (name: string): PactSearch => ({
  pick: { pact: 'newest-tagged', name },
  reason: `latest with tag ${name}`,
});

function searchFor(selector: Selector, providerBranch?: string): PactSearch {
  const { latest, branch, tag, fallbackBranch, fallbackTag, environment } = selector;
  if (selector.mainBranch) return { pick: { by: 'main-head' }, reason: 'latest from main branch' };
  if (selector.matchingBranch && providerBranch) return branchHead(providerBranch);
  if (branch === true) return { pick: { by: 'branch-heads' }, reason: 'latest from a branch' };
  if (branch) {
    const fallback = fallbackBranch
      ? { ...branchHead(fallbackBranch), isForEach: true }
      : undefined;
    return { ...branchHead(branch), fallback };
  }
  if (tag && latest) {
    const fallback = fallbackTag ? { ...newestTagged(fallbackTag), isForEach: false } : undefined;
    return { ...newestTagged(tag), fallback };
  }
  if (tag) return { pick: { by: 'ref', kind: 'tag', name: tag }, reason: `tagged ${tag}` };
  if (latest) return { pick: { pact: 'newest' }, reason: 'latest' };
  const kind = (['deployed', 'released'] as const).find((key) => selector[key]);
  return {
    pick: { by: 'environment', name: environment, kind },
    reason: `currently ${kind ?? 'deployed or released'}${environment ? ` in ${environment}` : ''}`,
  };
}

/** What to look for. With no selector: each consumer's main line, and all that is live. */
export function searchesFor(selectors: readonly Selector[], providerBranch?: string): PactSearch[] {
  if (selectors.length === 0) {
    const mainline: PactSearch = {
      pick: { pact: 'mainline' },
      reason: 'latest from the main line',
    };
    return [mainline, searchFor({ deployedOrReleased: true })];
  }
  return selectors.map((selector, index) => {
    const fault = whyInvalid(selector, providerBranch);
    if (fault) throw new InputError(`consumerVersionSelectors[${index}] ${fault}.`);
    return { ...searchFor(selector, providerBranch), consumer: selector.consumer };
  });
}
