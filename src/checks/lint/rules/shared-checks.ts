import { isObject } from '../../../support/json.ts';
import { childPointer, pointerKeys } from '../../../support/pointer.ts';
import type { SchemaNode, SchemaObject } from '../../../schema/types.ts';
import { unionTag } from '../../../schema/union-tag.ts';
import { rivalGroups } from '../rivals.ts';
import { type RuleCheck, eachSchema, hasType, type RuleHit, keywordWhere } from '../rule.ts';

const OBJECT_KEYWORDS = `properties required additionalProperties patternProperties propertyNames
  minProperties maxProperties dependencies`.split(/\s+/);
const TYPING_KEYWORDS = ['type', '$ref', 'anyOf', 'oneOf', 'allOf', 'enum', 'const'];

export const intoDescription = (what: string): string =>
  `Move ${what} into the description and enforce it in the receiver.`;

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

export const openObjects: RuleCheck = eachSchema((schema, pointer) => {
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

export const rootNotObject: RuleCheck = ({ nodes: [root] }) => {
  const top = root && topOf(root);
  const fix = 'Wrap it in an object with one required field.';
  const union = top?.anyOf ? 'anyOf' : top?.oneOf && 'oneOf';
  if (top && union) return [[`${top.pointer}/${union}`, 'makes the root a union.', fix]];
  if (!top || top.types?.join() === 'object') return [];
  return [
    ['', 'is not of type object.', top.properties && !top.types ? 'Add "type": "object".' : fix],
  ];
};

function oneOfFix(branches: readonly SchemaNode[] | undefined): string {
  if (!branches || rivalGroups(branches).length > 0) {
    return 'Replace oneOf with anyOf, and check in the receiver that only one branch is met.';
  }
  const tag = unionTag(branches);
  const reason = tag ? `the ${tag.key} tag keeps` : 'their types or values keep';
  return `Replace oneOf with anyOf, which means the same here because ${reason} the branches apart.`;
}

export const oneOfs: RuleCheck = (subject) => {
  const unions = new Map(subject.nodes.map(({ pointer, oneOf }) => [pointer, oneOf]));
  return eachSchema(
    ({ oneOf }, pointer) =>
      !!oneOf && [[`${pointer}/oneOf`, 'is not supported.', oneOfFix(unions.get(pointer))]],
  )(subject);
};

export const externalReferences: RuleCheck = keywordWhere<string>(
  '$ref',
  (reference) => !/^#(\/|$)/.test(reference),
  'is not a pointer into this schema.',
  'Copy its target into $defs, and refer to #/$defs/….',
);

/** A check of the keywords beside a `$ref` that `isWrong` picks. */
export const besideReference = (
  isWrong: (keyword: string, pointer: string) => boolean,
  message = 'stands beside a $ref.',
): RuleCheck =>
  eachSchema((schema, pointer) => {
    const fix = 'Move it into the schema that is referred to.';
    return Object.keys(schema.$ref === undefined ? {} : schema)
      .filter((keyword) => isWrong(keyword, pointer))
      .map((keyword) => [childPointer(pointer, keyword), message, fix]);
  });

export const listedItems: RuleCheck = keywordWhere(
  'items',
  Array.isArray,
  'is a tuple.',
  TUPLE_FIX,
);

/** Whether `false` at this place closes an object, and is not a field or a definition of that name. */
function closesObject(pointer: string): boolean {
  const [keyword, parent = ''] = pointerKeys(pointer).reverse();
  return keyword === 'additionalProperties' && !/^(properties|\$defs|definitions)$/.test(parent);
}

export const untypedValues: RuleCheck = ({ places }) =>
  places.flatMap(({ schema, pointer }): RuleHit[] => {
    if (schema === false)
      return closesObject(pointer) ? [] : [[pointer, 'allows no value.', 'Remove it.']];
    if (isObject(schema) && TYPING_KEYWORDS.some((keyword) => keyword in schema)) return [];
    const fix = 'Give it a type. For free-form data, use a string that holds JSON.';
    return [[pointer, 'has no type.', fix]];
  });

export const unlistedFormats = (formats: readonly string[]): RuleCheck =>
  eachSchema(({ format }, pointer) => {
    if (typeof format !== 'string' || formats.includes(format)) return false;
    const message = `is ${format}, which is not a supported format.`;
    return [[`${pointer}/format`, message, intoDescription('the format')]];
  });

export const patternsWith = (has: (pattern: string) => boolean, what: string): RuleCheck =>
  keywordWhere(
    'pattern',
    has,
    `uses ${what}.`,
    'Write it without, or move the pattern into the description and enforce it in the receiver.',
  );
