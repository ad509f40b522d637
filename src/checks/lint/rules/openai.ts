import { unescape } from 'node:querystring';
import { childPointer } from '../../../support/pointer.ts';
import { hasLookaround, OPENAI_FORMATS } from '../../../protocols/vendors/vendors.ts';
import {
  type RuleCheck,
  eachKeyword,
  eachSchema,
  either,
  fieldFixtures,
  fieldsOf,
  hasType,
  type RuleHit,
  keywordWhere,
  NUMBER,
  optionalFieldsOf,
  referringTo,
  type Rule,
  strictObject,
  TEXT,
} from '../rule.ts';
import {
  besideReference,
  describesObject,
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

export const OPENAI_GUIDE = 'https://developers.openai.com/api/docs/guides/structured-outputs';
const SDK = 'toStrictJsonSchema in the openai package';

const BESIDE_A_REFERENCE =
  /^(\$ref|\$id|\$defs|definitions|\$comment|default|description|examples|readOnly|title|writeOnly)$/;

const error = { profile: 'openai', severity: 'error', source: OPENAI_GUIDE } as const;
const uncertain = { ...error, severity: 'warning' } as const;

const referencesToNoSchema: RuleCheck = (subject) => {
  const known = new Set(subject.places.map(({ pointer }) => `#${pointer}`));
  return keywordWhere<string>(
    '$ref',
    (reference) => reference.startsWith('#/') && !known.has(unescape(reference)),
    'points outside the keywords that hold schemas.',
    'Move its target into $defs.',
  )(subject);
};

export const OPENAI_RULES: Rule[] = [
  {
    ...error,
    id: 'openai-root',
    summary: 'The root is an object, and never a union.',
    failing: { type: 'array', items: TEXT },
    passing: strictObject({ list: { type: 'array', items: TEXT } }),
    check: rootNotObject,
  },
  {
    ...error,
    id: 'openai-open-object',
    summary: 'Every object sets `additionalProperties` to false.',
    ...fieldFixtures({ type: 'object', properties: {} }, strictObject({})),
    check: openObjects,
  },
  {
    ...error,
    id: 'openai-optional-field',
    summary: 'Every declared field is required, and every required field is declared.',
    failing: { ...strictObject({ field: TEXT }), required: [] },
    passing: strictObject({ field: { type: ['string', 'null'] } }),
    check: eachSchema((schema, pointer) => {
      const declared = new Set(fieldsOf(schema));
      const undeclared = ((schema.required ?? []) as string[]).filter((key) => !declared.has(key));
      return [
        ...optionalFieldsOf(schema).map((key): RuleHit => [
          childPointer(`${pointer}/properties`, key),
          'is optional.',
          `Add ${key} to required, and allow null where it may be absent.`,
        ]),
        ...undeclared.map((key): RuleHit => [
          `${pointer}/required`,
          `lists ${key}, which this object does not declare.`,
          `Declare ${key} under its properties.`,
        ]),
      ];
    }),
  },
  {
    ...error,
    id: 'openai-one-of',
    summary: '`oneOf` is refused.',
    source: 'https://github.com/openai/openai-node/issues/1709',
    ...fieldFixtures({ oneOf: [TEXT, NUMBER] }, { anyOf: [TEXT, NUMBER] }),
    check: oneOfs,
  },
  {
    ...error,
    id: 'openai-keyword',
    summary:
      '`allOf`, `not`, conditions, tuples, constraints on keys, `uniqueItems`, anchors and content keywords are refused.',
    source: SDK,
    ...fieldFixtures(
      { type: 'array', items: TEXT, uniqueItems: true },
      { type: 'array', items: TEXT },
    ),
    check: either(
      listedItems,
      eachKeyword('is not supported.', {
        ...LOGIC_FIXES,
        allOf: 'Merge its members into one schema.',
        'prefixItems additionalItems': TUPLE_FIX,
        $anchor: 'Remove it, and refer to #/$defs/….',
        'contentEncoding contentMediaType contentSchema': intoDescription('the encoding'),
      }),
    ),
  },
  {
    ...error,
    id: 'openai-untyped',
    summary: 'Every value has a type, and every list has `items`.',
    source: SDK,
    ...fieldFixtures({ type: 'array' }, { type: 'array', items: TEXT }),
    check: either(
      untypedValues,
      eachSchema(
        (schema, pointer) =>
          hasType(schema, 'array') &&
          !('items' in schema) && [
            [pointer, 'is a list without items.', 'Give the schema of its items.'],
          ],
      ),
    ),
  },
  {
    ...error,
    id: 'openai-union-beside-object',
    summary: 'An object is not also a union.',
    source: SDK,
    ...fieldFixtures(
      { ...strictObject({ a: TEXT }), anyOf: [strictObject({ a: TEXT })] },
      { anyOf: [strictObject({ a: TEXT }), TEXT] },
    ),
    check: keywordWhere(
      'anyOf',
      (_, schema) => describesObject(schema),
      'stands beside the keywords of an object.',
      'Repeat the type and the fields in each branch, and leave only anyOf here.',
    ),
  },
  {
    ...error,
    id: 'openai-reference',
    summary:
      'A `$ref` points into the same schema and has no constraint beside it, and only the root has an `$id`.',
    source: SDK,
    failing: referringTo(TEXT, { pattern: '^a' }),
    passing: referringTo(TEXT),
    check: either(
      externalReferences,
      referencesToNoSchema,
      keywordWhere(
        '$id',
        (_id, _schema, pointer) => pointer !== '',
        'starts a schema of its own.',
        'Remove it, and refer to #/$defs/….',
      ),
      besideReference(
        (keyword, pointer) =>
          !BESIDE_A_REFERENCE.test(keyword) && (keyword !== '$schema' || pointer !== ''),
      ),
    ),
  },
  {
    ...error,
    id: 'openai-format',
    summary: `The formats are ${OPENAI_FORMATS.join(', ')}.`,
    ...fieldFixtures({ ...TEXT, format: 'uri' }, { ...TEXT, format: 'email' }),
    check: unlistedFormats(OPENAI_FORMATS),
  },
  {
    ...uncertain,
    id: 'openai-lookaround',
    summary: 'A pattern with lookaround is reported to be refused.',
    source: 'https://github.com/vercel/ai/pull/21037',
    ...fieldFixtures({ ...TEXT, pattern: '^(?!x)' }, { ...TEXT, pattern: '^[^x]' }),
    check: patternsWith(hasLookaround, 'lookaround'),
  },
  {
    ...uncertain,
    id: 'openai-uncertain',
    summary: 'String lengths, `default` and a description beside `$ref` may be refused.',
    ...fieldFixtures({ ...TEXT, maxLength: 9 }, TEXT),
    check: either(
      eachKeyword('may not be supported.', {
        'minLength maxLength': intoDescription('the length'),
        default: intoDescription('the default'),
      }),
      besideReference(
        (keyword) => keyword === 'description',
        'may not be supported beside a $ref.',
      ),
    ),
  },
];
