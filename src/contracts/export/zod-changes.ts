import { types } from 'node:util';
import type { $ZodLazy, $ZodType } from 'zod/v4/core';
import { INNER, INNER_LISTS } from '../../schema/zod-rule/definition.ts';
import { checksOf, definitionOf, defOf, isChange } from './zod-definition.ts';

type ZodFields = Record<string, $ZodType>;

export function innerSchemas(schema: $ZodType): $ZodType[] {
  const def = defOf(schema);
  if (def.type === 'lazy') return [(schema as $ZodLazy)._zod.innerType];
  const inner = def.shape ? Object.values(def.shape as ZodFields) : [];
  for (const key of INNER) if (def[key]) inner.push(def[key] as $ZodType);
  for (const key of INNER_LISTS)
    for (const each of (def[key] ?? []) as $ZodType[]) inner.push(each);
  return inner;
}

function changesItself(schema: $ZodType): boolean {
  const def = defOf(schema);
  return (
    /^(default|prefault|catch|transform|success)$/.test(def.type) ||
    !!(def.coerce ?? def.transform) ||
    checksOf(schema).some(isChange)
  );
}

function anywhereIn(root: $ZodType, is: (schema: $ZodType) => boolean): boolean {
  const all = new Set([root]);
  for (const schema of all) {
    if (is(schema)) return true;
    for (const inner of innerSchemas(schema)) all.add(inner);
  }
  return false;
}

const runsAsync = (def: object): boolean =>
  ('fn' in def && types.isAsyncFunction(def.fn)) ||
  ('transform' in def && types.isAsyncFunction(def.transform));

/** Whether one of its user's functions is declared `async`. */
export const holdsAsync = (schema: $ZodType): boolean =>
  anywhereIn(schema, (part) => runsAsync(defOf(part)) || checksOf(part).some(runsAsync));

/** An object drops the keys that it does not declare, and a record adds those that it lists. */
function changesKeys(schema: $ZodType): boolean {
  const { type, catchall, keyType } = defOf(schema);
  if (type === 'record') return defOf(keyType as $ZodType).type !== 'string';
  return type === 'tuple' || (type === 'object' && !catchall);
}

/** Whether parsing surely gives back a value that equals its input. */
export const keepsValue = (schema: $ZodType): boolean =>
  !anywhereIn(schema, (part) => changesItself(part) || changesKeys(part));

/** A tuple fills up missing items, and lists of two lengths cannot be merged. */
const mayDiffer = (schema: $ZodType): boolean =>
  anywhereIn(schema, (part) => changesItself(part) || defOf(part).type === 'tuple');

/** The schemas that an object or a record has for a key. With no key, for any that it does not name. */
function fieldSchemas(schema: $ZodType, key?: string): $ZodType[] {
  const {
    shape = {},
    catchall,
    valueType,
  } = defOf(schema) as { shape?: ZodFields } & Partial<ZodFields>;
  const field =
    key !== undefined && Object.hasOwn(shape, key) ? shape[key] : (catchall ?? valueType);
  return field && defOf(field).type !== 'never' ? [field] : [];
}

/** The objects of which a schema is a union or an intersection. Undefined if it is anything else. */
function objectsIn(schema: $ZodType): $ZodType[] | undefined {
  const def = defOf(schema);
  if (changesItself(schema)) return undefined;
  if (def.type === 'object') return [schema];
  if (def.type === 'record') {
    const isPlain = def.mode !== 'loose' && !mayDiffer(def.keyType as $ZodType);
    return isPlain ? [schema] : undefined;
  }
  if (!/^(union|intersection|readonly|optional|nullable)$/.test(def.type)) return undefined;
  const lists = innerSchemas(schema).map(objectsIn);
  return lists.every((list) => list !== undefined) ? lists.flat() : undefined;
}

/** A default fills only a field that is absent, which a side that does not name it leaves out. */
function whenPresent(field: $ZodType): $ZodType {
  const { type, innerType } = defOf(field);
  const isFiller = /^(default|prefault|optional)$/.test(type) && checksOf(field).length === 0;
  return isFiller ? whenPresent(innerType as $ZodType) : field;
}

/** Whether the sides of an intersection may give different values for one place. Zod then throws. */
export function mayDisagree(left: $ZodType, right: $ZodType, depth = 0): boolean {
  if (!mayDiffer(left) && !mayDiffer(right)) return false;
  const definition = definitionOf(left);
  if (definition && JSON.stringify(definition) === JSON.stringify(definitionOf(right)))
    return false;
  const [lefts, rights] = [objectsIn(left), objectsIn(right)];
  if (!lefts || !rights || depth > 4) return true;
  return lefts.some((one) => rights.some((other) => fieldsMayDisagree(one, other, depth + 1)));
}

export const mayFill = (schema: $ZodType): boolean =>
  anywhereIn(schema, (part) => /^(default|prefault|catch|transform)$/.test(defOf(part).type));

export const mayThrow = (schema: $ZodType): boolean =>
  anywhereIn(schema, (part) => {
    const { type, left, right } = defOf(part);
    return type === 'intersection' && mayDisagree(left as $ZodType, right as $ZodType);
  });

function fieldsMayDisagree(left: $ZodType, right: $ZodType, depth: number): boolean {
  const sides = [left, right];
  const keys = sides.flatMap((side) => Object.keys(defOf(side).shape ?? {}));
  const listsKeys = sides.some((side) => (defOf(side).keyType as $ZodType)?._zod.values);
  return [...new Set(keys), undefined].some((key) => {
    const [one, other] = sides.flatMap((side) => fieldSchemas(side, key));
    if (!one || !other) return false;
    const isNamedTwice =
      listsKeys || keys.indexOf(key as string) !== keys.lastIndexOf(key as string);
    return isNamedTwice
      ? mayDisagree(one, other, depth)
      : mayDisagree(whenPresent(one), whenPresent(other), depth);
  });
}
