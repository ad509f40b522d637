import { isObject } from '../../../support/json.ts';
import { childPointer } from '../../../support/pointer.ts';
import { didYouMean, foldName } from '../../../support/resemblance.ts';
import { diagnose } from '../../../schema/diagnosis/diagnose.ts';
import {
  conjuncts,
  declaredFields,
  innerNodes,
  inPlaceNodes,
  isUnconstrained,
  namedFieldNodes,
  withInPlace,
} from '../../../schema/nodes.ts';
import type { SchemaNode, SchemaObject } from '../../../schema/types.ts';
import { isDefinition, ZOD_KEYWORD } from '../../../schema/zod-rule/definition.ts';
import { accepts } from '../../../schema/validate.ts';
import {
  type RuleCheck,
  eachSchema,
  fieldFixtures,
  fieldsOf,
  type RuleHit,
  NUMBER,
  type Rule,
  strictObject,
  TEXT,
  twins,
} from '../rule.ts';
import { misspellings } from './misspellings.ts';

const error = { severity: 'error', source: 'agent-pact' } as const;
const warning = { ...error, severity: 'warning' } as const;

/** What a subschema that only refers to another stands for. */
function throughReferences(node: SchemaNode): SchemaNode {
  const [target, second] = inPlaceNodes(node);
  const isBare = target?.isReferenced && node.allOf && !second;
  const addsFields =
    node.required ?? node.properties ?? node.patternProperties ?? node.additionalProperties;
  return isBare && !addsFields ? throughReferences(target) : node;
}

function declares(node: SchemaNode, key: string): boolean {
  const others = node.additionalProperties;
  const isRecord = !!others && isObject(others.source) && !isUnconstrained(others);
  return isRecord || namedFieldNodes(node, key).length > 0;
}

/** A branch may require what the schema around it declares, so a value is judged as a whole. */
function undeclaredOfValue(top: SchemaNode): RuleHit[] {
  const parts = withInPlace([top]);
  const forbidden = new Set(parts.flatMap(({ not }) => (not ? conjuncts(not) : [])));
  return parts.flatMap((part) => {
    if (!part.required || forbidden.has(part)) return [];
    const declarers = part.additionalProperties?.source === false ? [part] : parts;
    return part.required.flatMap((key, index): RuleHit[] => {
      if (declares(part, key) || declarers.some((other) => declares(other, key))) return [];
      const declared = declaredFields(declarers);
      const fix = `Declare it under properties, or take it out of required.${didYouMean(key, declared)}`;
      return [
        [`${part.pointer}/required/${index}`, `is ${key}, which is not a declared field.`, fix],
      ];
    });
  });
}

const undeclaredRequired: RuleCheck = ({ nodes }) => {
  const tops = [...nodes.slice(0, 1), ...nodes.flatMap(innerNodes)].map(throughReferences);
  return [...new Set(tops)].flatMap(undeclaredOfValue);
};

/** The hit for an example or a default, written at `place`, if `node` refuses it. */
export function refusedValue(node: SchemaNode, value: unknown, place: string): RuleHit[] {
  if (accepts(node, value)) return [];
  const [fault] = diagnose(node, value, { reader: 'the schema' }, [], false);
  const message = `fails its own schema: ${fault?.path || 'it'} ${fault?.message}`;
  return [[place, message, `Correct it or the schema. ${fault?.fix}`]];
}

/** A subschema's examples, each with its place in it. */
export function examplesOf({ example, examples }: SchemaObject): [place: string, value: unknown][] {
  const listed = Array.isArray(examples) ? examples : [];
  const found = listed.map((value, index): [string, unknown] => [`examples/${index}`, value]);
  return example === undefined ? found : [...found, ['example', example]];
}

const refusedValues =
  (valuesOf: typeof examplesOf): RuleCheck =>
  ({ nodes }) =>
    nodes.flatMap((node) =>
      (isObject(node.source) ? valuesOf(node.source) : []).flatMap(([place, value]) =>
        refusedValue(node, value, `${node.pointer}/${place}`),
      ),
    );

const LOSS_FIXES = {
  'accepts-more':
    'The schema was widened here, so this place is never proved. To have it checked, use a plain type and constraints.',
  'accepts-less':
    'Only the contract itself enforces it, so this place is never proved. Use a built-in constraint where there is one.',
};

const zodDate = (coerce: boolean): SchemaObject => ({
  ...TEXT,
  [ZOD_KEYWORD]: { schema: { type: 'date', coerce } },
});

function takesNoJson({ [ZOD_KEYWORD]: rule }: SchemaObject): boolean {
  const parsed = isObject(rule) && rule.schema;
  return isDefinition(parsed) && /^(date|bigint|never)$/.test(parsed.type) && !parsed.coerce;
}

export const GENERAL_RULES: Rule[] = [
  {
    ...error,
    id: 'required-undeclared',
    summary: 'A required field is declared.',
    failing: { type: 'object', properties: { name: TEXT }, required: ['nmae'] },
    passing: { type: 'object', properties: { name: TEXT }, required: ['name'] },
    check: undeclaredRequired,
  },
  {
    ...error,
    id: 'invalid-example',
    summary: 'An example meets its own schema.',
    ...fieldFixtures({ ...NUMBER, examples: ['1'] }, { ...NUMBER, examples: [1] }),
    check: refusedValues(examplesOf),
  },
  {
    ...error,
    id: 'invalid-default',
    summary: 'A default meets its own schema.',
    ...fieldFixtures({ ...NUMBER, minimum: 1, default: 0 }, { ...NUMBER, minimum: 1, default: 1 }),
    check: refusedValues(({ default: value }) => (value === undefined ? [] : [['default', value]])),
  },
  {
    ...warning,
    id: 'lookalike-siblings',
    summary: 'No two fields of an object differ only in case or separators.',
    failing: strictObject({ userId: TEXT, user_id: TEXT }),
    passing: strictObject({ userId: TEXT, userName: TEXT }),
    check: eachSchema((schema, pointer) =>
      twins(fieldsOf(schema), foldName).map(([key, first]) => [
        childPointer(`${pointer}/properties`, key),
        `differs from ${first} only in case or separators.`,
        'Keep one of them, or give them distinct names.',
      ]),
    ),
  },
  {
    ...warning,
    id: 'misspelt-keyword',
    summary: 'A keyword or a format that is nearly a known one is ignored, and so checks nothing.',
    ...fieldFixtures({ ...TEXT, minlength: 1 }, { ...TEXT, minLength: 1 }),
    check: eachSchema(misspellings),
  },
  {
    ...warning,
    id: 'export-loss',
    summary: 'The export from Zod or another library carries all of its meaning.',
    failing: {
      ...TEXT,
      'x-agent-pact': { losses: [{ path: '', kind: 'refinement', direction: 'accepts-less' }] },
    },
    passing: TEXT,
    check: ({ losses }) =>
      losses.map(({ path, kind, direction }) => [
        path,
        `lost meaning in its export (${kind}).`,
        LOSS_FIXES[direction],
      ]),
  },
  {
    ...warning,
    id: 'beyond-json',
    summary: 'No place asks for a Date, a bigint, a Map or a Set, which no JSON message holds.',
    ...fieldFixtures(zodDate(false), zodDate(true)),
    check: eachSchema((schema, pointer) =>
      takesNoJson(schema)
        ? [
            [
              pointer,
              'takes no value that JSON can carry.',
              'Use a type that JSON has, or convert one, as z.coerce.date() does.',
            ],
          ]
        : [],
    ),
  },
];
