import { isObject } from '../../finding/json.ts';
import { pointerKeys } from '../../finding/pointer.ts';
import { possibleTypes } from '../../schema/nodes.ts';
import type { SchemaNode, SchemaObject } from '../../schema/types.ts';
import { unionTag } from '../../schema/union-tag.ts';
import { type Check, eachSchema, hasType, type Hit } from '../rule.ts';

const OBJECT_KEYWORDS =
  'properties required additionalProperties patternProperties propertyNames minProperties maxProperties dependencies'.split(
    ' ',
  );

export const intoDescription = (what: string): string =>
  `Move ${what} into the description and enforce it in the receiver.`;

export const BOUND_FIXES = {
  'minimum exclusiveMinimum': intoDescription('the lower bound'),
  'maximum exclusiveMaximum': intoDescription('the upper bound'),
};

/** What no vendor's mode has, and what to write instead. */
export const LOGIC_FIXES = {
  'not if then else dependencies dependentRequired dependentSchemas':
    intoDescription('the condition'),
  'contains minContains maxContains uniqueItems unevaluatedItems minProperties maxProperties':
    intoDescription('the constraint'),
  'patternProperties propertyNames': 'Declare each key, or use a list of { key, value } objects.',
  unevaluatedProperties:
    'Declare every field in one object, and set additionalProperties to false.',
  '$dynamicRef $dynamicAnchor $recursiveRef $recursiveAnchor': 'Use a $ref into $defs.',
};

export const TUPLE_FIX = 'Use an object with a named field for each position.';

export function describesObject(schema: SchemaObject): boolean {
  if (schema.type !== undefined) return hasType(schema, 'object');
  return OBJECT_KEYWORDS.some((keyword) => keyword in schema);
}

export const openObjects: Check = eachSchema((schema, pointer) => {
  const { additionalProperties: others, properties, anyOf, oneOf } = schema;
  if (!describesObject(schema) || others === false || ((anyOf ?? oneOf) && !properties))
    return false;
  if (others === undefined)
    return [[pointer, 'is an open object.', 'Set additionalProperties to false.']];
  const fix = properties
    ? 'Set it to false.'
    : 'Declare each key and set it to false, or use a list of { key, value } objects.';
  return [[`${pointer}/additionalProperties`, 'allows keys that are not declared.', fix]];
});

/** The schema that the root is, or that it only refers to. */
function topOf(root: SchemaNode): SchemaNode {
  const [only, ...others] = root.allOf ?? [];
  return only && others.length === 0 && !root.types ? topOf(only) : root;
}

export const rootNotObject: Check = ({ nodes: [root] }) => {
  const top = root && topOf(root);
  const fix = 'Wrap it in an object with one required field.';
  const union = top?.anyOf ? 'anyOf' : top?.oneOf && 'oneOf';
  if (top && union) return [[`${top.pointer}/${union}`, 'makes the root a union.', fix]];
  if (!top || top.types?.join() === 'object') return [];
  return [
    ['', 'is not of type object.', top.properties && !top.types ? 'Add "type": "object".' : fix],
  ];
};

export const oneOfs: Check = (subject) => {
  const unions = new Map(subject.nodes.map(({ pointer, oneOf }) => [pointer, oneOf]));
  return eachSchema((schema, pointer) => {
    if (!schema.oneOf) return false;
    const branches = unions.get(pointer) ?? [];
    const tag = unionTag(branches);
    const types = branches.flatMap(possibleTypes);
    const isTagged =
      tag?.untagged.length === 0 &&
      [...tag.tagged.values()].every((group) => group.length === 1) &&
      branches.every(({ required }) => required?.includes(tag.key));
    const apart = isTagged
      ? `the ${tag.key} tag keeps`
      : types.length > 0 && new Set(types).size === types.length && 'their types keep';
    const fix = apart
      ? `Replace oneOf with anyOf, which means the same here because ${apart} the branches apart.`
      : 'Replace oneOf with anyOf, and check in the receiver that only one branch is met.';
    return [[`${pointer}/oneOf`, 'is not supported.', fix]];
  })(subject);
};

export const externalReferences: Check = eachSchema(
  ({ $ref }, pointer) =>
    typeof $ref === 'string' &&
    !/^#(\/|$)/.test($ref) && [
      [
        `${pointer}/$ref`,
        'is not a pointer into this schema.',
        'Copy its target into $defs, and refer to #/$defs/….',
      ],
    ],
);

export const listedItems: Check = eachSchema(
  ({ items }, pointer) => Array.isArray(items) && [[`${pointer}/items`, 'is a tuple.', TUPLE_FIX]],
);

export const untypedValues: Check = ({ places }) =>
  places.flatMap(({ schema, pointer }): Hit[] => {
    const [parent, keyword] = ['', '', ...pointerKeys(pointer)].slice(-2);
    if (
      schema === false &&
      keyword === 'additionalProperties' &&
      !/^(properties|\$defs|definitions)$/.test(parent ?? '')
    )
      return [];
    if (schema === false) return [[pointer, 'allows no value.', 'Remove it.']];
    const isTyped =
      isObject(schema) &&
      ['type', '$ref', 'anyOf', 'oneOf', 'allOf', 'enum', 'const'].some((key) => key in schema);
    return isTyped
      ? []
      : [
          [
            pointer,
            'has no type.',
            'Give it a type. For free-form data, use a string that holds JSON.',
          ],
        ];
  });

export const unlistedFormats = (formats: readonly string[]): Check =>
  eachSchema(
    ({ format }, pointer) =>
      typeof format === 'string' &&
      !formats.includes(format) && [
        [
          `${pointer}/format`,
          `is ${format}, which is not a supported format.`,
          intoDescription('the format'),
        ],
      ],
  );

export const patternsWith = (has: (pattern: string) => boolean, what: string): Check =>
  eachSchema(
    ({ pattern }, pointer) =>
      typeof pattern === 'string' &&
      has(pattern) && [
        [
          `${pointer}/pattern`,
          `uses ${what}.`,
          `Write it without, or m${intoDescription('the pattern').slice(1)}`,
        ],
      ],
  );

export const either =
  (...checks: Check[]): Check =>
  (subject) =>
    checks.flatMap((check) => check(subject));
