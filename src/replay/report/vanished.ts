import type { Route } from '../../finding/finding.ts';
import { groupBy } from '../../finding/lists.ts';
import { passesRoute } from '../filter.ts';
import type { ReplayJob } from '../job.ts';

const MAX_UNKNOWN_TYPES = 10;

/** A route that has a contract. A published schema leaves the counterpart open. */
export type Contracted = Partial<Route> & Pick<Route, 'type'>;

/** A type with a contract that was never sent, while types with none were: likely a rename. */
export interface VanishedType extends Route {
  /** The first few. */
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
  const isStated = isAmong(stated);
  const unclaimed = offered.filter((open) => (open.from && open.to) || !isStated(open));
  return [...stated, ...unclaimed].filter((route) => passesRoute(filter, route));
}

function joins({ from, to }: Contracted, route: Partial<Route>): boolean {
  return (from ?? route.from) === route.from && (to ?? route.to) === route.to;
}

/** Gives a test of whether a contract covers one of `routes`. */
function isAmong(routes: readonly Contracted[]): (contracted: Contracted) => boolean {
  const byType = groupBy(routes, ({ type }) => type);
  return (contracted) => !!byType.get(contracted.type)?.some((route) => joins(contracted, route));
}

const callOf = ({ type }: Contracted): string => type.replace(/\.(?:result|error(?:\.\d+)?)$/, '');

export function vanishedTypes(
  contracted: readonly Contracted[],
  seen: readonly Seen[],
): VanishedType[] {
  // The unchecked half of a known call, such as its error reply, is no unknown type.
  const calls = groupBy(contracted, callOf);
  const isHalfOfKnownCall = (route: Route): boolean =>
    !!calls.get(callOf(route))?.some((known) => joins(known, { from: route.to, to: route.from }));
  const unknown = seen.filter((route) => !route.isChecked && !isHalfOfKnownCall(route));
  const wasSeen = isAmong(seen);
  const absent = contracted.filter((known) => !wasSeen(known));
  const pairs = groupBy(unknown, ({ from, to }) => JSON.stringify([from, to]));
  return [...pairs.values()].flatMap((routes) => {
    const { from, to } = routes[0] as Route;
    const unknownTypes = routes.slice(0, MAX_UNKNOWN_TYPES).map(({ type }) => type);
    const types = absent.filter((known) => joins(known, { from, to })).map(({ type }) => type);
    return [...new Set(types)].map((type) => ({ from, to, type, unknownTypes }));
  });
}
