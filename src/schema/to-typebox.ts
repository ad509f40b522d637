import { isObject } from '../support/json.ts';
import { isMultipleOf } from './decimal.ts';
import { FORMATS } from './formats.ts';
import { BOUNDS } from './keywords.ts';
import { fieldNodes } from './nodes.ts';
import { matchesPattern } from './pattern.ts';
import type { SchemaNode, ZodRule } from './types.ts';
import { meetsUnevaluated } from './unevaluated.ts';
import { branchesFor, unionTag } from './union-tag.ts';
import { hasField, hasUniqueItems, isListed } from './values.ts';

export type Test = (value: unknown) => boolean;

/** A test in the form of a TypeBox refinement. TypeBox reads `check` at each use, so it may be replaced. */
export interface Validator {
  check: Test;
  error: () => string;
}

type ValidatorOf = (node: SchemaNode) => Validator;
type TypeBoxSchema = boolean | Record<string, unknown>;

const noMessage = (): string => '';
export const validatorBy = (check: Test): Validator => ({ check, error: noMessage });

/** Over longer lists TypeBox takes quadratic time, and in the end its code overflows the stack. */
const MAX_LIST = 128;

/** TypeBox finds keys with `in`, so it would see these in every object. */
const isInherited = (key: string): boolean => key in Object.prototype;

const arePlainKeys = (keys: readonly string[]): boolean =>
  keys.length <= MAX_LIST && !keys.some(isInherited);

/** The keywords about one value that TypeBox gets wrong, or reads from a registry that other code can change. */
function valueTests({ values, multipleOf, pattern, format, uniqueItems }: SchemaNode): Test[] {
  const tests: Test[] = [];
  if (values) tests.push(isListed(values));
  if (multipleOf) tests.push((v) => typeof v !== 'number' || isMultipleOf(v, multipleOf));
  if (pattern) tests.push((v) => typeof v !== 'string' || matchesPattern(pattern, v));
  const asserted = format && FORMATS.get(format);
  if (asserted) tests.push(asserted.test);
  if (uniqueItems) tests.push(hasUniqueItems);
  return tests;
}

function meetsZodRule({ surely, parser }: ZodRule, validatorOf: ValidatorOf): Test {
  const plain = surely && validatorOf(surely);
  return (value) => !!plain?.check(value) || (!!parser && !parser.refusalOf(value));
}

const hasAll = (keys: readonly string[]): Test => {
  return (value) => !isObject(value) || keys.every((key) => hasField(value, key));
};

const ifItHas = (key: string, test: Test): Test => {
  return (value) => !isObject(value) || !hasField(value, key) || test(value);
};

/** Goes by the keys of the value. TypeBox's patterns for keys could backtrack for ever. */
function meetsFields(node: SchemaNode, validatorOf: ValidatorOf): Test {
  const meets = ([key, field]: [string, unknown]): boolean =>
    field === undefined || fieldNodes(node, key).every((each) => validatorOf(each).check(field));
  return (value) => !isObject(value) || Object.entries(value).every(meets);
}

/** TypeBox would try each key against one expression that lists all the declared ones. */
function meetsOtherFields({ properties }: SchemaNode, other: Validator): Test {
  const declared = [...(properties?.keys() ?? [])];
  return (value) => {
    if (!isObject(value)) return true;
    let position = 0;
    for (const key in value) {
      // Keys mostly come in the order of the schema, which spares the look-up.
      if (key === declared[position++] || properties?.has(key)) continue;
      if (hasField(value, key) && !other.check(value[key])) return false;
    }
    return true;
  };
}

/** TypeBox would try every branch, though a tag rules out all but one. */
function meetsUnion(branches: readonly SchemaNode[], most: number, validatorOf: ValidatorOf): Test {
  return (value) => {
    let met = 0;
    for (const branch of isObject(value) ? branchesFor(branches, value) : branches) {
      if (!validatorOf(branch).check(value)) continue;
      if (most === Infinity) return true;
      met++;
    }
    return met === most;
  };
}

/**
 * Writes a node as a schema that TypeBox validates correctly, in time that is linear in the value.
 * A subschema that is referred to, or that many members may meet, is left to its own validator.
 * With `isShallow` all are, and nothing but their validators looks at a member.
 */
export function toTypeBox(
  root: SchemaNode,
  validatorOf: ValidatorOf,
  isShallow = false,
): TypeBoxSchema {
  const accepts = (node: SchemaNode, value: unknown): boolean => validatorOf(node).check(value);
  const apart = (node: SchemaNode): TypeBoxSchema => ({ '~refine': [validatorOf(node)] });
  const write = (node: SchemaNode): TypeBoxSchema =>
    (isShallow || node.isReferenced ? apart : inline)(node);

  function writeFields(node: SchemaNode, schema: Record<string, unknown>, tests: Test[]): void {
    const { properties, additionalProperties, required, propertyNames } = node;
    const isPlain = !node.patternProperties && arePlainKeys([...(properties?.keys() ?? [])]);
    if (!isPlain) tests.push(meetsFields(node, validatorOf));
    if (isPlain && properties) {
      schema.properties = Object.fromEntries([...properties].map(([k, v]) => [k, write(v)]));
    }
    if (isPlain && additionalProperties) {
      tests.push(meetsOtherFields(node, validatorOf(additionalProperties)));
    }
    if (required && isPlain && arePlainKeys(required)) schema.required = required;
    else if (required) tests.unshift(hasAll(required));
    if (propertyNames) schema.propertyNames = apart(propertyNames);
    node.dependentRequired?.forEach((keys, key) => tests.push(ifItHas(key, hasAll(keys))));
    node.dependentSchemas?.forEach((needed, key) => {
      tests.push(ifItHas(key, (value) => accepts(needed, value)));
    });
  }

  function writeItems(node: SchemaNode, schema: Record<string, unknown>, tests: Test[]): void {
    const { prefixItems, items, contains } = node;
    if (contains) schema.contains = apart(contains);
    if (prefixItems && prefixItems.length > MAX_LIST) {
      const meets = (item: unknown, index: number): boolean => {
        const wanted = prefixItems[index] ?? items;
        return !wanted || accepts(wanted, item);
      };
      tests.push((value) => !Array.isArray(value) || value.every(meets));
      return;
    }
    if (prefixItems) schema.prefixItems = prefixItems.map(write);
    if (items) schema.items = apart(items);
  }

  function writeLogic(node: SchemaNode, schema: Record<string, unknown>, tests: Test[]): void {
    const { allOf, condition } = node;
    if (allOf && allOf.length <= MAX_LIST) schema.allOf = allOf.map(write);
    else if (allOf) tests.push((value) => allOf.every((member) => accepts(member, value)));
    for (const keyword of ['anyOf', 'oneOf'] as const) {
      const branches = node[keyword];
      if (!branches) continue;
      const isPlain = isShallow || (branches.length <= MAX_LIST && !unionTag(branches));
      if (isPlain) schema[keyword] = branches.map(write);
      else tests.push(meetsUnion(branches, keyword === 'oneOf' ? 1 : Infinity, validatorOf));
    }
    if (node.not) schema.not = write(node.not);
    if (!condition) return;
    const { when, met, unmet } = condition;
    schema.if = write(when);
    // oxlint-disable-next-line unicorn/no-thenable -- JSON Schema's keyword
    if (met) schema.then = write(met);
    if (unmet) schema.else = write(unmet);
  }

  function inline(node: SchemaNode): TypeBoxSchema {
    const { types } = node;
    if (types?.length === 0) return false;
    const schema: Record<string, unknown> = {};
    const tests = valueTests(node);
    if (types) schema.type = types.length === 1 ? types[0] : types;
    for (const keyword of BOUNDS) {
      if (node[keyword] !== undefined) schema[keyword] = node[keyword];
    }
    if (node.zod) tests.push(meetsZodRule(node.zod, validatorOf));
    writeFields(node, schema, tests);
    writeItems(node, schema, tests);
    writeLogic(node, schema, tests);
    if (node.unevaluatedItems ?? node.unevaluatedProperties) {
      tests.push((value) => meetsUnevaluated(node, value, accepts));
    }
    if (tests.length > 0) schema['~refine'] = tests.map(validatorBy);
    return schema;
  }

  return inline(root);
}
