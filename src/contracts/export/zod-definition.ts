import { isDeepStrictEqual } from 'node:util';
import type { $ZodChecks, $ZodDefault, $ZodLazy, $ZodType } from 'zod/v4/core';
import { memoized } from '../../schema/nodes.ts';
import {
  CHECK_CLASSES,
  CHECK_SETTINGS,
  type CheckDefinition,
  type Constant,
  type Definition,
  type RegexDefinition,
  FORMAT_CLASSES,
  INNER,
  INNER_LISTS,
  NORMAL_FORMS,
  picked,
  SCHEMA_CLASSES,
  SETTINGS,
} from '../../schema/zod-rule/definition.ts';
import { unitLength } from './strings.ts';
import { probeStandIn } from './zod-probes.ts';
import { throughJson } from '../../support/json.ts';

export type ZodCheck = $ZodChecks['_zod']['def'];

/** Any schema's definition, for code that goes by the names of its members. */
export const defOf = ({ _zod }: $ZodType): Record<string, unknown> & { type: string } =>
  _zod.def as never;

/** A schema's checks in the order in which they run. A format such as `z.email()` is its own first. */
export function checksOf({ _zod: { def, traits } }: $ZodType): ZodCheck[] {
  const attached = (def.checks ?? []).map((check) => check._zod.def);
  const all = traits.has('$ZodCheck') ? [def, ...attached] : attached;
  return (all as ZodCheck[]).filter(({ check }) => !/^(describe|meta)$/.test(check));
}

/** Whether a check may change its value. Zod 4 trims a URL as it checks it. */
export const isChange = (check: ZodCheck): boolean =>
  check.check === 'overwrite' ||
  ('format' in check && check.format === 'url' && !('zod3' in check));

/** Earlier versions count UTF-16 units, and differ from ours in their formats and containers. */
export function isCurrentZod({ _zod: { version } }: $ZodType): boolean {
  return version.minor * 100 + version.patch >= 504;
}

export const isEarlyZod4 = (schema: $ZodType): boolean =>
  schema._zod.version.major === 4 && !isCurrentZod(schema);

/** It has another spelling in each of the four normal forms. */
const UNNORMAL = '\u1E9B\u0323';

/** Which of Zod's own normalisers an `overwrite` is. Undefined for its user's function. */
export function changeOf(check: ZodCheck): string | undefined {
  if (check.check !== 'overwrite') return undefined;
  if ('change' in check) return String(check.change);
  const tx = Reflect.get(check, 'tx') as (text: string) => string;
  const source = String(tx);
  const method = /^\(?(\w+)\)?\s*=>\s*\1\.(trim|toLowerCase|toUpperCase)\(\)$/.exec(source);
  if (method) return method[2];
  if (/^\(?(\w+)\)?\s*=>\s*\1\.normalize\(\w+\)$/.test(source))
    return NORMAL_FORMS.find((form) => UNNORMAL.normalize(form) === tx(UNNORMAL));
  const isSlugify = /^\(input\) => (util\.)?slugify\(input\)$/.test(source);
  return isSlugify && tx(' _Aé & b.c--1 ') === 'a-bc-1' ? 'slugify' : undefined;
}

/** Ends a description that meets its user's code, a cycle, or too many parts. */
class Undescribable extends Error {}
const UNDESCRIBABLE = new Undescribable();
const MAX_PARTS = 1000;

/** A bound that was read from the clock would be stale in a pact, and change it on every run. */
const isFixedTime = (time: number): boolean =>
  (time % 1000 === 0 && Math.abs(time - Date.now()) > 60_000) || time % 60_000 === 59_999;

function constantOf(value: unknown): Constant {
  if (value === undefined) return {};
  if (typeof value === 'bigint') return { bigint: String(value) };
  if (typeof value === 'number') return Number.isFinite(value) ? value : { number: String(value) };
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (value instanceof Date && isFixedTime(+value)) return { date: +value };
  const json = throughJson(value);
  if (isDeepStrictEqual(json, value)) return { json };
  throw UNDESCRIBABLE;
}

const expressionOf = ({ source, flags }: RegExp): RegexDefinition => ({ source, flags });

function describeCheck(check: ZodCheck, owner: $ZodType): CheckDefinition {
  const def = check as ZodCheck & Record<string, unknown>;
  if (!CHECK_CLASSES.has(check.check)) throw UNDESCRIBABLE;
  const described: CheckDefinition = {
    check: check.check,
    ...picked(def, CHECK_SETTINGS),
    // Zod writes `false` for its own formats.
    abort: def.abort || undefined,
    ...picked(def, ['value'], constantOf),
    ...picked(def, ['schema'], (inner) => describe(inner, new Set([owner]))),
  };
  if (check.check === 'overwrite') {
    const change = changeOf(check);
    if (!change) throw UNDESCRIBABLE;
    return { ...described, change };
  }
  if (check.check === 'string_format') {
    const isZod3Pattern = owner._zod.version.major < 4 && def.pattern;
    const isCode = !def.fn && !isZod3Pattern && FORMAT_CLASSES.has(check.format);
    if (!isCode && !def.pattern) throw UNDESCRIBABLE;
    const keys = isCode ? ['hostname', 'protocol'] : ['pattern'];
    return { ...described, ...picked(def, keys, expressionOf) };
  }
  const countsUnits = defOf(owner).type === 'string' && !isCurrentZod(owner);
  return countsUnits && check.check.includes('length') ? unitLength(def) : described;
}

/** No JSON value is one of these, and no built-in schema makes one. */
const BEYOND_JSON = /^(map|set|file|symbol|function|nan)$/;
const ALIASES: Record<string, string> = { any: 'unknown', enum: 'literal', readonly: 'lazy' };

/** What has not changed since Zod 4.0, so that our copy of Zod judges it as its user's does. */
const STABLE_TYPES = /^(string|number|boolean|bigint|date)$/;
const isStable = ({ check, format = '', pattern, zod3 }: CheckDefinition): boolean =>
  check !== 'multiple_of' &&
  (check !== 'string_format' || !!(pattern ?? zod3) || /_with|incl/.test(format));

/** The words of a `z.stringbool()`. */
export function stringboolOf({
  _zod: { bag },
}: $ZodType): { truthy: string[]; falsy: string[]; case: string } | undefined {
  return bag.truthy ? (picked(bag, ['truthy', 'falsy', 'case']) as never) : undefined;
}

export const hasConstantCatch = (schema: $ZodType): boolean =>
  '~constantCatch' in (defOf(schema).catchValue as object);

/** The members that only some types of schema have. */
function particulars(schema: $ZodType, inner: (schema: $ZodType) => Definition): object {
  const def = defOf(schema);
  switch (def.type) {
    case 'enum':
    case 'literal':
      return { values: [...(schema._zod.values ?? [])].map(constantOf) };
    case 'object':
      return { shape: picked(def.shape as object, Object.keys(def.shape as object), inner) };
    case 'lazy':
      return { innerType: inner((schema as $ZodLazy)._zod.innerType) };
    case 'optional':
      return schema._zod.traits.has('$ZodExactOptional') ? { type: 'exactoptional' } : {};
    case 'default':
    case 'prefault': {
      const { innerType } = (schema as $ZodDefault)._zod.def;
      if (probeStandIn(() => def.defaultValue, innerType).varies) throw UNDESCRIBABLE;
      return { value: constantOf(def.defaultValue) };
    }
    case 'catch':
      if (!hasConstantCatch(schema)) throw UNDESCRIBABLE;
      return { value: constantOf((def.catchValue as () => unknown)()) };
    default:
      return {};
  }
}

let partsLeft = 0;

function describe(schema: $ZodType, around: Set<$ZodType>): Definition {
  if (around.has(schema) || --partsLeft < 0) throw UNDESCRIBABLE;
  const def = defOf(schema);
  if (BEYOND_JSON.test(def.type)) return { type: 'never' };
  const checks = checksOf(schema).map((check) => describeCheck(check, schema));
  if (def.type === 'template_literal') {
    const pattern = expressionOf(schema._zod.pattern as RegExp);
    const spelled = { check: 'string_format', format: 'regex', pattern, abort: true };
    return { type: 'string', checks: [spelled, ...checks] };
  }
  if (!isCurrentZod(schema) && !(STABLE_TYPES.test(def.type) && checks.every(isStable)))
    throw UNDESCRIBABLE;
  const checked = checks.length > 0 && { checks };
  const words = stringboolOf(schema);
  if (words) return { type: 'stringbool', ...words, ...checked };
  const type = ALIASES[def.type] ?? def.type;
  if (!SCHEMA_CLASSES.has(type) || def.transform) throw UNDESCRIBABLE;
  const inner = (part: $ZodType): Definition => describe(part, new Set(around).add(schema));
  return {
    type,
    ...picked(def, SETTINGS),
    ...picked(def, INNER, inner),
    ...picked(def, INNER_LISTS, (list: $ZodType[]) => list.map(inner)),
    ...particulars(schema, inner),
    ...checked,
  };
}

function unlessUndescribable<Made>(make: () => Made): Made | undefined {
  try {
    partsLeft = MAX_PARTS;
    return make();
  } catch (error) {
    if (error instanceof Undescribable || error instanceof TypeError) return undefined;
    throw error;
  }
}

/** A schema as data, if Zod runs none of its user's code for it. */
export const definitionOf = memoized((schema: $ZodType): Definition | undefined =>
  unlessUndescribable(() => describe(schema, new Set())),
);

export const checkDefinitionOf = (check: ZodCheck, owner: $ZodType): CheckDefinition | undefined =>
  unlessUndescribable(() => describeCheck(check, owner));

/** The schema with only the checks that run before the first of its user's. */
export function beforeUserChecks(schema: $ZodType): $ZodType {
  const { def, constr } = schema._zod;
  const first = (def.checks ?? []).findIndex(
    ({ _zod: { def: check } }) =>
      !/^(describe|meta)$/.test(check.check) && !checkDefinitionOf(check as ZodCheck, schema),
  );
  return first === -1 ? schema : new constr({ ...def, checks: def.checks?.slice(0, first) });
}
