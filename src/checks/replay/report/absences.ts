import { groupBy } from '../../../support/lists.ts';
import { type ContractedRoute, isWhole } from '../contracted.ts';
import { type Filter, passesRoute } from '../filter.ts';
import { pairKey, type Route, routeKey, requestOf } from '../../../model/route.ts';

const MAX_LISTED = 10;

/** A type with a contract that was never sent, while types with none were: likely a rename. */
export interface VanishedType extends Route {
  /** The first few. */
  unknownTypes: string[];
}

export interface SeenRoute extends Route {
  isChecked: boolean;
}

/** What the contracts let one expect of the traffic, and it does not hold. */
export interface Absences {
  absent: ContractedRoute[];
  vanished: VanishedType[];
  /** Absent routes, each with the first few that may be the same under another agent's name. */
  misnamed: { route: Route; lookalikes: Route[] }[];
  /** The routes of requests. */
  unanswered: Route[];
}

function joins({ from, to }: ContractedRoute, route: Partial<Route>): boolean {
  return (from ?? route.from) === route.from && (to ?? route.to) === route.to;
}

/** Gives the contracts that cover a route. A fleet may have thousands of one type. */
function covering(contracted: readonly ContractedRoute[]): (route: Route) => ContractedRoute[] {
  const byKey = groupBy(contracted, routeKey);
  const types = new Set(contracted.map(({ type }) => type));
  return ({ from, to, type }) =>
    types.has(type)
      ? [
          { from, to, type },
          { from, type },
          { to, type },
        ].flatMap((each) => byKey.get(routeKey(each)) ?? [])
      : [];
}

/** The contracts that one expects to see traffic for, each once. */
function expectedOf(contracted: readonly ContractedRoute[], filter: Filter): ContractedRoute[] {
  const reported = contracted.filter(({ isSilent }) => !isSilent);
  // Where a pact names the counterpart, an open schema does not stand for every other agent.
  const narrowed = new Set(reported.filter(isWhole).flatMap(covering(reported)));
  const expected = reported
    .filter((route) => (isWhole(route) || !narrowed.has(route)) && passesRoute(filter, route))
    .map(({ from, to, type }) => ({ from, to, type }));
  return [...new Map(expected.map((route) => [routeKey(route), route])).values()];
}

function vanishedTypes(
  expected: readonly ContractedRoute[],
  absent: readonly ContractedRoute[],
  seen: readonly SeenRoute[],
): VanishedType[] {
  if (absent.length === 0) return [];
  // The unchecked half of a known call, such as its error reply, is no unknown type.
  const knownCalls = covering(expected.map((route) => requestOf(route) ?? route));
  const isHalfOfKnownCall = (route: Route): boolean =>
    knownCalls(requestOf(route) ?? route).length > 0;
  const unknown = seen.filter((route) => !route.isChecked && !isHalfOfKnownCall(route));
  const pairs = groupBy(unknown, ({ from, to }) => pairKey(from, to));
  return [...pairs.values()].flatMap((routes) => {
    const { from, to } = routes[0] as Route;
    const unknownTypes = routes.slice(0, MAX_LISTED).map(({ type }) => type);
    const types = absent.filter((known) => joins(known, { from, to })).map(({ type }) => type);
    return [...new Set(types)].map((type) => ({ from, to, type, unknownTypes }));
  });
}

function misnamedRoutes(
  contracted: readonly ContractedRoute[],
  absent: readonly ContractedRoute[],
  seen: readonly SeenRoute[],
): Absences['misnamed'] {
  if (absent.length === 0) return [];
  const contractsOf = covering(contracted);
  const agents = new Set(contracted.flatMap(({ from, to }) => [from, to]));
  // An agent that a contract of the route names is not some other agent under a wrong name.
  const isStranger = (route: Route, end: 'from' | 'to'): boolean =>
    contractsOf(route).every((known) => known[end] === undefined);
  const candidates = groupBy(
    seen.filter((route) => isStranger(route, 'from') || isStranger(route, 'to')),
    ({ type }) => type,
  );
  function mayBe(known: ContractedRoute, route: Route): boolean {
    const [end, other] = (['from', 'to'] as const).filter(
      (each) => known[each] !== undefined && known[each] !== route[each],
    );
    if (other) return !agents.has(route.from) && !agents.has(route.to);
    return end !== undefined && isStranger(route, end);
  }
  return absent.flatMap((known) => {
    const lookalikes: Route[] = [];
    for (const { from, to, type } of candidates.get(known.type) ?? []) {
      if (mayBe(known, { from, to, type }) && lookalikes.push({ from, to, type }) >= MAX_LISTED)
        break;
    }
    const [first] = lookalikes;
    if (!first) return [];
    const route = { from: known.from ?? first.from, to: known.to ?? first.to, type: known.type };
    return [{ route, lookalikes }];
  });
}

function unansweredCalls(
  expected: readonly ContractedRoute[],
  seen: readonly SeenRoute[],
  filter: Filter,
): Route[] {
  const callsOf = covering(expected.flatMap((route) => requestOf(route) ?? []));
  const answered = new Set(seen.flatMap((route) => requestOf(route) ?? []).map(routeKey));
  const isReplyRead = ({ from, to, type }: Route): boolean =>
    ['result', 'error'].every((kind) =>
      passesRoute(filter, { from: to, to: from, type: `${type}.${kind}` }),
    );
  return seen
    .filter((route) => callsOf(route).length > 0 && !answered.has(routeKey(route)))
    .filter(isReplyRead)
    .map(({ from, to, type }) => ({ from, to, type }));
}

export function absencesOf(
  contracted: readonly ContractedRoute[],
  filter: Filter,
  seen: readonly SeenRoute[],
): Absences {
  const expected = expectedOf(contracted, filter);
  const present = new Set(seen.flatMap(covering(expected)));
  const absent = expected.filter((known) => !present.has(known));
  return {
    absent,
    vanished: vanishedTypes(expected, absent, seen),
    misnamed: misnamedRoutes(contracted, absent, seen),
    unanswered: unansweredCalls(expected, seen, filter),
  };
}
