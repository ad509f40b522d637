import { isOfMeaning, shownValue } from '../../../checks/diff/meaning.ts';
import type { Change, DiffFinding, Edit } from '../../../checks/diff/types.ts';
import { isError } from '../../../model/finding.ts';
import { formatFindings, formatPath } from '../../../model/format.ts';
import { groupBy } from '../../../support/lists.ts';
import { count, listSome, printable } from '../../../support/text.ts';
import { formatWitness } from '../prove/format-witness.ts';

/** From so many on, warnings of one kind share a line; and so do edits and changes, which are shorter. */
const [MANY_WARNINGS, MANY] = [3, 10];
const MAX_NAMED = 40;

const ORDER: Record<Change['deployFirst'], string> = {
  senders: 'Deploy the senders first.',
  receivers: 'Deploy the receivers first.',
  either: 'Deploy in either order.',
  neither: 'No order of deployment is safe: add a version that both sides can move to.',
  unknown: 'The safe order of deployment is unknown.',
};

export const nameOf = ({ subject }: { subject: string }): string => subject || 'The schema';

export function evidenceOf({ change, deployFirst }: Change, own: readonly DiffFinding[]): string {
  const isMeaningAlone = deployFirst === 'either' && own.some(isOfMeaning);
  return isMeaningAlone ? 'changed in meaning.' : `${change}. ${ORDER[deployFirst]}`;
}

/** Two texts from the word at which they part. */
function fromDifference(before: string, after: string): [string, string] {
  let same = 0;
  while (same < before.length && before[same] === after[same]) same++;
  const start = same < 30 ? 0 : before.lastIndexOf(' ', same - 15) + 1;
  const rest = (text: string): string => (start > 0 ? `…${text.slice(start)}` : text);
  return [rest(before), rest(after)];
}

export function formatEdit({ path, keyword, before, after }: Edit): string {
  const areTexts = typeof before === 'string' && typeof after === 'string';
  const [old, current] = (areTexts ? fromDifference(before, after) : [before, after]).map(
    shownValue,
  );
  return `  ${path && `${formatPath(path)}  `}${printable(`${keyword}: ${old} → ${current}`)}`;
}

/** A message that shows each error. What breaks only the other way needs none. */
export function witnessLines({ witnesses = {} }: Change, own: readonly DiffFinding[]): string[] {
  return Object.entries(witnesses)
    .filter(([whom]) => own.some((finding) => finding.breaks === whom && isError(finding)))
    .map(([whom, witness]) => formatWitness(`Breaks ${whom.replace('-', ' ')}:`, witness));
}

/** What a warning has in common with others of its kind. */
function gistOf({ code, breaks, isReverse, message, fix }: DiffFinding): string {
  if (code === 'undeclared-field')
    return `A new optional field breaks only ${breaks === 'old-senders' ? 'old senders' : 'senders'} that already send something else under its name.`;
  if (!isReverse) return `Each ${message} ${fix}`;
  return breaks === 'old-receivers'
    ? 'Old receivers refuse some messages that the new version takes, which matters to senders that move first.'
    : 'Old senders send some messages that the new version does not, which matters to receivers that move first.';
}

function liesBelow(path: string, others: ReadonlySet<string>): boolean {
  const outer = path.slice(0, Math.max(0, path.lastIndexOf('/')));
  return outer !== '' && (others.has(outer) || liesBelow(outer, others));
}

/** Such as "search /page /limit, fetch /url". */
function listPlaces(places: readonly { subject: string; path?: string }[]): string {
  const named = [...groupBy(places, ({ subject }) => subject)].map(([subject, own]) => {
    const paths = new Set(own.map(({ path = '' }) => path));
    const outermost = [...paths].filter((path) => !liesBelow(path, paths));
    return [subject, ...outermost].filter(Boolean).join(' ');
  });
  return listSome(named, MAX_NAMED);
}

const repeatedAmong = <Item>(
  items: readonly Item[],
  keyOf: (item: Item) => string,
  least: number,
): [string, Item[]][] => [...groupBy(items, keyOf)].filter(([, alike]) => alike.length >= least);

/** Errors first, then the warnings that stand alone, and then one line for each thing that repeats. */
export function renderChanges(
  changes: readonly Change[],
  findings: readonly DiffFinding[],
): string[] {
  const warnings = repeatedAmong(
    findings.filter((each) => !isError(each)),
    gistOf,
    MANY_WARNINGS,
  );
  const edits = changes.flatMap(({ subject, edits: own = [] }) =>
    own.map((edit) => ({ ...edit, subject, edit })),
  );
  const rewordings = repeatedAmong(edits, ({ keyword }) => keyword, MANY);
  const gathered = new Set<unknown>([
    ...warnings.flatMap(([, alike]) => alike),
    ...rewordings.flatMap(([, alike]) => alike.map(({ edit }) => edit)),
  ]);

  const bySubject = groupBy(findings, ({ subject }) => subject);
  const blocks = changes.map((change) => {
    const own = bySubject.get(change.subject) ?? [];
    const details = [
      formatFindings(own.filter((finding) => !gathered.has(finding))),
      ...witnessLines(change, own),
      ...(change.edits ?? []).filter((edit) => !gathered.has(edit)).map(formatEdit),
    ].filter(Boolean);
    const rank = [
      own.some(isError),
      change.deployFirst === 'unknown',
      own.some(isOfMeaning),
      true,
    ].indexOf(true);
    return { subject: change.subject, evidence: evidenceOf(change, own), details, rank };
  });
  const isPlain = ({ details }: (typeof blocks)[number]): boolean =>
    changes.length >= MANY && details.length === 0;
  const ranked = blocks.toSorted((a, b) => a.rank - b.rank);

  return [
    ...ranked
      .filter((block) => !isPlain(block))
      .flatMap((block) => [printable(`${nameOf(block)}: ${block.evidence}`), ...block.details]),
    ...[
      ...warnings.map(
        ([gist, alike]) => `${count(alike.length, 'warning')}: ${gist} At ${listPlaces(alike)}.`,
      ),
      ...rewordings.map(
        ([keyword, alike]) =>
          `${count(alike.length, 'change')} of ${keyword}, which --json shows whole. At ${listPlaces(alike)}.`,
      ),
      ...[...groupBy(ranked.filter(isPlain), ({ evidence }) => evidence)].map(
        ([evidence, alike]) => `${listPlaces(alike)}: ${evidence}`,
      ),
    ].map(printable),
  ];
}
