import { isObject } from '../../../support/json.ts';
import { sum } from '../../../support/lists.ts';
import { forEachSubschema } from '../../../schema/keywords.ts';
import { childNodes } from '../../../schema/nodes.ts';
import type { JsonSchema, SchemaNode, SchemaObject } from '../../../schema/types.ts';
import { OPENAI_DEPTH } from '../../../protocols/vendors/vendors.ts';
import {
  type RuleCheck,
  either,
  fieldFixtures,
  fieldsOf,
  type RuleHit,
  keywordWhere,
  optionalFieldsOf,
  type Rule,
  strictObject,
  TEXT,
} from '../rule.ts';
import { ANTHROPIC_GUIDE } from './anthropic.ts';
import { OPENAI_GUIDE } from './openai.ts';
import { count } from '../../../support/text.ts';

const overLimit =
  (
    limit: number,
    what: string,
    fix: string,
    amountIn: (schema: SchemaObject) => number,
  ): RuleCheck =>
  ({ places }) => {
    const total = sum(places, ({ schema }) => (isObject(schema) ? amountIn(schema) : 0));
    return total > limit
      ? [['', `has ${count(total, what)}, and the limit is ${limit}.`, fix]]
      : [];
  };

const enumOf = (schema: SchemaObject): unknown[] => (schema.enum as unknown[] | undefined) ?? [];
const lengthOf = (texts: unknown[]): number =>
  texts.filter((text) => typeof text === 'string').join('').length;
const namesOf = (schema: SchemaObject): unknown[] => [
  ...fieldsOf(schema),
  ...Object.keys(schema.$defs ?? schema.definitions ?? {}),
  ...enumOf(schema),
  schema.const,
];

const TOO_DEEP = `is nested more than ${OPENAI_DEPTH} levels deep`;

/** Objects written inside one another, which are too deep however levels are counted. */
function deepObjects(
  schema: JsonSchema,
  pointer: string,
  levels: number,
  hits: RuleHit[],
): RuleHit[] {
  if (!isObject(schema)) return hits;
  const level = levels + (schema.properties ? 1 : 0);
  if (level > OPENAI_DEPTH) hits.push([pointer, `${TOO_DEEP}.`, 'Flatten it.']);
  else {
    forEachSubschema(schema, pointer, (inner, at) => {
      const isDefinition = /^\/(\$defs|definitions)\//.test(at.slice(pointer.length));
      deepObjects(inner, at, isDefinition ? 0 : level, hits);
    });
  }
  return hits;
}

const surelyDeep: RuleCheck = ({ places: [root] }) =>
  root ? deepObjects(root.schema, '', 0, []) : [];

const maybeDeep: RuleCheck = (subject) => {
  const deepest = new Map<SchemaNode, number>();
  const path = new Set<SchemaNode>();
  function find(node: SchemaNode, levels: number): SchemaNode | undefined {
    const level = levels + ((node.properties ?? node.items) ? 1 : 0);
    if (path.has(node) || (deepest.get(node) ?? -1) >= level) return undefined;
    if (level > OPENAI_DEPTH) return node;
    deepest.set(node, level);
    path.add(node);
    for (const child of childNodes(node)) {
      const found = find(child, level);
      if (found) return found;
    }
    path.delete(node);
    return undefined;
  }
  const [root] = subject.nodes;
  const found = root && surelyDeep(subject).length === 0 && find(root, 0);
  return found
    ? [[found.pointer, `${TOO_DEEP}, if lists and references count.`, 'Flatten it.']]
    : [];
};

const nested = (levels: number, wrap: (inner: JsonSchema) => JsonSchema): JsonSchema =>
  levels === 0 ? TEXT : wrap(nested(levels - 1, wrap));
const inObject = (field: JsonSchema): JsonSchema => strictObject({ field });
const inList = (items: JsonSchema): JsonSchema => ({ type: 'array', items });
const names = (amount: number): string[] =>
  Array.from({ length: amount }, (_, index) => `n${index}`);
const optionalFields = (amount: number): JsonSchema => ({
  ...strictObject(Object.fromEntries(names(amount).map((name) => [name, TEXT]))),
  required: [],
});

const isUnion = (field: unknown): boolean =>
  isObject(field) && (!!field.anyOf || [field.type].flat().length > 1);

export const LIMIT_RULES: Rule[] = [
  {
    id: 'openai-size',
    profile: 'openai',
    severity: 'error',
    summary:
      'At most 5,000 fields, 1,000 enum values, 120,000 characters of names and values, and 15,000 in an enum of over 250.',
    source: OPENAI_GUIDE,
    ...fieldFixtures({ ...TEXT, enum: names(1001) }, { ...TEXT, enum: names(1000) }),
    check: either(
      overLimit(5000, 'field', 'Split the schema.', (schema) => fieldsOf(schema).length),
      overLimit(
        1000,
        'enum value',
        'Use a plain string for the longest enum, and enforce it in the receiver.',
        (schema) => enumOf(schema).length,
      ),
      overLimit(120_000, 'character', 'Shorten its names and values, or split it.', (schema) =>
        lengthOf(namesOf(schema)),
      ),
      keywordWhere<unknown[]>(
        'enum',
        (values) => values.length > 250 && lengthOf(values) > 15_000,
        'has over 250 values and over 15,000 characters.',
        'Shorten its values.',
      ),
    ),
  },
  {
    id: 'openai-depth',
    profile: 'openai',
    severity: 'error',
    summary: `Objects nest at most ${OPENAI_DEPTH} deep.`,
    source: OPENAI_GUIDE,
    failing: nested(OPENAI_DEPTH + 1, inObject),
    passing: nested(OPENAI_DEPTH, inObject),
    check: surelyDeep,
  },
  {
    id: 'openai-depth-uncertain',
    profile: 'openai',
    severity: 'warning',
    summary: 'Lists and references may count as levels too.',
    source: OPENAI_GUIDE,
    ...fieldFixtures(nested(OPENAI_DEPTH, inList), nested(OPENAI_DEPTH - 1, inList)),
    check: maybeDeep,
  },
  {
    id: 'anthropic-budget',
    profile: 'anthropic',
    severity: 'warning',
    summary:
      'A request may have at most 24 optional fields and 16 that are unions or nullable, which is unconfirmed for the newest models.',
    source: ANTHROPIC_GUIDE,
    failing: optionalFields(25),
    passing: optionalFields(24),
    check: either(
      overLimit(
        24,
        'optional field',
        'Require some of them, or split the schema.',
        (schema) => optionalFieldsOf(schema).length,
      ),
      overLimit(
        16,
        'union-typed field',
        'Make nullable fields optional instead, or split the schema.',
        (schema) => Object.values(schema.properties ?? {}).filter(isUnion).length,
      ),
    ),
  },
];
