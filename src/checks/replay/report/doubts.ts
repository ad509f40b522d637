import type { Finding } from '../../../model/finding.ts';
import { formatRoute } from '../../../model/format.ts';
import { applyWaivers, type Waiver } from '../../../model/waiver.ts';
import { type Obstacles, OTHER_ROUTES, parseRouteSide } from '../tally/rows.ts';
import type { Absences } from './absences.ts';
import { type Route, routeKey } from '../../../model/route.ts';
import { count } from '../../../support/text.ts';
import type { FindingCode } from '../../../model/codes.ts';

/** A finding about what the recordings lack. Unless it is waived, they cannot be said to hold. */
export interface RouteDoubt extends Route, Finding {}

function doubt(route: Route, code: FindingCode, message: string, fix: string): RouteDoubt {
  const { from, to, type } = route;
  return { from, to, type, code, severity: 'warning', path: '', message, fix };
}

export function describeGap({ count: messages, start, end, reason }: RecordingGap): string {
  const when = !start ? '' : start === end ? ` at ${start}` : ` from ${start} to ${end}`;
  return `${count(messages, 'message')} that a recorder lost${when}: ${reason}`;
}

const gapDoubt = (gap: RecordingGap): RouteDoubt =>
  doubt(
    gap,
    'recording-gap',
    `was not checked for ${describeGap(gap)}.`,
    'Mend the cause, and replay what came later with --since.',
  );

const misnamedDoubt = ({ route, lookalikes }: Absences['misnamed'][number]): RouteDoubt =>
  doubt(
    route,
    'misnamed-route',
    `never occurred, while ${lookalikes.map(formatRoute).join(', ')} did.`,
    'If that is the same route, record it under the names that the contract uses, or map them under replay.names in agent-pact.yaml.',
  );

const unansweredDoubt = (route: Route): RouteDoubt =>
  doubt(
    route,
    'unanswered-call',
    `was never answered by ${route.type}.result or ${route.type}.error, so no reply was checked.`,
    'Record the replies too.',
  );

function obstacleDoubts({ route, obstacles }: MissingEvidence['obstructed'][number]): RouteDoubt[] {
  const { 'ambiguous-name': ambiguity, 'unreadable-definition': fault } = obstacles;
  const found: RouteDoubt[] = [];
  if (ambiguity) {
    const fix = 'Say which under replay.names in agent-pact.yaml.';
    found.push(doubt(route, 'ambiguous-name', `fits several contracts: ${ambiguity}.`, fix));
  }
  if (fault) {
    const message = `has a tool definition that cannot be read (${fault}).`;
    const fix = 'Make it valid JSON Schema, or give the route a contract.';
    found.push(doubt(route, 'unreadable-definition', message, fix));
  }
  return found;
}

const TOO_MANY_ROUTES = doubt(
  parseRouteSide(OTHER_ROUTES).route,
  'too-many-routes',
  'stands for more routes than can be told apart, so what occurred on which is not known.',
  'Replay a part at a time, with --from, --to or --type.',
);

interface MissingEvidence extends Pick<Absences, 'misnamed' | 'unanswered'> {
  gaps: readonly RecordingGap[];
  obstructed: { route: Route; obstacles: Obstacles }[];
  /** Routes were counted together, although it matters which they are. */
  hasLostRoutes: boolean;
}

export function doubtsOf(
  { misnamed, unanswered, gaps, obstructed, hasLostRoutes }: MissingEvidence,
  waivers: readonly Waiver[] = [],
): RouteDoubt[] {
  const ambiguous = new Set(
    obstructed
      .filter(({ obstacles }) => obstacles['ambiguous-name'])
      .map(({ route }) => routeKey(route)),
  );
  const isUnexplained = (route: Route): boolean => !ambiguous.has(routeKey(route));
  return [
    ...gaps.filter(({ mayBeContracted }) => mayBeContracted).map(gapDoubt),
    ...obstructed.flatMap(obstacleDoubts),
    ...misnamed.filter(({ lookalikes }) => lookalikes.some(isUnexplained)).map(misnamedDoubt),
    ...unanswered.map(unansweredDoubt),
    ...(hasLostRoutes ? [TOO_MANY_ROUTES] : []),
  ].flatMap((each) => applyWaivers([each], each, waivers));
}

/** Messages that recorders lost. Each name of the route is `*` where they could not tell it. */
export interface RecordingGap extends Route {
  count: number;
  start?: string;
  end?: string;
  reason: string;
  mayBeContracted: boolean;
  first: LineLocation;
}

export interface LineLocation {
  file: string;
  line: number;
}
