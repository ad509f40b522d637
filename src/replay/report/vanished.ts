import type { Route } from '../../finding/finding.ts';
import { passesRoute } from '../filter.ts';
import type { ReplayJob } from '../job.ts';

/** A route that has a contract. A published schema leaves the counterpart open. */
export type Contracted = Partial<Route> & Pick<Route, 'type'>;

/** A type with a contract that was never sent, while types with none were: likely a rename. */
export interface VanishedType extends Route {
  unknownTypes: string[];
}

interface Seen extends Route {
  isChecked: boolean;
}

export function contractedRoutes({ expectations, published, filter }: ReplayJob): Contracted[] {
  const stated = expectations
    .filter(({ isSilent }) => !isSilent)
    .map(({ from, to, type }): Contracted => ({ from, to, type }));
  const offered = published.map(({ agent, side, peer, type }): Contracted =>
    side === 'sends' ? { from: agent, to: peer, type } : { from: peer, to: agent, type },
  );
  // Where a pact names the counterpart, an open schema does not stand for every other agent.
  const unclaimed = offered.filter(
    (open) => (open.from && open.to) || !stated.some((route) => covers(open, route)),
  );
  return [...stated, ...unclaimed].filter((route) => passesRoute(filter, route));
}

function joins({ from, to }: Contracted, route: Partial<Route>): boolean {
  return (from ?? route.from) === route.from && (to ?? route.to) === route.to;
}

function covers(contracted: Contracted, route: Contracted): boolean {
  return contracted.type === route.type && joins(contracted, route);
}

const callOf = (type: string): string => type.replace(/\.(?:result|error(?:\.\d+)?)$/, '');

export function vanishedTypes(
  contracted: readonly Contracted[],
  seen: readonly Seen[],
): VanishedType[] {
  // The unchecked half of a known call, such as its error reply, is no unknown type.
  const isHalfOfKnownCall = ({ from, to, type }: Route): boolean =>
    contracted.some(
      (known) => callOf(known.type) === callOf(type) && joins(known, { from: to, to: from }),
    );
  const unknown = seen.filter((route) => !route.isChecked && !isHalfOfKnownCall(route));
  const vanished = new Map<string, VanishedType>();
  for (const known of unknown.length > 0 ? contracted : []) {
    if (seen.some((route) => covers(known, route))) continue;
    for (const { from, to, type } of unknown.filter((route) => joins(known, route))) {
      const key = JSON.stringify([from, to, known.type]);
      const entry = vanished.get(key) ?? { from, to, type: known.type, unknownTypes: [] };
      if (!entry.unknownTypes.includes(type)) entry.unknownTypes.push(type);
      vanished.set(key, entry);
    }
  }
  return [...vanished.values()];
}
