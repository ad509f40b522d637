import { type Route, routeKey } from '../../../model/route.ts';
import type { Loss } from '../../conversation/edges.ts';

/** What is known of all the noted messages together. It can go to another thread. */
export interface Survey {
  /** The times of the first and the last. */
  start: number;
  end: number;
  /** By the id of their kind. */
  routes: Map<number, { route: Route; side: string }>;
  /** By route and minute, so that a recorder that loses much makes few. */
  losses: Map<string, Loss>;
  /** The `pairId`s that have calls or replies without a conversation. */
  loosePairs: Set<number>;
  hasReplies: boolean;
  isSampled: boolean;
  /** There were too many routes, so some messages were not noted. */
  isOverfull: boolean;
}

export const emptySurvey = (): Survey => ({
  start: Infinity,
  end: -Infinity,
  routes: new Map(),
  losses: new Map(),
  loosePairs: new Set(),
  hasReplies: false,
  isSampled: false,
  isOverfull: false,
});

export function addLoss({ losses }: Survey, loss: Loss): void {
  const key = `${loss.route ? routeKey(loss.route) : ''}${Math.floor(loss.start / 60_000)}`;
  const { start, end } = losses.get(key) ?? loss;
  losses.set(key, {
    route: loss.route,
    start: Math.min(start, loss.start),
    end: Math.max(end, loss.end),
  });
}

export function uniteSurveys(surveys: readonly Survey[]): Survey {
  const united = {
    start: Math.min(...surveys.map(({ start }) => start)),
    end: Math.max(...surveys.map(({ end }) => end)),
    routes: new Map(surveys.flatMap(({ routes }) => [...routes])),
    losses: new Map<string, Loss>(),
    loosePairs: new Set(surveys.flatMap(({ loosePairs }) => [...loosePairs])),
    hasReplies: surveys.some(({ hasReplies }) => hasReplies),
    isSampled: surveys.some(({ isSampled }) => isSampled),
    isOverfull: surveys.some(({ isOverfull }) => isOverfull),
  };
  for (const { losses } of surveys) for (const loss of losses.values()) addLoss(united, loss);
  united.isOverfull ||= united.routes.size > MAX_KINDS;
  return united;
}

export const MAX_KINDS = 20_000;
