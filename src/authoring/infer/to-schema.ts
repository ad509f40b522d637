import type { JsonObject } from '../../support/json.ts';
import { sum } from '../../support/lists.ts';
import { isVersionKey } from '../../schema/union-tag.ts';
import type { ObjectKind, ObservedPlace } from './observed-place.ts';
import { tagLikelihood } from './vocabulary.ts';

export interface SchemaStyle {
  /** Whether objects allow fields that the traffic did not show. */
  open: boolean;
  /** Whether each place says, as `x-seen`, how many values it rests on. */
  counts: boolean;
  /** False leaves out enums and the tags of unions, the only values that a schema takes from traffic. */
  values?: boolean | undefined;
}

interface SchemaWriting extends SchemaStyle {
  /** How many lines stand for one message: 2 where both ends recorded the route. */
  copies: number;
}

/** Fewer values than this prove neither a format nor that numbers are whole. */
const ENOUGH_VALUES = 5;
const ENOUGH_FOR_ENUM = 20;
const ENOUGH_OF_EACH_MEMBER = 3;

/** The values of a place that is plainly an enum: a version, or a few words that all recur. */
function enumValues(
  { key, values }: ObservedPlace,
  copies: number,
): (string | number)[] | undefined {
  if (!values?.size) return undefined;
  const times = Array.from(values.values(), (lines) => lines / copies);
  const recurs =
    Math.min(...times) >= ENOUGH_OF_EACH_MEMBER &&
    sum(times, (n) => n) >= Math.max(ENOUGH_FOR_ENUM, 5 * values.size);
  // One value throughout may only mean that one customer made all the traffic.
  const isPlain = isVersionKey(key) || (recurs && (values.size > 1 || tagLikelihood(key) > 0));
  if (!isPlain) return undefined;
  return ([...values.keys()] as (string | number)[]).toSorted((a, b) => (a < b ? -1 : 1));
}

/** Keys that seldom come again, over values of one sort, are a record's. */
function looksLikeRecord({ seen, fields, entries }: ObjectKind, copies: number): boolean {
  const places = [...fields.values()];
  if (places.length === 0 || places.some((field) => field.seen === seen && seen > copies))
    return false;
  const uses = sum(places, (field) => field.seen);
  if (entries && entries.seen >= uses) return true;
  const isSparse = places.length >= 8 && uses / places.length <= seen / 4;
  const neverRepeats = seen >= 3 * copies && places.length >= 3 && uses <= places.length * copies;
  return (isSparse || neverRepeats) && new Set(places.map(sortOf)).size === 1;
}

function sortOf({ strings, integers, fractions, booleans, arrays }: ObservedPlace): string {
  return [strings, integers + fractions, booleans, arrays].map(Boolean).join();
}

/** Whether something that always holds for one kind never holds for the other. */
function differ(a: ObjectKind, b: ObjectKind, depth = 1): boolean {
  return [...a.fields].some(([key, field]) => {
    if (field.seen < a.seen || field.nulls === field.seen) return false;
    const other = b.fields.get(key);
    if (!other) return true;
    if (other.nulls < other.seen && sortOf(field) !== sortOf(other)) return true;
    for (const each of [field, other]) each.settle();
    const [inner, otherInner] = [field, other].map(({ kinds }) => [...kinds.values()][0]);
    return depth > 0 && !!inner && !!otherInner && differ(inner, otherInner, depth - 1);
  });
}

/** Kinds stay apart when their shapes differ, and each was seen often enough to be more than chance. */
function isUnion({ tag, kinds }: ObservedPlace, copies: number): boolean {
  if (tag === undefined || kinds.size < 2) return false;
  const least = isVersionKey(tag) ? 1 : ENOUGH_VALUES * copies;
  const all = [...kinds.values()];
  if (tagLikelihood(tag) === 0 && all.some(({ seen }) => seen < least)) return false;
  const known = all.filter(({ seen }) => seen >= least);
  return known.some((a) => known.some((b) => a !== b && differ(a, b)));
}

const counted = (schema: JsonObject, seen: number, { counts, copies }: SchemaWriting): JsonObject =>
  counts ? { ...schema, 'x-seen': Math.max(1, Math.round(seen / copies)) } : schema;

function objectSchema(kind: ObjectKind, style: SchemaWriting, tag?: [string, unknown]): JsonObject {
  if (!tag && looksLikeRecord(kind, style.copies)) kind.becomeRecord();
  const { seen, fields, entries } = kind;
  const properties = [...fields].map(([key, field]) => [
    key,
    key === tag?.[0] ? { type: typeof tag[1], const: tag[1] } : toSchema(field, style),
  ]);
  const required = [...fields].filter(([, field]) => field.seen === seen).map(([key]) => key);
  const schema: JsonObject = { type: 'object' };
  if (properties.length > 0) schema.properties = Object.fromEntries(properties);
  if (required.length > 0) schema.required = required;
  if (entries) schema.additionalProperties = toSchema(entries, style);
  else if (!style.open) schema.additionalProperties = false;
  return tag ? counted(schema, seen, style) : schema;
}

function branchesOf(place: ObservedPlace, style: SchemaWriting): JsonObject[] {
  const { strings, integers, fractions, redacted, format, items } = place;
  const mayName = style.values !== false;
  const values = mayName && redacted === 0 ? enumValues(place, style.copies) : undefined;
  const enough = ENOUGH_VALUES * style.copies;
  const listed = (type: string): JsonObject =>
    values ? { enum: values.filter((value) => typeof value === type) } : {};
  const branches: JsonObject[] = [];
  if (place.kinds.size > 0 && !(mayName && isUnion(place, style.copies)))
    branches.push(objectSchema(place.untag(), style));
  else {
    for (const [value, kind] of place.kinds) {
      branches.push(objectSchema(kind, style, [place.tag ?? '', value]));
    }
  }
  if (place.arrays) branches.push({ type: 'array', items: items ? toSchema(items, style) : {} });
  if (strings + redacted > 0) {
    const isFormatted = format && redacted === 0 && strings >= enough && !values;
    branches.push({
      type: 'string',
      ...(isFormatted ? { format: format.name } : listed('string')),
    });
  }
  if (integers + fractions > 0) {
    const isWhole = fractions === 0 && integers >= enough;
    branches.push({ type: isWhole ? 'integer' : 'number', ...listed('number') });
  }
  if (place.booleans) branches.push({ type: 'boolean' });
  if (place.nulls) branches.push({ type: 'null' });
  return branches;
}

/** A schema that accepts everything seen at `place`. It uses the observation up. */
export function toSchema(place: ObservedPlace, style: SchemaWriting): JsonObject {
  place.settle();
  // Neither null nor a mask tells what a place holds when it has a value.
  const isUntold = place.isUnknown || place.redacted + place.nulls === place.seen;
  const branches = isUntold ? [] : branchesOf(place, style);
  const schema: JsonObject = branches.length > 1 ? { anyOf: branches } : { ...branches[0] };
  return counted(schema, place.seen, style);
}
