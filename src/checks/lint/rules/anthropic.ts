import { isComposite, isObject } from '../../../support/json.ts';
import { canonicalJson } from '../../../support/canonical.ts';
import type { SchemaObject } from '../../../schema/types.ts';
import {
  ANTHROPIC_FORMATS,
  hasContextEscape,
  hasLargeRepeat,
  hasLookaround,
} from '../../../protocols/vendors/vendors.ts';
import {
  type RuleCheck,
  eachKeyword,
  either,
  fieldFixtures,
  type RuleHit,
  keywordWhere,
  NUMBER,
  type Rule,
  strictObject,
  TEXT,
} from '../rule.ts';
import { walk } from '../walk.ts';
import {
  externalReferences,
  intoDescription,
  listedItems,
  LOGIC_FIXES,
  oneOfs,
  openObjects,
  patternsWith,
  rootNotObject,
  TUPLE_FIX,
  unlistedFormats,
  untypedValues,
} from './shared-checks.ts';

export const ANTHROPIC_GUIDE =
  'https://platform.claude.com/docs/en/build-with-claude/structured-outputs/schema-rules';

const error = { profile: 'anthropic', severity: 'error', source: ANTHROPIC_GUIDE } as const;
const LIST = { type: 'array', items: TEXT };
const COMPOSITE = [
  'holds an object or a list.',
  'List a name for each value, and look it up in the receiver.',
] as const;

const isNested = (members: SchemaObject[]): boolean =>
  members.length > 1 &&
  members.some(({ $ref, anyOf, oneOf, allOf }) => $ref ?? anyOf ?? oneOf ?? allOf);

const allOfWhere = (isWrong: (members: SchemaObject[]) => boolean, message: string): RuleCheck =>
  keywordWhere<unknown[]>(
    'allOf',
    (members) => isWrong(members.filter(isObject)),
    message,
    'Merge its members into one schema.',
  );

const recursion: RuleCheck = ({ nodes }) => {
  const hits: RuleHit[] = [];
  const fix =
    'Write out a fixed number of levels, or use a flat list whose items name their parents.';
  walk(nodes, {
    onCycle(path) {
      const referring = path.findLast(({ source }) => isObject(source) && source.$ref);
      hits.push([`${referring?.pointer ?? ''}/$ref`, 'makes the schema recursive.', fix]);
    },
  });
  return hits;
};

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
    id: 'anthropic-root',
    summary: 'The root is an object, with no `anyOf`, `oneOf` or `allOf`.',
    failing: { anyOf: [strictObject({ a: TEXT }), strictObject({ b: TEXT })] },
    passing: strictObject({ choice: { anyOf: [TEXT, NUMBER] } }),
    check: either(
      rootNotObject,
      keywordWhere(
        'allOf',
        (_members, _schema, pointer) => pointer === '',
        'stands at the root.',
        'Merge its members into one object.',
      ),
    ),
  },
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
        'minimum exclusiveMinimum': intoDescription('the lower bound'),
        'maximum exclusiveMaximum': intoDescription('the upper bound'),
        multipleOf: intoDescription('the step'),
        'minLength maxLength maxItems': intoDescription('the length'),
      }),
      keywordWhere<number>(
        'minItems',
        (least) => least > 1,
        'may only be 0 or 1.',
        intoDescription('the length'),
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
    check: either(
      keywordWhere<unknown[]>('enum', (values) => values.some(isComposite), ...COMPOSITE),
      keywordWhere('const', isComposite, ...COMPOSITE),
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
    check: either(
      keywordWhere(
        'anyOf',
        (_, { type, properties }) => !!(type ?? properties),
        'stands beside type or properties.',
        'Move them into each branch.',
      ),
      allOfWhere(isNested, 'joins a reference or a union with another member.'),
      allOfWhere(
        (members) => !isNested(members) && conflict(members),
        'has members that conflict.',
      ),
    ),
  },
  {
    ...error,
    id: 'anthropic-reference',
    summary: 'References are local, and never recursive.',
    ...fieldFixtures({ type: 'array', items: { $ref: '#' } }, LIST),
    check: either(externalReferences, recursion),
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
