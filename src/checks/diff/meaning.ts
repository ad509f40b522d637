// Warns of the edits that change what a message means although its shape is the same.

import type { FindingCode } from '../../model/codes.ts';
import type { Finding } from '../../model/finding.ts';
import { checkerOf } from '../../schema/checker.ts';
import { canonicalJson } from '../../support/canonical.ts';
import type { Json } from '../../support/json.ts';
import type { DiffSubject, Edit } from './types.ts';
import { changedUnit, statedDefault } from './units.ts';
import { shorten } from '../../support/text.ts';
import { UNIT_KEYWORDS, type Hints, schemaEdits, ruleEdits, hintsOf, toolEdits } from './edits.ts';

const EMPTY_DEFAULTS = new Set(['false', 'null', '""', '[]', '{}']);
const SHOWN_CHARACTERS = 60;

/** What a client may rely on when it calls a tool without asking, or calls it again. */
const ASSURANCES: [words: string, holds: (hints: Hints) => boolean][] = [
  ['read-only', (hints) => hints.readOnlyHint === true],
  ['non-destructive', (hints) => hints.readOnlyHint === true || hints.destructiveHint === false],
  ['safe to repeat', (hints) => hints.readOnlyHint === true || hints.idempotentHint === true],
  ['confined to a closed world', (hints) => hints.openWorldHint === false],
];

const warning = (code: FindingCode, path: string, message: string, fix: string): Finding => {
  return { code, severity: 'warning', path, message, fix };
};

export const isOfMeaning = ({ code }: Finding): boolean =>
  code === 'changed-unit' || code === 'changed-default' || code === 'lost-safety-hint';

export const shownValue = (value: Json | undefined): string =>
  value === undefined ? 'none' : shorten(JSON.stringify(value), SHOWN_CHARACTERS);

function unitWarning({ path, keyword, before, after }: Edit): Finding[] {
  if (typeof before !== 'string' || typeof after !== 'string') return [];
  const isProse = keyword === 'description' || keyword === 'title';
  const stated = UNIT_KEYWORDS.includes(keyword) && [before, after].map(shownValue);
  const units = isProse ? changedUnit(before, after) : stated;
  if (!units) return [];
  const message = `has changed its unit from ${units[0]} to ${units[1]}, by its ${keyword}.`;
  const fix = 'Old and new counterparts will misread each other: give the new unit a new field.';
  return [warning('changed-unit', path, message, fix)];
}

function defaultWarning({ path, keyword, before, after }: Edit, required: Set<string>): Finding[] {
  const fix = 'A message that leaves it out now means something else: have senders state it.';
  if (keyword === 'default') {
    // Where a field had to be sent, or was taken as empty, a default that comes or goes changes nothing.
    const only = before === undefined ? after : after === undefined ? before : undefined;
    if (only !== undefined && (required.has(path) || EMPTY_DEFAULTS.has(JSON.stringify(only))))
      return [];
    const [old, current] = [before, after].map(shownValue);
    const message = `has changed its default from ${old} to ${current}.`;
    return [warning('changed-default', path, message, fix)];
  }
  if (keyword !== 'description' || typeof before !== 'string' || typeof after !== 'string')
    return [];
  const [old, current] = [statedDefault(before), statedDefault(after)];
  if (old === undefined || current === undefined || old === current) return [];
  const message = `has changed its default from ${old} to ${current}, by its description.`;
  return [warning('changed-default', path, message, fix)];
}

function hintWarning(old: DiffSubject, current: DiffSubject): Finding[] {
  const lost = ASSURANCES.filter(([, holds]) => holds(hintsOf(old)) && !holds(hintsOf(current)));
  if (lost.length === 0) return [];
  const words = new Intl.ListFormat('en', { type: 'disjunction' }).format(
    lost.map(([each]) => each),
  );
  const message = `goes to a tool that is no longer marked as ${words}.`;
  const fix = 'Review each caller that runs or retries it without asking.';
  return [warning('lost-safety-hint', '', message, fix)];
}

export function compareMeaning(
  old: DiffSubject,
  current: DiffSubject,
): { edits: Edit[]; warnings: Finding[] } {
  const [before, after] = [old.party, current.party];
  const isRewritten = before && after && canonicalJson(before) !== canonicalJson(after);
  const required = new Set<string>();
  const ofSchema = isRewritten
    ? schemaEdits(checkerOf(before).root, checkerOf(after).root, required)
    : [];
  const edits = [...toolEdits(old, current), ...ofSchema, ...ruleEdits(old, current)];
  const warnings = edits.flatMap((edit) => [
    ...unitWarning(edit),
    ...defaultWarning(edit, required),
  ]);
  const distinct = new Map(warnings.map((each) => [each.code + each.path, each]));
  return { edits, warnings: [...hintWarning(old, current), ...distinct.values()] };
}
