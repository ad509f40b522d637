import { isHandoffType, pairKey, requestOf, type Route, routeKey } from '../../model/route.ts';
import { hashText } from './hash.ts';
import { type RuleClause, isJudgedBy, namesType } from '../../contracts/conversation-rules.ts';

/** What the checks need to know of a route, as one side recorded it. */
export interface RouteTraits {
  route: Route;
  side: string;
  /** A hash of route and side, so it is the same in every thread. */
  id: number;
  routeId: number;
  /** The same for a call and its replies. */
  callRouteId: number;
  /** A hash of sender and receiver, and one of the two swapped. */
  pairId: number;
  reversePairId: number;
  isReply: boolean;
  isError: boolean;
  isHandoff: boolean;
  isFromUser: boolean;
  /** The clauses that judge its messages. */
  clauses: RuleClause[];
  /** By the index of a clause: whether its type is among `each`, and among `then` or `after`. */
  isEach: boolean[];
  isPartner: boolean[];
  /** The pointers into its body that clauses read. */
  places: string[];
}

export function traitsOf(
  clauses: readonly RuleClause[],
  { from, to, type }: Route,
  side: string,
): RouteTraits {
  const route = { from, to, type };
  const request = requestOf(route);
  const isEach = clauses.map((clause) => isJudgedBy(clause, route));
  const isPartner = clauses.map(({ partners }) => partners.some((glob) => namesType(glob, type)));
  const read = clauses.filter(({ index }) => isEach[index] || isPartner[index]);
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
    clauses: clauses.filter(({ index }) => isEach[index]),
    isEach,
    isPartner,
    places: read.flatMap(({ keyword, place, by }) => (keyword === 'grounded' ? place : by)),
  };
}

/** Whether the loss of a message on this route may change a verdict. */
export function concerns(clauses: readonly RuleClause[], route: Route): boolean {
  if (clauses.length === 0) return false;
  const { isEach, isPartner } = traitsOf(clauses, route, '');
  return clauses.some(
    ({ index, keyword }) => keyword === 'grounded' || isEach[index] || isPartner[index],
  );
}
