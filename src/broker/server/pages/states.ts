// What the pages say of a route. The gate asks only whether a deployment would make things worse,
// so a route that passes it may still be failing in production.

import type { Answer } from '../../../model/outcome.ts';
import type { ObservedEvidence, RouteEvidence, RowEvidence } from '../../protocol/extras.ts';
import { chip, type Markup, type Tone, soft } from './parts.ts';

/** The worst comes first. */
export const STATES = {
  rejecting: ['no', 'Rejecting'],
  broken: ['no', 'Broken'],
  unknown: ['unknown', 'Unknown'],
  waived: ['unknown', 'Waived'],
  uncovered: ['none', 'No pact'],
  compatible: ['yes', 'Compatible'],
} as const satisfies Record<string, [Tone, string]>;

export type State = keyof typeof STATES;

const ORDER = Object.keys(STATES);
const OF_ANSWER: Record<Answer, State> = { yes: 'compatible', no: 'broken', unknown: 'unknown' };

export const worstStateFirst = (a: State, b: State): number => ORDER.indexOf(a) - ORDER.indexOf(b);

export const worseState = (a: State, b: State): State => (worstStateFirst(a, b) < 0 ? a : b);

export const stateChip = (state: State): Markup => chip(STATES[state][0], STATES[state][1]);

export const isWaived = ({ findings }: Pick<ObservedEvidence, 'findings'>): boolean =>
  findings.length > 0 && findings.every(({ waived }) => waived);

export function stateOf({ answer, routes }: Pick<RowEvidence, 'answer' | 'routes'>): State {
  if (answer === 'no') return 'broken';
  return routes
    .filter(({ observed }) => observed.status === 'rejected')
    .map(({ observed }): State => (isWaived(observed) ? 'waived' : 'rejecting'))
    .reduce(worseState, OF_ANSWER[answer]);
}

export type EvidenceKind = 'tested' | 'proved' | 'observed';
type Status = RouteEvidence[EvidenceKind]['status'];

const KINDS: EvidenceKind[] = ['tested', 'proved', 'observed'];

// The worst comes first.
const STATUSES = new Map<Status, [Tone, string]>([
  ['failed', ['no', 'failed']],
  ['rejected', ['no', 'rejected']],
  ['uncompared', ['unknown', 'not compared']],
  ['unvalidated', ['unknown', 'not validated']],
  ['unexplained', ['unknown', 'not compared']],
  ['stale', ['unknown', 'failed earlier']],
  ['unreplayed', ['unknown', 'not replayed']],
  ['unexpected', ['unknown', 'not expected']],
  ['given-up', ['unknown', 'given up']],
  ['waived', ['unknown', 'waived']],
  ['undecided', ['unknown', 'undecided']],
  ['none', ['none', 'none']],
  ['example-only', ['yes', 'example only']],
  ['passed', ['yes', 'passed']],
  ['proved', ['yes', 'proved']],
  ['clean', ['yes', 'clean']],
]);

const statusOf = (route: RouteEvidence, kind: EvidenceKind): Status =>
  route[kind].status === 'rejected' && isWaived(route.observed) ? 'waived' : route[kind].status;

export const toneOf = (route: RouteEvidence, kind: EvidenceKind): Tone =>
  STATUSES.get(statusOf(route, kind))?.[0] ?? 'none';

/** A table cell for each kind of evidence, showing the worst of these routes. */
export function evidenceCells({
  answer,
  routes,
}: Pick<RowEvidence, 'answer' | 'routes'>): Markup[] {
  // A stock verifier's result is about the whole pact, so it comes without routes.
  const whole = ({ yes: 'example-only', no: 'failed', unknown: 'none' } as const)[answer];
  return KINDS.map((kind) => {
    const statuses =
      routes.length === 0 && kind === 'tested'
        ? [whole]
        : routes.map((route) => statusOf(route, kind));
    const [, shown] = [...STATUSES].find(([status]) => statuses.includes(status)) ?? [];
    return shown && shown[0] !== 'none' ? chip(...shown) : soft('–');
  });
}

export const routeState = (route: RouteEvidence): State =>
  stateOf({ answer: route.answer, routes: [route] });
