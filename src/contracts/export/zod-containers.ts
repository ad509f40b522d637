import type { $ZodArray, $ZodObject, $ZodRecord, $ZodTuple, $ZodType } from 'zod/v4/core';
import { acceptsLess, holdsLoss, type SchemaSide, type Sketch } from './losses.ts';
import { ANY_STRING } from './strings.ts';
import { isCurrentZod, isEarlyZod4 } from './zod-definition.ts';
import { mayBeAbsent, mayBeLeftOut, mayGiveUndefined } from './zod-probes.ts';

/** One export in progress. */
export interface ZodWalk {
  side: SchemaSide;
  visit: (schema: $ZodType) => Sketch;
}

export function orNull(sketch: Sketch): Sketch {
  const isBare = typeof sketch.type === 'string' && Object.keys(sketch).length === 1;
  return isBare
    ? { type: [...new Set([sketch.type, 'null'])] }
    : { anyOf: [sketch, { type: 'null' }] };
}

function withFields(
  fields: [string, $ZodType][],
  additionalProperties: Sketch | false | undefined,
  parent: $ZodType,
  { side, visit }: ZodWalk,
): Sketch {
  const properties = Object.fromEntries(fields.map(([key, field]) => [key, visit(field)]));
  const isOptional = fields.map(([, field]) =>
    side === 'input' ? mayBeAbsent(field, parent) : mayBeLeftOut(field, parent),
  );
  const required = fields.filter((_, index) => isOptional[index] === false).map(([key]) => key);
  const sketch = {
    type: 'object',
    properties,
    ...(required.length > 0 && { required }),
    additionalProperties,
  };
  // For an absent field named `constructor`, Zod finds what every object inherits.
  const isInherited = ([key]: [string, $ZodType], index: number): boolean =>
    key in Object.prototype && isOptional[index] === true;
  const isCertain = !isOptional.includes(undefined) && !fields.some(isInherited);
  return isCertain ? sketch : acceptsLess(sketch, 'presence');
}

export function exportObject(schema: $ZodObject, walk: ZodWalk): Sketch {
  const { shape, catchall } = schema._zod.def;
  const isClosed = catchall ? catchall._zod.def.type === 'never' : walk.side === 'output';
  const others = isClosed ? false : catchall && walk.visit(catchall);
  return withFields(Object.entries(shape), others, schema, walk);
}

const NUMERIC_KEY = { type: 'string', pattern: '^-?\\d+(?:\\.\\d+)?$' };

export function exportRecord(schema: $ZodRecord, walk: ZodWalk): Sketch {
  const sketch = exportEntries(schema, walk);
  // Before 4.1.13, Zod 4 takes an object with this key for an instance of a class.
  const { major, minor, patch } = schema._zod.version;
  if (major !== 4 || minor * 100 + patch >= 113) return sketch;
  const names = [sketch.propertyNames ?? [], { not: { const: 'constructor' } }].flat();
  return { ...sketch, propertyNames: names.length > 1 ? { allOf: names } : names[0] };
}

function exportEntries(schema: $ZodRecord, walk: ZodWalk): Sketch {
  const { keyType, valueType, mode, partial } = schema._zod.def;
  const isLoose = mode === 'loose';
  const { values } = keyType._zod;
  const key = walk.visit(keyType);
  // How a number that is listed meets its key has changed between versions.
  const isListed =
    values && (isCurrentZod(schema) || [...values].every((name) => typeof name === 'string'));
  if (isListed && !holdsLoss(key)) {
    const fields = [...values].map((name): [string, $ZodType] => [String(name), valueType]);
    const sketch = withFields(fields, isLoose ? undefined : false, schema, walk);
    return partial ? { ...sketch, required: undefined } : sketch;
  }
  const value = walk.visit(valueType);
  const { type, description: _, ...constraints } = key;
  const entries = { type: 'object', additionalProperties: value };
  if (type === 'string' && Object.keys(constraints).length === 0) return entries;
  if (isLoose) return acceptsLess({ type: 'object' }, 'record-key');
  if (type === 'string' || keyType._zod.def.type === 'string')
    return { ...entries, propertyNames: key };
  // A key is always a string, which Zod also tries as a number.
  const isNumeric = walk.side === 'input' && (type === 'number' || type === 'integer');
  const propertyNames = isNumeric ? NUMERIC_KEY : ANY_STRING;
  return acceptsLess({ ...entries, propertyNames }, 'record-key');
}

function exportItem(item: $ZodType, { side, visit }: ZodWalk): Sketch {
  // In a list, JSON writes `undefined` as null.
  return side === 'output' && mayGiveUndefined(item) ? orNull(visit(item)) : visit(item);
}

export function exportArray(schema: $ZodArray, walk: ZodWalk): Sketch {
  return { type: 'array', items: exportItem(schema._zod.def.element, walk) };
}

export function exportTuple(schema: $ZodTuple, walk: ZodWalk): Sketch {
  const { items, rest } = schema._zod.def;
  const isEarly = isEarlyZod4(schema);
  // Where there is a rest, Zod counts no items: it parses each missing one as `undefined`.
  // An early Zod 4 does so for the last one too, and fills in no optional item.
  const isNeeded = (item: $ZodType): boolean => {
    const { optin, optout } = item._zod;
    if (walk.side === 'output')
      return !(isEarly && optin) && (!optout || mayGiveUndefined(item) === false);
    return !optin && (!(rest ?? isEarly) || (!optout && mayBeAbsent(item, schema) === false));
  };
  const needed = items.findLastIndex(isNeeded) + 1;
  const sketch = {
    type: 'array',
    prefixItems: items.length > 0 ? items.map((item) => exportItem(item, walk)) : undefined,
    items: rest ? exportItem(rest, walk) : false,
    minItems: needed > 0 ? needed : undefined,
    maxItems: rest ? undefined : items.length,
  };
  const isCertain = items
    .slice(needed)
    .every(({ _zod: { def } }) => /^(optional|default)$/.test(def.type) && !def.checks?.length);
  return isCertain ? sketch : acceptsLess(sketch, 'presence');
}
