import type { ReplaySummary } from '../../../broker/protocol/extras.ts';
import { errorsFirst, type Finding, isError } from '../../../model/finding.ts';
import {
  formatExplanation,
  formatEachFinding,
  formatPath,
  formatRoute,
} from '../../../model/format.ts';
import { groupBy, sum } from '../../../support/lists.ts';
import { describeGap, type LineLocation } from './doubts.ts';
import { isUndecided } from '../../conversation/verdict-counter.ts';
import { formatTimeline } from '../../conversation/timeline.ts';
import { conversationClauses, judgedBy, ruleLines, RULES_HEADING } from './conversations.ts';
import { lacksCoverage, type UncoveredRoute } from './coverage.ts';
import { formatShare, renderDrift } from './drift.ts';
import type { FindingGroup, ReplayReport } from './report.ts';
import { shiftClauses, shiftSections, uncomparedOf } from './shifts.ts';
import { involvesUser, type Route, routeKey } from '../../../model/route.ts';
import { count, printable } from '../../../support/text.ts';
import type { FindingCode } from '../../../model/codes.ts';

const LISTED = 10;
const LISTED_GROUPS = 50;

export function formatTime(time: number | string): string {
  return `${new Date(time).toISOString().slice(0, -5).replace('T', ' ')} UTC`;
}

/** Reads on from the place of a group's first message. */
export const whenFirstSeen = ({ firstSeen }: Pick<FindingGroup, 'firstSeen'>): string =>
  firstSeen ? `, first seen ${formatTime(firstSeen)}` : '';

export function formatLocation({ file, line }: LineLocation): string {
  return printable(`${file === '-' ? '(standard input)' : file}:${line}`);
}

/** The first few, and how many more there are. */
export function listed(lines: string[], total = lines.length, most = LISTED): string[] {
  const hidden = total - Math.min(lines.length, most);
  return [
    ...lines.slice(0, most),
    ...(hidden > 0 ? [`  … and ${count(hidden, 'more', 'more')}`] : []),
  ];
}

/** Each route's heading and groups, the worst first. */
export function groupsByRoute(groups: readonly FindingGroup[]): [string, FindingGroup[]][] {
  const worstFirst = errorsFirst(groups.toSorted((a, b) => b.count - a.count));
  return [...groupBy(worstFirst, formatRoute)];
}

function findingSections(groups: readonly FindingGroup[]): string[] {
  return groupsByRoute(groups).map(([heading, onRoute]) => {
    const shown = onRoute.slice(0, LISTED_GROUPS);
    const explanations = formatEachFinding(shown);
    const lines = shown.map((group, index) => {
      const { count: messages, first, code, timeline = [] } = group;
      const where = `${count(messages, 'message')}, first at ${formatLocation(first)} [${code}]${whenFirstSeen(group)}`;
      return [`${explanations[index]}\n    ${where}`, ...formatTimeline(timeline)].join('\n');
    });
    return [heading, ...listed(lines, onRoute.length, LISTED_GROUPS)].join('\n');
  });
}

function section(heading: string, lines: string[], total?: number): string[] {
  const indented = lines.map((line) => `  ${line}`);
  return lines.length === 0 ? [] : [[heading, ...listed(indented, total)].join('\n')];
}

/** One sentence that says how the replay ended, and why. */
export function verdictOf(report: ReplayReport): string {
  const { messages, violations, unmatched, unreadable, filtered, groups, doubts } = report;
  const { conversations } = report;
  // A conversation rule needs no contract, and looks at all messages.
  const isRuled = judgedBy(conversations) > 0;
  const checked = count(isRuled ? messages : messages - unmatched, 'message');
  const shortfall = lacksCoverage(report)
    ? `, below the ${Number((100 * (report.minCoverage ?? 0)).toPrecision(12))}% that is asked for`
    : '';
  const open = (findings: readonly Finding[], code: FindingCode): number =>
    findings.filter((finding) => finding.code === code && !finding.waived).length;
  const counted: [amount: number, one: string, many: string, rest: string][] = [
    [
      unmatched,
      'message has',
      'messages have',
      `no contract, so coverage is ${formatShare(messages - unmatched, messages)}${shortfall}`,
    ],
    [unreadable, 'line is', 'lines are', 'unreadable'],
    [report.unreadableFiles.length, 'file is', 'files are', 'unreadable'],
    [sum(report.gaps, (gap) => gap.count), 'message was', 'messages were', 'lost in recording'],
    [report.vanished.length, 'type has', 'types have', 'vanished'],
    [open(doubts, 'misnamed-route'), 'route', 'routes', 'may have been recorded under other names'],
    [open(doubts, 'ambiguous-name'), 'route fits', 'routes fit', 'several contracts'],
    [open(doubts, 'unreadable-definition'), 'route has', 'routes have', 'an unreadable definition'],
    [open(doubts, 'unanswered-call'), 'call was', 'calls were', 'never answered'],
    [open(groups, 'unproved-place'), 'place needs', 'places need', "the receiver's own validator"],
    [filtered, 'message was', 'messages were', 'filtered out'],
    [report.skipped, 'line that is not JSON was', 'lines that are not JSON were', 'skipped'],
  ];
  const ending = [
    '',
    ...shiftClauses(report),
    ...conversationClauses(conversations),
    ...counted.flatMap(([amount, one, many, rest]) =>
      amount > 0 ? [`${count(amount, one, many)} ${rest}`] : [],
    ),
    ...(open(doubts, 'too-many-routes') > 0 ? ['there are too many routes to tell apart'] : []),
  ].join('; ');
  if (violations > 0) return `Broken: ${count(violations, 'violation')} in ${checked}${ending}.`;
  if (shortfall) return `Broken: only ${checked} could be checked${ending}.`;
  if (report.shifts?.some(isError)) return `Broken: ${ending.slice(2)}.`;
  if (report.baseline && messages === unmatched && report.ok && !isRuled)
    return `Compared: ${ending.slice(2)}.`;
  if (messages === unmatched && !isRuled)
    return `Undecided: nothing was checked${ending || '; there is no message'}.`;
  const hasOtherCause = counted.slice(1, -2).some(([amount]) => amount > 0) || doubts.length > 0;
  if (
    !report.ok &&
    !hasOtherCause &&
    !report.baseline?.isRequired &&
    !isRuled &&
    conversationClauses(conversations).length === 0
  )
    return `Undecided: nothing was checked, since every body is redacted as a whole${ending}.`;
  return `${report.ok ? 'Holds' : 'Undecided'}: no violation in ${checked}${ending}.`;
}

/** A list of things that were not checked. */
export interface Omission {
  heading: string;
  lines: string[];
  total?: number;
  /** With any line, the recordings cannot be said to hold. */
  isDecisive?: boolean;
}

export const UNCOVERED_HEADING = 'Routes with no contract';

export const volumeOf = ({ messages, first }: UncoveredRoute): string =>
  `${count(messages, 'message')}, first at ${formatLocation(first)}`;

const fileLine = ({ file, reason }: ReplayReport['ignoredFiles'][number]): string =>
  printable(`${file}  ${reason}`);

/** All but the findings and the verdict: what was not checked, and why. */
export function omissionsOf(report: ReplayReport): Omission[] {
  const { routes, vanished, unreadableLines, unreadable } = report;
  const onRoute = (route: Route, text: string): string =>
    `${formatRoute(route)}  ${printable(text)}`;
  const unproved = new Set(
    report.groups.filter(({ code }) => code === 'unproved-place').map(routeKey),
  );
  return [
    {
      heading: 'Types that have a contract and were never sent, while unknown ones were',
      lines: vanished.map((type) => {
        const others = printable(type.unknownTypes.join(', '));
        return `${formatRoute(type)}  If it is now ${others}, rename it in the contract too.`;
      }),
      isDecisive: true,
    },
    {
      heading: 'Types that have a contract and never occurred',
      lines: report.absent.map(({ from = '*', to = '*', type }) => formatRoute({ from, to, type })),
    },
    {
      heading: UNCOVERED_HEADING,
      lines: report.uncovered.map(
        (route) =>
          onRoute(route, volumeOf(route)) +
          (involvesUser(route) ? '' : `\n    ${printable(route.command)}`),
      ),
    },
    {
      heading: 'Gaps on routes with no contract',
      lines: report.gaps
        .filter(({ mayBeContracted }) => !mayBeContracted)
        .map((gap) => onRoute(gap, describeGap(gap))),
    },
    {
      heading: RULES_HEADING,
      lines: ruleLines(report.conversations),
      isDecisive: report.conversations?.rules.some(isUndecided),
    },
    uncomparedOf(report),
    { heading: 'Unreadable files', lines: report.unreadableFiles.map(fileLine), isDecisive: true },
    {
      heading: 'Unreadable lines (a recording has one JSON object on each line)',
      lines: unreadableLines.map((line) => `${formatLocation(line)}  ${printable(line.reason)}`),
      total: unreadable,
      isDecisive: true,
    },
    { heading: 'Files that are no recordings', lines: report.ignoredFiles.map(fileLine) },
    {
      heading: 'Left unchecked',
      lines: routes.flatMap((route) => [
        ...(route.isChecked && route.redacted > 0
          ? [onRoute(route, `masked or redacted places in ${count(route.redacted, 'message')}`)]
          : []),
        ...route.hidden.map(({ constraint, path }) =>
          onRoute(route, `${constraint} at ${formatPath(path)}, hidden by a mask`),
        ),
        // Findings tell of the receiver's rules.
        ...(unproved.has(routeKey(route)) ? [] : route.unchecked).map(({ kind, path }) =>
          onRoute(
            route,
            `${kind} at #${path}, which only --contracts, --pydantic or --command can check`,
          ),
        ),
      ]),
    },
  ];
}

export const DOUBTS_HEADING = 'What the recordings lack';

export const doubtLines = ({ doubts }: ReplayReport): string[] =>
  doubts.map((doubt) => `${formatRoute(doubt)}  ${formatExplanation(doubt)} [${doubt.code}]`);

function newlyRejectedLines(summaries: readonly ReplaySummary[]): string[] {
  return summaries.flatMap(({ newlyRejected = [], content, ...route }) => {
    const most = Math.max(0, ...newlyRejected.map((rejections) => rejections.count));
    const text = `${count(most, 'message')}, by the pact with content ${content.slice(0, 8)}`;
    return most > 0 ? [`${formatRoute(route)}  ${text}`] : [];
  });
}

export function renderReport(
  report: ReplayReport,
  summaries: readonly ReplaySummary[] = [],
): string {
  return [
    ...(report.drift ?? []).map(renderDrift),
    ...findingSections(report.groups),
    ...shiftSections(report.shifts),
    ...section('Rejected, though a live receiver accepts them:', newlyRejectedLines(summaries)),
    ...section(`${DOUBTS_HEADING}:`, doubtLines(report)),
    ...omissionsOf(report).flatMap(({ heading, lines, total }) =>
      section(`${heading}:`, lines, total),
    ),
    verdictOf(report),
  ].join('\n\n');
}
