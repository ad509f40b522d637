import { isObject, type Json } from '../../support/json.ts';
import type { MergedSchema } from '../../schema/diagnosis/merged-schema.ts';
import { memoized, typeOf } from '../../schema/nodes.ts';
import type { SchemaNode } from '../../schema/types.ts';
import { valueFor } from './made-up.ts';
import { count } from '../../support/text.ts';

export interface Replacement {
  kind: 'absent' | 'present' | 'null' | 'enum' | 'branch' | 'boundary';
  /** Reads on from the path: "absent", "at its maximum". */
  what: string;
  value: Json;
}

/** A larger limit on length is a safeguard, not a size that a handler is expected to meet. */
const MAX_VARIED_LENGTH = 100_000;
const MAX_VARIED_ITEMS = 10_000;
const NEAR_STEPS = [0.01, 1, 1e-6];

type LimitKeyword =
  | 'minimum'
  | 'maximum'
  | 'exclusiveMinimum'
  | 'exclusiveMaximum'
  | `m${'in' | 'ax'}${'Length' | 'Items'}`;

const limits = (parts: readonly SchemaNode[], ...names: LimitKeyword[]): number[] =>
  parts.flatMap((part) => names.flatMap((name) => part[name] ?? []));

const boundary = (what: string, value: Json | undefined): Replacement[] =>
  value === undefined ? [] : [{ kind: 'boundary', what, value }];

/** The valid number nearest to a limit. `inward` is 1 from a minimum and -1 from a maximum. */
function numberAt(demands: MergedSchema, limit: number, inward: 1 | -1): number | undefined {
  // Zod gives every integer these limits, which nobody chose.
  if (Math.abs(limit) >= Number.MAX_SAFE_INTEGER) return undefined;
  const steps = [...demands.parts.flatMap(({ multipleOf }) => multipleOf ?? []), ...NEAR_STEPS];
  const near = steps.map((step) => (Math.floor((limit * inward) / step) + 1) * step * inward + 0);
  return [limit, ...near.map((each) => Number(each.toPrecision(15)))].find((each) =>
    demands.accepts(each),
  );
}

const numberBoundaries = memoized((demands: MergedSchema): Replacement[] => {
  const least = Math.max(...limits(demands.parts, 'minimum', 'exclusiveMinimum'));
  const most = Math.min(...limits(demands.parts, 'maximum', 'exclusiveMaximum'));
  return [
    ...boundary('at its minimum', numberAt(demands, least, 1)),
    ...boundary('at its maximum', numberAt(demands, most, -1)),
  ];
});

/** The real value cut or repeated to each limit of its length, or else a made-up one. */
function sizeBoundaries(demands: MergedSchema, value: string | Json[]): Replacement[] {
  const isText = typeof value === 'string';
  const [min, max] = isText
    ? (['minLength', 'maxLength'] as const)
    : (['minItems', 'maxItems'] as const);
  const sizes = [
    Math.max(0, ...limits(demands.parts, min)),
    Math.min(...limits(demands.parts, max)),
  ];
  const members = Array.from<Json>(value);
  return sizes.flatMap((size, end) => {
    if (size === members.length || size > (isText ? MAX_VARIED_LENGTH : MAX_VARIED_ITEMS))
      return [];
    if (size === 0) {
      const empty = isText ? '' : [];
      // A validator for each plain string would cost more than all else here.
      return demands.bounded.length === 0 || demands.accepts(empty) ? boundary('empty', empty) : [];
    }
    const repeated = Array.from({ length: size }, (_, i) => members[i % members.length] ?? null);
    const resized = isText ? (repeated as (string | null)[]).join('') : repeated;
    const fits = members.length > 0 && demands.accepts(resized);
    const bounds = { type: typeOf(value), [min]: size, [max]: size };
    const length = count(size, isText ? 'character' : 'item');
    return boundary(
      `at its ${end ? 'longest' : 'shortest'}, ${length}`,
      fits ? resized : valueFor(demands, bounds),
    );
  });
}

function listed(value: Json): Replacement {
  return { kind: value === null ? 'null' : 'enum', what: JSON.stringify(value), value };
}

/** One value of each type that a `type` list names, with both booleans. */
const ofEachType = memoized((demands: MergedSchema): Replacement[] => {
  const named = demands.parts.find(({ types }) => types)?.types ?? [];
  return named.flatMap((type): Replacement[] => {
    if (type === 'null') return [listed(null)];
    if (type === 'boolean') return [listed(true), listed(false)];
    const value = named.length > 1 ? valueFor(demands, { type }) : undefined;
    return value === undefined ? [] : [{ kind: 'branch', what: `of type ${type}`, value }];
  });
});

/** Other values for one place, leaving aside its unions and what lies inside it. */
export function otherValues(demands: MergedSchema, value: Json): Replacement[] {
  const values = demands.parts.find((part) => part.values)?.values;
  if (values) return values.map(listed);
  const found = ofEachType(demands).filter(
    (other) => other.kind !== 'branch' || typeOf(other.value) !== typeOf(value),
  );
  if (typeof value === 'number') return [...found, ...numberBoundaries(demands)];
  if (typeof value === 'string' || Array.isArray(value))
    return [...found, ...sizeBoundaries(demands, value)];
  const isRecord = isObject(value) && demands.fields.size === 0;
  return isRecord ? [...found, ...boundary('empty', {})] : found;
}
