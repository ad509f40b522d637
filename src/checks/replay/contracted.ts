import type { ReplayJob } from './job.ts';
import { type Route, routeKey, requestOf } from '../../model/route.ts';

/** A route that has a contract. A published schema may leave the counterpart open. */
export interface ContractedRoute extends Partial<Route> {
  type: string;
  /** It is only there to be compared with. */
  isSilent?: boolean | undefined;
}

export function contractedRoutes({ expectations, published }: ReplayJob): ContractedRoute[] {
  return [
    ...expectations.map(({ from, to, type, isSilent }) => ({ from, to, type, isSilent })),
    ...published.map(({ agent, direction, peer, type }) =>
      direction === 'sends' ? { from: agent, to: peer, type } : { from: peer, to: agent, type },
    ),
  ];
}

export const isWhole = (route: ContractedRoute): route is ContractedRoute & Route =>
  route.from !== undefined && route.to !== undefined;

/** Gives a test of whether a contract names both agents of a route, or of the call that it is half of. */
export function isNamedIn(job: ReplayJob): (route: Route) => boolean {
  const keyOf = (route: Route): string => routeKey(requestOf(route) ?? route);
  const named = new Set(contractedRoutes(job).filter(isWhole).map(keyOf));
  return (route) => named.size > 0 && named.has(keyOf(route));
}
