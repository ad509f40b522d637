// Lists what changed beside a schema's shape: descriptions, defaults, units, rules and a tool's hints.

import type { Rule } from '../../model/rule.ts';
import { ruleKey } from '../../schema/rules/rules.ts';
import { withInPlace } from '../../schema/nodes.ts';
import type { SchemaNode } from '../../schema/types.ts';
import { canonicalJson } from '../../support/canonical.ts';
import { isObject, type Json } from '../../support/json.ts';
import { append } from '../../support/lists.ts';
import { childPointer } from '../../support/pointer.ts';
import type { DiffSubject, Edit } from './types.ts';

export const UNIT_KEYWORDS = ['unit', 'units', 'x-unit', 'x-units'];

const MEANING_KEYWORDS = ['description', 'title', 'default', 'deprecated', 'readOnly', 'writeOnly'];

const MAX_PLACES = 100_000;

/** What MCP takes a hint to be when it is left out. */
const HINT_DEFAULTS = new Map<string, Json>([
  ['readOnlyHint', false],
  ['destructiveHint', true],
  ['idempotentHint', false],
  ['openWorldHint', true],
]);

export type Hints = Readonly<Record<string, unknown>>;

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
export function schemaEdits(old: SchemaNode, current: SchemaNode, required: Set<string>): Edit[] {
  const places = [{ path: '', sides: [[old], [current]] }];
  const [seen, told] = [new Set<string>(), new Set<string>()];
  const edits: Edit[] = [];
  for (const { path, sides } of places) {
    const [before = [], after = []] = sides.map(withInPlace);
    for (const keyword of [...MEANING_KEYWORDS, ...UNIT_KEYWORDS]) {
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
export function ruleEdits({ party: old }: DiffSubject, { party: current }: DiffSubject): Edit[] {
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

export const hintsOf = ({ tool }: DiffSubject): Hints =>
  isObject(tool?.annotations) ? tool.annotations : {};

export function toolEdits(old: DiffSubject, current: DiffSubject): Edit[] {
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
