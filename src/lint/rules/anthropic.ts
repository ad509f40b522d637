import { isObject } from '../../finding/json.ts';
import { canonicalJson } from '../../schema/canonical.ts';
import type { SchemaObject } from '../../schema/types.ts';
import {
  ANTHROPIC_FORMATS,
  hasContextEscape,
  hasLargeRepeat,
  hasLookaround,
} from '../../vendor/vendors.ts';
import { childrenOf, forEachCycle } from '../cycles.ts';
import {
  eachKeyword,
  eachSchema,
  fieldFixtures,
  type Hit,
  NUMBER,
  type Rule,
  strictObject,
  TEXT,
} from '../rule.ts';
import {
  BOUND_FIXES,
  either,
  externalReferences,
  intoDescription,
  listedItems,
  LOGIC_FIXES,
  oneOfs,
  openObjects,
  patternsWith,
  TUPLE_FIX,
  unlistedFormats,
  untypedValues,
} from './shared-checks.ts';

export const ANTHROPIC_GUIDE =
  'https://platform.claude.com/docs/en/build-with-claude/structured-outputs/schema-rules';

const error = { profile: 'anthropic', severity: 'error', source: ANTHROPIC_GUIDE } as const;
const LIST = { type: 'array', items: TEXT };
const isComposite = (value: unknown): boolean => typeof value === 'object' && value !== null;

/** Whether two members give one keyword, or one field, different values. */
function conflict(members: SchemaObject[]): boolean {
  const said = new Map<string, string>();
  return members.some((member) => {
    const keywords = Object.entries(member).filter(
      ([key]) => !/^(properties|required|description|title)$/.test(key),
    );
    const fields = Object.entries(member.properties ?? {}).map(
      ([key, field]) => [`/${key}`, field] as const,
    );
    return [...keywords, ...fields].some(([key, value]) => {
      const text = canonicalJson(value);
      const earlier = said.get(key) ?? text;
      said.set(key, text);
      return earlier !== text;
    });
  });
}

export const ANTHROPIC_RULES: Rule[] = [
  {
    ...error,
    id: 'anthropic-open-object',
    summary: 'Every object sets `additionalProperties` to false.',
    ...fieldFixtures({ type: 'object', additionalProperties: TEXT }, strictObject({})),
    check: openObjects,
  },
  {
    ...error,
    id: 'anthropic-constraint',
    summary:
      'Numeric bounds, `multipleOf`, string lengths, `maxItems` and a `minItems` above 1 are refused.',
    ...fieldFixtures({ ...NUMBER, minimum: 1 }, { ...LIST, minItems: 1 }),
    check: either(
      eachKeyword('is not supported.', {
        ...BOUND_FIXES,
        multipleOf: intoDescription('the step'),
        'minLength maxLength maxItems': intoDescription('the length'),
      }),
      eachSchema(
        ({ minItems }, pointer) =>
          Number(minItems) > 1 && [
            [`${pointer}/minItems`, 'may only be 0 or 1.', intoDescription('the length')],
          ],
      ),
    ),
  },
  {
    ...error,
    id: 'anthropic-one-of',
    summary: '`oneOf` is refused.',
    ...fieldFixtures({ oneOf: [TEXT, NUMBER] }, { anyOf: [TEXT, NUMBER] }),
    check: oneOfs,
  },
  {
    ...error,
    id: 'anthropic-keyword',
    summary:
      '`not`, conditions, tuples, constraints on keys, `uniqueItems` and `nullable` are refused.',
    ...fieldFixtures({ ...TEXT, nullable: true }, { type: ['string', 'null'] }),
    check: either(
      listedItems,
      eachKeyword('is not supported.', {
        ...LOGIC_FIXES,
        'prefixItems additionalItems': TUPLE_FIX,
        nullable: 'Add "null" to the type instead.',
      }),
    ),
  },
  {
    ...error,
    id: 'anthropic-untyped',
    summary: 'Every value has a type.',
    source: 'transformJSONSchema in @anthropic-ai/sdk',
    ...fieldFixtures({}, TEXT),
    check: untypedValues,
  },
  {
    ...error,
    id: 'anthropic-enum',
    summary: '`enum` and `const` hold no objects or lists.',
    ...fieldFixtures({ enum: [[1]] }, { enum: [1] }),
    check: eachSchema((schema, pointer) =>
      ['enum', 'const']
        .filter((keyword) =>
          (keyword === 'enum' ? ((schema.enum ?? []) as unknown[]) : [schema.const]).some(
            isComposite,
          ),
        )
        .map((keyword): Hit => [
          `${pointer}/${keyword}`,
          'holds an object or a list.',
          'List a name for each value, and look it up in the receiver.',
        ]),
    ),
  },
  {
    ...error,
    id: 'anthropic-combination',
    summary:
      '`anyOf` has no `type` or `properties` beside it, and the members of an `allOf` are plain and agree.',
    ...fieldFixtures(
      { ...TEXT, anyOf: [{ const: 'a' }, { const: 'b' }] },
      { anyOf: [{ const: 'a' }, { const: 'b' }] },
    ),
    check: eachSchema(({ anyOf, allOf = [], type, properties }, pointer) => {
      const hits: Hit[] = [];
      if (anyOf && (type ?? properties))
        hits.push([
          `${pointer}/anyOf`,
          'stands beside type or properties.',
          'Move them into each branch.',
        ]);
      const members = (allOf as unknown[]).filter(isObject);
      const isNested = members.some(
        (member) => member.$ref ?? member.anyOf ?? member.oneOf ?? member.allOf,
      );
      if (members.length > 1 && (isNested || conflict(members))) {
        const message = isNested
          ? 'joins a reference or a union with another member.'
          : 'has members that conflict.';
        hits.push([`${pointer}/allOf`, message, 'Merge its members into one schema.']);
      }
      return hits;
    }),
  },
  {
    ...error,
    id: 'anthropic-reference',
    summary: 'References are local, and never recursive.',
    ...fieldFixtures({ type: 'array', items: { $ref: '#' } }, LIST),
    check: either(externalReferences, ({ nodes }) => {
      const hits: Hit[] = [];
      forEachCycle(nodes, childrenOf, (cycle) => {
        const pointer =
          cycle.findLast(({ source }) => isObject(source) && source.$ref)?.pointer ?? '';
        hits.push([
          `${pointer}/$ref`,
          'makes the schema recursive.',
          'Write out a fixed number of levels, or use a flat list whose items name their parents.',
        ]);
      });
      return hits;
    }),
  },
  {
    ...error,
    id: 'anthropic-format',
    summary: `The formats are ${ANTHROPIC_FORMATS.join(', ')}.`,
    ...fieldFixtures({ ...TEXT, format: 'regex' }, { ...TEXT, format: 'uri' }),
    check: unlistedFormats(ANTHROPIC_FORMATS),
  },
  {
    ...error,
    id: 'anthropic-pattern',
    summary: 'A pattern has no lookaround, backreference or word boundary.',
    ...fieldFixtures({ ...TEXT, pattern: '\\bid' }, { ...TEXT, pattern: '^id' }),
    check: either(
      patternsWith(hasLookaround, 'lookaround'),
      patternsWith(hasContextEscape, 'a backreference or a word boundary'),
    ),
  },
  {
    ...error,
    id: 'anthropic-large-repeat',
    severity: 'warning',
    summary: 'A large repeat in a pattern is refused, and one from 100 may count as large.',
    ...fieldFixtures({ ...TEXT, pattern: '^a{1,500}$' }, { ...TEXT, pattern: '^a{1,5}$' }),
    check: patternsWith(hasLargeRepeat, 'a large repeat'),
  },
];
