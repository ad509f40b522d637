// What changed in the words around a schema, which no proof looks at.

import type { FindingCode } from '../../model/codes.ts';
import type { Finding } from '../../model/finding.ts';
import type { Rule } from '../../model/rule.ts';
import { ruleKey } from '../../schema/rules/rules.ts';
import { checkerOf } from '../../schema/checker.ts';
import { withInPlace } from '../../schema/nodes.ts';
import type { SchemaNode } from '../../schema/types.ts';
import { canonicalJson } from '../../support/canonical.ts';
import { isObject, type Json } from '../../support/json.ts';
import { append } from '../../support/lists.ts';
import { childPointer } from '../../support/pointer.ts';
import type { DiffSubject, Edit } from './types.ts';
import { changedUnit, statedDefault } from './units.ts';
import { shorten } from '../../support/text.ts';

const UNIT_KEYWORDS = ['unit', 'units', 'x-unit', 'x-units'];
const KEYWORDS = ['description', 'title', 'default', 'deprecated', 'readOnly', 'writeOnly'];
const EMPTY = new Set(['false', 'null', '""', '[]', '{}']);
const MAX_PLACES = 100_000;
const SHOWN_CHARACTERS = 60;

/** What MCP takes a hint to be when it is left out. */
const HINT_DEFAULTS = new Map<string, Json>([
  ['readOnlyHint', false],
  ['destructiveHint', true],
  ['idempotentHint', false],
  ['openWorldHint', true],
]);

type Hints = Readonly<Record<string, unknown>>;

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

/** One edit, if a value of the old version is gone or a new one has come. A union may have several. */
function editOf(path: string, keyword: string, ...sides: (readonly unknown[])[]): Edit[] {
  const [old = [], current = []] = sides.map((values) => values.filter((v) => v !== undefined));
  const lacking = (values: unknown[], others: unknown[]): Json | undefined => {
    const texts = new Set(others.map((each) => canonicalJson(each)));
    return values.find((each) => !texts.has(canonicalJson(each))) as Json | undefined;
  };
  const [before, after] = [lacking(old, current), lacking(current, old)];
  if (before === undefined && after === undefined) return [];
  return [
    {
      path,
      keyword,
      ...(before !== undefined && { before }),
      ...(after !== undefined && { after }),
    },
  ];
}

function innerPlaces(nodes: readonly SchemaNode[]): Map<string, SchemaNode[]> {
  const places = new Map<string, SchemaNode[]>();
  for (const { properties, prefixItems, patternProperties, items, additionalProperties } of nodes) {
    properties?.forEach((node, key) => append(places, childPointer('', key), node));
    prefixItems?.forEach((node, index) => append(places, `/${index}`, node));
    for (const node of [items, additionalProperties, ...(patternProperties?.values() ?? [])])
      if (node) append(places, '/*', node);
  }
  return places;
}

/**
 * The edits at each place that both versions have. A shared definition is told at its first use.
 * `required` gains the places that either version requires.
 */
function schemaEdits(old: SchemaNode, current: SchemaNode, required: Set<string>): Edit[] {
  const places = [{ path: '', sides: [[old], [current]] }];
  const [seen, told] = [new Set<string>(), new Set<string>()];
  const edits: Edit[] = [];
  for (const { path, sides } of places) {
    const [before = [], after = []] = sides.map(withInPlace);
    for (const keyword of [...KEYWORDS, ...UNIT_KEYWORDS]) {
      const holders = [before, after].map((nodes) =>
        nodes.filter(({ source }) => isObject(source) && Object.hasOwn(source, keyword)),
      );
      const key = `${keyword} ${holders
        .flat()
        .map(({ id }) => id)
        .join()}`;
      if (told.has(key)) continue;
      told.add(key);
      const values = holders.map((nodes) => nodes.map(({ source }) => (source as Hints)[keyword]));
      edits.push(...editOf(path, keyword, ...values));
    }
    for (const key of [...before, ...after].flatMap((node) => node.required ?? []))
      required.add(childPointer(path, key));
    const earlier = innerPlaces(before);
    for (const [step, nodes] of innerPlaces(after)) {
      const paired = earlier.get(step);
      const key = [...(paired ?? []), ...nodes].map(({ id }) => id).join();
      if (!paired || seen.has(key) || seen.size >= MAX_PLACES) continue;
      seen.add(key);
      places.push({ path: path + step, sides: [paired, nodes] });
    }
  }
  return edits;
}

/** The rules that went, and those that came. The proof says whom that may break. */
function ruleEdits({ party: old }: DiffSubject, { party: current }: DiffSubject): Edit[] {
  if (!old || !current) return [];
  const lacking = (rules: readonly Rule[] = [], others: readonly Rule[] = []): string[] => {
    const keys = new Set(others.map(ruleKey));
    return rules.filter((each) => !keys.has(ruleKey(each))).map(({ rule }) => rule);
  };
  const at = { path: '', keyword: 'rule' };
  return [
    ...lacking(old.rules, current.rules).map((before) => ({ ...at, before })),
    ...lacking(current.rules, old.rules).map((after) => ({ ...at, after })),
  ];
}

const hintsOf = ({ tool }: DiffSubject): Hints =>
  isObject(tool?.annotations) ? tool.annotations : {};

function toolEdits(old: DiffSubject, current: DiffSubject): Edit[] {
  const [before, after] = [hintsOf(old), hintsOf(current)];
  const isSpeltOut = (name: string): boolean =>
    name !== 'destructiveHint' &&
    (before[name] ?? HINT_DEFAULTS.get(name)) === (after[name] ?? HINT_DEFAULTS.get(name));
  return [
    ...['description', 'title', 'execution'].flatMap((keyword) =>
      editOf('', keyword, [old.tool?.[keyword]], [current.tool?.[keyword]]),
    ),
    ...Object.keys({ ...before, ...after })
      .filter((name) => !isSpeltOut(name))
      .flatMap((name) => editOf('', `annotations.${name}`, [before[name]], [after[name]])),
  ];
}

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
    if (only !== undefined && (required.has(path) || EMPTY.has(JSON.stringify(only)))) return [];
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
