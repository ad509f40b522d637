import { isHandoffType, pairKey, requestOf, type Route, routeKey } from '../../model/route.ts';
import { hashText } from './hash.ts';
import { type Demand, isJudgedBy, namesType } from '../../contracts/conversation-rules.ts';

/** What the checks need to know of a route, as one side recorded it. */
export interface Kind {
  route: Route;
  side: string;
  /** The same in every thread. */
  id: number;
  routeId: number;
  /** The same for a call and its replies. */
  callRouteId: number;
  /** Of sender and receiver, and of the two the other way round. */
  pairId: number;
  reversePairId: number;
  isReply: boolean;
  isError: boolean;
  isHandoff: boolean;
  isFromUser: boolean;
  /** The demands that judge it. */
  demands: Demand[];
  /** By the index of a demand: it is a type of `each`, and of `then` or `after`. */
  isEach: boolean[];
  isPartner: boolean[];
  /** The pointers into its body that demands read. */
  places: string[];
}

export function kindOf(demands: readonly Demand[], { from, to, type }: Route, side: string): Kind {
  const route = { from, to, type };
  const request = requestOf(route);
  const isEach = demands.map((demand) => isJudgedBy(demand, route));
  const isPartner = demands.map(({ partners }) => partners.some((glob) => namesType(glob, type)));
  const read = demands.filter(({ index }) => isEach[index] || isPartner[index]);
  return {
    route,
    side,
    id: hashText(routeKey(route) + side),
    routeId: hashText(routeKey(route)),
    callRouteId: hashText(routeKey(request ?? route)),
    pairId: hashText(pairKey(from, to)),
    reversePairId: hashText(pairKey(to, from)),
    isReply: !!request,
    isError: !!request && !type.endsWith('.result'),
    isHandoff: !request && isHandoffType(type),
    isFromUser: from === 'user',
    demands: demands.filter(({ index }) => isEach[index]),
    isEach,
    isPartner,
    places: read.flatMap(({ kind, place, by }) => (kind === 'grounded' ? place : by)),
  };
}

/** Whether the loss of a message on this route may change a verdict. */
export function concerns(demands: readonly Demand[], route: Route): boolean {
  if (demands.length === 0) return false;
  const { isEach, isPartner } = kindOf(demands, route, '');
  return demands.some(
    ({ index, kind }) => kind === 'grounded' || isEach[index] || isPartner[index],
  );
}
