import { isObject } from '../../finding/json.ts';
import { childPointer } from '../../finding/pointer.ts';
import { didYouMean, foldName, nearest } from '../../finding/resemblance.ts';
import { diagnose } from '../../schema/diagnosis/diagnose.ts';
import { FORMATS } from '../../schema/formats.ts';
import {
  conjuncts,
  inPlaceNodes,
  innerNodes,
  isUnconstrained,
  namedFieldNodes,
} from '../../schema/nodes.ts';
import type { SchemaNode } from '../../schema/types.ts';
import { accepts } from '../../schema/validate.ts';
import {
  type Check,
  eachSchema,
  fieldFixtures,
  fieldsOf,
  type Hit,
  NUMBER,
  type Rule,
  strictObject,
  TEXT,
} from '../rule.ts';

const error = { severity: 'error', source: 'agent-pact' } as const;
const warning = { ...error, severity: 'warning' } as const;

function sameValueNodes(node: SchemaNode): SchemaNode[] {
  const found = new Set([node]);
  for (const each of found) for (const next of inPlaceNodes(each)) found.add(next);
  return [...found];
}

const undeclaredRequired: Check = ({ nodes }) => {
  const hits: Hit[] = [];
  // A branch may require what the schema around it declares, so each value is judged as a whole.
  for (const top of [...nodes.slice(0, 1), ...nodes.flatMap(innerNodes)]) {
    const parts = sameValueNodes(top);
    const forbidden = new Set(parts.flatMap(({ not }) => (not ? conjuncts(not) : [])));
    for (const part of parts.filter((each) => !forbidden.has(each))) {
      const declarers = part.additionalProperties?.source === false ? [part] : parts;
      const isDeclared = (key: string): boolean =>
        declarers.some(
          (other) =>
            namedFieldNodes(other, key).length > 0 ||
            (isObject(other.additionalProperties?.source) &&
              !isUnconstrained(other.additionalProperties)),
        );
      for (const [index, key] of (part.required ?? []).entries()) {
        if (isDeclared(key)) continue;
        const hint = didYouMean(
          key,
          declarers.flatMap(({ properties }) => [...(properties?.keys() ?? [])]),
        );
        hits.push([
          `${part.pointer}/required/${index}`,
          `is ${key}, which is not a declared field.`,
          `Declare it under properties, or take it out of required.${hint}`,
        ]);
      }
    }
  }
  return hits;
};

const failingValues =
  (keywords: string[]): Check =>
  ({ nodes }) =>
    nodes.flatMap((node) => {
      const { source, pointer } = node;
      const values = keywords.flatMap((keyword): [string, unknown][] => {
        const value = isObject(source) ? source[keyword] : undefined;
        if (keyword !== 'examples') return value === undefined ? [] : [[keyword, value]];
        return Array.isArray(value)
          ? value.map((example, index) => [`examples/${index}`, example])
          : [];
      });
      return values
        .filter(([, value]) => !accepts(node, value))
        .map(([place, value]): Hit => {
          const [fault] = diagnose(node, value);
          return [
            `${pointer}/${place}`,
            `fails its own schema: ${fault?.path || 'it'} ${fault?.message}`,
            `Correct it or the schema. ${fault?.fix}`,
          ];
        });
    });

const KEYWORDS =
  `additionalItems additionalProperties allOf anyOf const contains default definitions
  dependencies dependentRequired dependentSchemas deprecated description else enum example examples
  exclusiveMaximum exclusiveMinimum format items maxContains maximum maxItems maxLength maxProperties
  minContains minimum minItems minLength minProperties multipleOf oneOf pattern patternProperties
  prefixItems properties propertyNames readOnly required then title type unevaluatedItems
  unevaluatedProperties uniqueItems writeOnly $defs $ref $schema $comment $anchor`.split(/\s+/);
const KNOWN_KEYWORDS = new Set(KEYWORDS);

const LOSS_FIXES = {
  'accepts-more':
    'The schema was widened here, so this place is never proved. To have it checked, use a plain type and constraints.',
  'accepts-less':
    'Only the contract itself enforces it, so this place is never proved. Use a built-in constraint where there is one.',
};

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
    check: failingValues(['examples', 'example']),
  },
  {
    ...error,
    id: 'invalid-default',
    summary: 'A default meets its own schema.',
    ...fieldFixtures({ ...NUMBER, minimum: 1, default: 0 }, { ...NUMBER, minimum: 1, default: 1 }),
    check: failingValues(['default']),
  },
  {
    ...warning,
    id: 'lookalike-siblings',
    summary: 'No two fields of an object differ only in case or separators.',
    failing: strictObject({ userId: TEXT, user_id: TEXT }),
    passing: strictObject({ userId: TEXT, userName: TEXT }),
    check: eachSchema((schema, pointer) => {
      const firsts = new Map(
        fieldsOf(schema)
          .toReversed()
          .map((key) => [foldName(key), key]),
      );
      return fieldsOf(schema).flatMap((key): Hit[] => {
        const twin = firsts.get(foldName(key));
        if (twin === key) return [];
        return [
          [
            childPointer(`${pointer}/properties`, key),
            `differs from ${twin} only in case or separators.`,
            'Keep one of them, or give them distinct names.',
          ],
        ];
      });
    }),
  },
  {
    ...warning,
    id: 'misspelt-keyword',
    summary: 'A keyword or a format that is nearly a known one is ignored, and so checks nothing.',
    ...fieldFixtures({ ...TEXT, minlength: 1 }, { ...TEXT, minLength: 1 }),
    check: eachSchema((schema, pointer) =>
      Object.keys(schema).flatMap((keyword): Hit[] => {
        const [word, known] =
          keyword === 'format' ? [String(schema.format), FORMATS] : [keyword, KNOWN_KEYWORDS];
        const meant =
          known.has(word) || word.startsWith('x-') ? undefined : nearest(word, known.keys());
        return meant === undefined
          ? []
          : [
              [
                childPointer(pointer, keyword),
                'is not known, so it checks nothing.',
                `Write ${meant}.`,
              ],
            ];
      }),
    ),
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
];
