import type { Finding, Route } from './finding.ts';
import { matchesPointer } from './pointer.ts';

/** Accepts one known finding on one route until a date. */
export interface Waiver extends Route {
  code: string;
  /** A JSON Pointer, in which `*` stands for any one key or index. */
  path: string;
  reason: string;
  /** The last day on which it holds, as YYYY-MM-DD in UTC. */
  expires: string;
}

/** Turns a waived error into a warning that says so. An expired waiver leaves the error standing. */
export function applyWaivers<Found extends Finding>(
  findings: readonly Found[],
  route: Route,
  waivers: readonly Waiver[],
  now: Date = new Date(),
): Found[] {
  const today = now.toISOString().slice(0, 10);
  const onRoute = waivers.filter(
    ({ from, to, type }) => from === route.from && to === route.to && type === route.type,
  );
  return findings.map((finding) => {
    const matching = onRoute.filter(
      ({ code, path }) => code === finding.code && matchesPointer(path, finding.path),
    );
    const waiver = matching.find(({ expires }) => expires >= today) ?? matching[0];
    if (!waiver) return finding;
    const { reason, expires } = waiver;
    return expires >= today
      ? { ...finding, severity: 'warning', waived: { reason, expires } }
      : { ...finding, fix: `${finding.fix} Its waiver expired on ${expires}.` };
  });
}
