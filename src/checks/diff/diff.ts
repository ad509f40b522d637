import { atRoot, errorsFirst, isError } from '../../model/finding.ts';
import { InputError, within } from '../../support/input-error.ts';
import { groupBy } from '../../support/lists.ts';
import { refuseUnknownOptions } from '../../support/options.ts';
import { kindOfDocument } from '../../contracts/pact/document-kind.ts';
import { compare, type SubjectDiff } from './compare.ts';
import { subjectsOf } from './subjects.ts';
import { type Diff, type DiffFinding, type DiffOptions, ROLES, type DiffSubject } from './types.ts';
import { oneOf } from '../../support/shape.ts';

function removal({ name: subject, role, isPromised }: DiffSubject): SubjectDiff {
  const breaks = role === 'sender' ? 'old-receivers' : 'old-senders';
  const users = role === 'sender' ? 'receivers' : 'senders';
  const message = `has no schema any more: ${subject} was removed, which breaks its old ${users}.`;
  const finding = atRoot('removed', message, `Keep it until no ${users} are left.`);
  return {
    change: { subject, change: 'removed', deployFirst: isPromised ? users : 'either' },
    findings: isPromised ? [{ ...finding, subject, breaks }] : [],
    isUndecided: false,
  };
}

function addition({ name: subject, role, isPromised }: DiffSubject): SubjectDiff {
  const finding: DiffFinding = {
    code: 'new-expectation',
    severity: 'warning',
    path: '',
    message: 'is newly expected, and a provider written for the old pact may not know of it.',
    fix: 'Verify the new pact against its provider.',
    subject,
  };
  // What is promised must be there before it is used; what is expected, before it is relied on.
  const deployFirst = (role === 'sender') === isPromised ? 'senders' : 'receivers';
  return {
    change: { subject, change: 'added', deployFirst },
    findings: isPromised ? [] : [finding],
    isUndecided: false,
  };
}

/** Subjects of one name, such as two interactions with one description, are paired in their order. */
function byName(subjects: readonly DiffSubject[]): Map<string, DiffSubject> {
  const named = new Map<string, DiffSubject>();
  for (const [shared, group] of groupBy(subjects, ({ name }) => name)) {
    let copy = 1;
    for (const subject of group) {
      let name = shared;
      while (named.has(name)) name = `${shared} #${++copy}`;
      named.set(name, { ...subject, name });
    }
  }
  return named;
}

const NOTHING_COMPARED: DiffFinding = {
  code: 'nothing-compared',
  severity: 'warning',
  path: '',
  message: 'was not compared: the two versions have no tool, route or schema in common.',
  fix: 'Give two versions of the same thing.',
  subject: '',
};

export function diffSubjects(
  oldSubjects: readonly DiffSubject[],
  newSubjects: readonly DiffSubject[],
  options: DiffOptions,
): Diff {
  const [before, after] = [byName(oldSubjects), byName(newSubjects)];
  const standsAlone = ({ partOf }: DiffSubject): boolean =>
    partOf === undefined || (before.has(partOf) && after.has(partOf));
  const comparisons: SubjectDiff[] = [];
  for (const [name, old] of before) {
    const current = after.get(name);
    const comparison = current ? compare(old, current, options) : standsAlone(old) && removal(old);
    if (comparison) comparisons.push(comparison);
  }
  for (const [name, current] of after)
    if (!before.has(name) && standsAlone(current)) comparisons.push(addition(current));

  const findings = comparisons.flatMap((comparison) => comparison.findings);
  const isBroken = findings.some(isError);
  const isVoid = !isBroken && ![...before.keys()].some((name) => after.has(name));
  if (isVoid) findings.push({ ...NOTHING_COMPARED });
  return {
    ok: !isBroken && !isVoid && !comparisons.some(({ isUndecided }) => isUndecided),
    findings: errorsFirst(findings),
    changes: comparisons.map(({ change }) => change),
  };
}

/** `sources` name the two documents in errors. */
export function diffDocuments(
  documents: [unknown, unknown],
  sources: [string, string],
  options: DiffOptions,
): Diff {
  const [oldKind, newKind] = documents.map(kindOfDocument);
  if (oldKind !== newKind)
    throw new InputError(`${sources[0]} is ${oldKind}, but ${sources[1]} is ${newKind}`);
  const read = (side: 0 | 1): DiffSubject[] =>
    within(sources[side], () => subjectsOf(documents[side], '', options.role ?? 'receiver'));
  return diffSubjects(read(0), read(1), options);
}

export function checkDiffOptions(caller: string, options: DiffOptions): void {
  refuseUnknownOptions(caller, options, ['role', 'declaredOnly', 'maxSteps']);
  if (options.role !== undefined) oneOf(...ROLES)(options.role, `${caller}: role`);
}

/** What a change breaks, and for whom. Takes two parsed schemas, pacts or MCP tool lists. */
export function diff(old: unknown, current: unknown, options: DiffOptions = {}): Diff {
  checkDiffOptions('diff', options);
  return diffDocuments([old, current], ['the old version', 'the new version'], options);
}
