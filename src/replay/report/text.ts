import type { ReplaySummary } from '../../broker-client/extras.ts';
import { isError } from '../../finding/finding.ts';
import { count, formatFindings, formatRoute, printable } from '../../finding/format.ts';
import { groupBy } from '../../finding/lists.ts';
import { renderDrift } from './drift.ts';
import type { FindingGroup, Location, ReplayReport } from './report.ts';

const LISTED = 10;
const LISTED_GROUPS = 50;

export function formatLocation({ file, line }: Location): string {
  return printable(`${file === '-' ? '(standard input)' : file}:${line}`);
}

/** The first few, and how many more there are. */
function listed(lines: string[], total = lines.length, most = LISTED): string[] {
  const hidden = total - Math.min(lines.length, most);
  return [
    ...lines.slice(0, most),
    ...(hidden > 0 ? [`  … and ${count(hidden, 'more', 'more')}`] : []),
  ];
}

/** Each route's heading and groups, the worst first. */
export function groupsByRoute(groups: readonly FindingGroup[]): [string, FindingGroup[]][] {
  const worstFirst = groups.toSorted(
    (a, b) => Number(isError(b)) - Number(isError(a)) || b.count - a.count,
  );
  return [...groupBy(worstFirst, formatRoute)];
}

function findingSections(groups: readonly FindingGroup[]): string[] {
  return groupsByRoute(groups).map(([heading, onRoute]) => {
    const shown = onRoute.slice(0, LISTED_GROUPS);
    const explanations = formatFindings(shown).split('\n');
    const lines = shown.map(({ count: messages, first, code }, index) => {
      const where = `${count(messages, 'message')}, first at ${formatLocation(first)}`;
      return `${explanations[index]}\n    ${where} [${code}]`;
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
  const { messages, violations, unmatched, unreadable, filtered, vanished } = report;
  const checked = count(messages - unmatched, 'message');
  const rest = [
    unmatched > 0 && `${count(unmatched, 'message has', 'messages have')} no contract`,
    unreadable > 0 && `${count(unreadable, 'line is', 'lines are')} unreadable`,
    vanished.length > 0 && `${count(vanished.length, 'type has', 'types have')} vanished`,
    filtered > 0 && `${count(filtered, 'message was', 'messages were')} filtered out`,
  ].filter(Boolean);
  const ending = ['', ...rest].join('; ');
  if (violations > 0) return `Broken: ${count(violations, 'violation')} in ${checked}${ending}.`;
  if (messages === unmatched)
    return `Undecided: nothing was checked${ending || '; there is no message'}.`;
  if (!report.ok && unreadable + vanished.length === 0)
    return `Undecided: nothing was checked, since every body is redacted as a whole${ending}.`;
  return `${report.ok ? 'Holds' : 'Undecided'}: no violation in ${checked}${ending}.`;
}

/** All but the findings and the verdict: what was not checked, and why. */
export function gapsOf(
  report: ReplayReport,
): { heading: string; lines: string[]; total?: number }[] {
  const { routes, vanished, unreadableLines, unreadable } = report;
  const onRoute = (route: (typeof routes)[number], text: string): string =>
    `${formatRoute(route)}  ${printable(text)}`;
  return [
    {
      heading: 'Types that have a contract and were never sent, while unknown ones were',
      lines: vanished.map((type) => {
        const others = printable(type.unknownTypes.join(', '));
        return `${formatRoute(type)}  If it is now ${others}, rename it in the contract too.`;
      }),
    },
    {
      heading: 'Routes with no contract',
      lines: routes
        .filter(({ isChecked }) => !isChecked)
        .map((route) =>
          onRoute(
            route,
            `${count(route.messages, 'message')}, first at ${formatLocation(route.first)}`,
          ),
        ),
    },
    {
      heading: 'Unreadable lines (a recording has one JSON object on each line)',
      lines: unreadableLines.map((line) => `${formatLocation(line)}  ${printable(line.reason)}`),
      total: unreadable,
    },
    {
      heading: 'Left unchecked',
      lines: routes.flatMap((route) => [
        ...(route.isChecked && route.redacted > 0
          ? [onRoute(route, `redacted places in ${count(route.redacted, 'message')}`)]
          : []),
        ...route.unchecked.map(({ kind, path }) =>
          onRoute(route, `${kind} at #${path}, which only --contracts can check`),
        ),
      ]),
    },
  ];
}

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
    ...section('Rejected, though a live receiver accepts them:', newlyRejectedLines(summaries)),
    ...gapsOf(report).flatMap(({ heading, lines, total }) => section(`${heading}:`, lines, total)),
    verdictOf(report),
  ].join('\n\n');
}
