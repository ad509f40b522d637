import { type Route, routeKey } from '../../../model/route.ts';
import { addBlankPartner, type BlankPartners } from '../../conversation/blank-partners.ts';
import type { Loss } from '../../conversation/edges.ts';

/** What is known of all the stored messages together. It can go to another thread. */
export interface TrafficOverview {
  /** The times of the first and the last message. */
  start: number;
  end: number;
  /** By the `id` of their traits. */
  routes: Map<number, { route: Route; side: string }>;
  /** By route and minute, so that a recorder that loses much makes few. */
  losses: Map<string, Loss>;
  /** The `pairId`s that have calls or replies without a conversation. */
  loosePairs: Set<number>;
  blankPartners: BlankPartners;
  hasReplies: boolean;
  isSampled: boolean;
  /** There were too many routes, so some messages were not stored. */
  isOverfull: boolean;
}

export const emptyOverview = (): TrafficOverview => ({
  start: Infinity,
  end: -Infinity,
  routes: new Map(),
  losses: new Map(),
  loosePairs: new Set(),
  blankPartners: new Map(),
  hasReplies: false,
  isSampled: false,
  isOverfull: false,
});

export function addLoss({ losses }: TrafficOverview, loss: Loss): void {
  const key = `${loss.route ? routeKey(loss.route) : ''}${Math.floor(loss.start / 60_000)}`;
  const { start, end } = losses.get(key) ?? loss;
  losses.set(key, {
    route: loss.route,
    start: Math.min(start, loss.start),
    end: Math.max(end, loss.end),
  });
}

export function mergeOverviews(overviews: readonly TrafficOverview[]): TrafficOverview {
  const united = {
    start: Math.min(...overviews.map(({ start }) => start)),
    end: Math.max(...overviews.map(({ end }) => end)),
    routes: new Map(overviews.flatMap(({ routes }) => [...routes])),
    losses: new Map<string, Loss>(),
    loosePairs: new Set(overviews.flatMap(({ loosePairs }) => [...loosePairs])),
    blankPartners: new Map(),
    hasReplies: overviews.some(({ hasReplies }) => hasReplies),
    isSampled: overviews.some(({ isSampled }) => isSampled),
    isOverfull: overviews.some(({ isOverfull }) => isOverfull),
  };
  for (const { losses } of overviews) for (const loss of losses.values()) addLoss(united, loss);
  for (const [index, { start, end }] of overviews.flatMap(({ blankPartners }) => [
    ...blankPartners,
  ]))
    for (const time of [start, end]) addBlankPartner(united.blankPartners, index, time);
  united.isOverfull ||= united.routes.size > MAX_ROUTE_SIDES;
  return united;
}

export const MAX_ROUTE_SIDES = 20_000;
