import { groupBy, obtain } from '../../../support/lists.ts';
import type { PairTraffic } from '../model.ts';
import type { RouteTraffic } from './observed.ts';
import type { InteractionOutline } from './outline.ts';

const acceptedByPact = new WeakMap<readonly InteractionOutline[], Map<string, string>>();

/** For each type that a pact receives, a name for what it accepts there in any state. */
export function acceptedTypes(outlines: readonly InteractionOutline[]): Map<string, string> {
  return obtain(acceptedByPact, outlines, () => {
    const byType = [...groupBy(outlines, ({ received }) => received.type)];
    return new Map(
      byType.map(([type, all]) => [
        type,
        [...new Set(all.map(({ accepts }) => accepts))].sort().join(),
      ]),
    );
  });
}

interface JudgedReceiver {
  /** How summaries name its pact. */
  parsedSha: string;
  outlines: readonly InteractionOutline[];
  /** Whether it is about to be deployed. Only then can traffic block it. */
  isCandidate: boolean;
  version: string;
  /** Whether this very version is live already. */
  isLive: boolean;
}

/**
 * Summaries name whole pacts, but a route's verdict depends only on what is accepted on that route.
 * So a changed example, or a change to another type, neither loses nor lifts any evidence.
 */
export function trafficByType(
  traffic: PairTraffic | undefined,
  { parsedSha, outlines, isCandidate, version, isLive }: JudgedReceiver,
  otherOutlines: ReadonlyMap<number, readonly InteractionOutline[]>,
): (type: string) => RouteTraffic {
  const byType = groupBy(traffic?.summaries ?? [], ({ type }) => type);
  return (type) => {
    /** Empty for a pact without this type. One that was never published keeps its hash. */
    function nameOf(hash: string): string {
      const content = traffic?.contents.get(hash);
      const known = hash === parsedSha ? outlines : content && otherOutlines.get(content.id);
      return known ? (acceptedTypes(known).get(type) ?? '') : hash;
    }
    const own = nameOf(parsedSha);
    const live = isCandidate ? (traffic?.live ?? []).map(nameOf) : [];
    const summaries = (byType.get(type) ?? []).map((summary) => ({
      ...summary,
      content: nameOf(summary.content),
      newlyRejected: summary.newlyRejected?.map((comparison) => ({
        ...comparison,
        liveContent: nameOf(comparison.liveContent),
      })),
    }));
    const rivals = [...new Set(live)].filter((name) => name && name !== own);
    return { summaries, own, rivals, version, sharesLivePact: !isLive && live.includes(own) };
  };
}
