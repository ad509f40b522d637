import type { Finding, Severity } from '../../model/finding.ts';
import { isObject } from '../../support/json.ts';
import { childPointer } from '../../support/pointer.ts';
import type { JsonSchema, Loss, SchemaNode, SchemaObject } from '../../schema/types.ts';
import type { FindingCode } from '../../model/codes.ts';

export const PROFILES = ['openai', 'anthropic', 'gemini', 'flat'] as const;

export type Profile = (typeof PROFILES)[number];

/** A subschema as it is written. A vendor reads them all, even one that nothing refers to. */
export interface WrittenSubschema {
  schema: JsonSchema;
  pointer: string;
}

export interface LintSubject {
  /** Outermost first. */
  places: readonly WrittenSubschema[];
  /** Those that the root reaches, the root first. Empty when a reference leads to another document. */
  nodes: readonly SchemaNode[];
  losses: readonly Loss[];
  /** Where earlier rules gave up a search. */
  abandoned: Set<string>;
}

/** Where a rule is broken, what is wrong there, and the fix. */
export type RuleHit = [path: string, message: string, fix: string];

/** A rule's hits as findings. One that was met on several ways to the same place counts once. */
export function findingsOf(
  code: FindingCode,
  severity: Severity,
  hits: readonly RuleHit[],
): Finding[] {
  const distinct = new Map(hits.map((hit) => [hit.join('\n'), hit]));
  return Array.from(distinct.values(), ([path, message, fix]) => ({
    code,
    severity,
    path,
    message,
    fix,
  }));
}

/** An entry of the catalogue. */
export interface LintRule {
  /** The code of its findings. */
  id: FindingCode;
  /** Absent for a general rule, which always runs. */
  profile?: Profile;
  /** What its source leaves uncertain is a warning. */
  severity: Severity;
  summary: string;
  source: string;
  failing: JsonSchema;
  passing: JsonSchema;
}

export interface Rule extends LintRule {
  check: (subject: LintSubject) => RuleHit[];
}

export type RuleCheck = Rule['check'];

/** Each item that has the key of an earlier one, with that one. */
export function twins<Item>(items: readonly Item[], keyOf: (item: Item) => string): [Item, Item][] {
  const firsts = new Map(items.toReversed().map((item) => [keyOf(item), item]));
  return items.flatMap((item): [Item, Item][] => {
    const first = firsts.get(keyOf(item)) ?? item;
    return first === item ? [] : [[item, first]];
  });
}

export const either =
  (...checks: RuleCheck[]): RuleCheck =>
  (subject) =>
    checks.flatMap((check) => check(subject));

/** A check that looks at each written subschema by itself. */
export function eachSchema(
  check: (schema: SchemaObject, pointer: string) => RuleHit[] | false,
): RuleCheck {
  return ({ places }) =>
    places.flatMap(({ schema, pointer }) => (isObject(schema) && check(schema, pointer)) || []);
}

/** A check of one keyword, at each use that `isWrong` picks. */
export function keywordWhere<Value>(
  keyword: string,
  isWrong: (value: Value, schema: SchemaObject, pointer: string) => boolean,
  message: string,
  fix: string,
): RuleCheck {
  return eachSchema(
    (schema, pointer) =>
      schema[keyword] !== undefined &&
      isWrong(schema[keyword] as Value, schema, pointer) && [
        [`${pointer}/${keyword}`, message, fix],
      ],
  );
}

/** A check of each use of the keywords in `fixes`, whose keys are lists of keywords. */
export function eachKeyword(message: string, fixes: Record<string, string>): RuleCheck {
  const fixOf = new Map(
    Object.entries(fixes).flatMap(([keywords, fix]) =>
      keywords.split(' ').map((keyword) => [keyword, fix]),
    ),
  );
  return eachSchema((schema, pointer) =>
    Object.keys(schema)
      .filter((keyword) => fixOf.has(keyword))
      .map((keyword) => [childPointer(pointer, keyword), message, fixOf.get(keyword) ?? '']),
  );
}

export function hasType({ type }: SchemaObject, name: string): boolean {
  return [type].flat().includes(name);
}

export function fieldsOf({ properties }: SchemaObject): string[] {
  return Object.keys(properties ?? {});
}

export function optionalFieldsOf(schema: SchemaObject): string[] {
  const required = new Set(schema.required as string[] | undefined);
  return fieldsOf(schema).filter((key) => !required.has(key));
}

/** For fixtures: a closed object that requires all of its fields. */
export function strictObject(properties: Record<string, JsonSchema>): SchemaObject {
  return {
    type: 'object',
    properties,
    required: Object.keys(properties),
    additionalProperties: false,
  };
}

/** For fixtures: two schemas that differ in their one field. */
export function fieldFixtures(
  failing: JsonSchema,
  passing: JsonSchema,
): Pick<LintRule, 'failing' | 'passing'> {
  return { failing: strictObject({ field: failing }), passing: strictObject({ field: passing }) };
}

/** For fixtures: an object whose one field refers to `definition`, with `siblings` beside the `$ref`. */
export const referringTo = (definition: JsonSchema, siblings: object = {}): SchemaObject => ({
  ...strictObject({ field: { $ref: '#/$defs/value', ...siblings } }),
  $defs: { value: definition },
});

export const TEXT = { type: 'string' };
export const NUMBER = { type: 'number' };
