import {
  _overwrite,
  _refine,
  $ZodCustom,
  type $ZodLazy,
  $ZodTransform,
  type $ZodType,
  $ZodUnion,
  $ZodUnknown,
  clone,
  compile,
  util,
  version,
  ZodCompileAsyncError,
} from 'zod/v4/core';
import * as core from 'zod/v4/core';
import { shareZod } from '../schema/zod-rule/parser.ts';
import type { Compiler, Validate, Zod } from './library.ts';

shareZod(core);

type Parser = (value: unknown) => unknown;

const REFUSED = Symbol('refused');
const ALWAYS_REFUSED = new $ZodTransform({ type: 'transform', transform: () => REFUSED });

/** The members of a definition that hold schemas: one, a list, or one for each field. */
const INNER = /^(shape|catchall|element|items|rest|valueType|options|left|right|innerType|in|out)$/;

/** V8 does not optimise a very large function, so objects past so many subschemas get their own. */
const MAX_INLINE = 150;

/** Gives the parsed value or REFUSED. It never fails, so Zod never parses again to learn why. */
function parserOf(schema: $ZodType): Parser {
  const total = new $ZodUnion({ type: 'union', options: [schema, ALWAYS_REFUSED] });
  const compiled = compile(total, { strict: true })._zod;
  const context = {};
  return (value) => (compiled.run({ value, issues: [] }, context) as { value: unknown }).value;
}

const isList = ({ _zod: { def } }: $ZodType): boolean => /^(array|tuple)$/.test(def.type);
const isObject = ({ _zod: { def } }: $ZodType): boolean =>
  /^(object|record)$/.test(def.type) || 'discriminator' in def;

/** Whether one value may be parsed more than once by the `linking` ones of a schema's inner schemas. */
function retries({ _zod: { def } }: $ZodType, linking: $ZodType[]): boolean {
  if (def.type === 'catch') return linking.length > 0;
  if (def.type !== 'union' || 'discriminator' in def || linking.length < 2) return false;
  return !(linking.length === 2 && linking.some(isList) && linking.some(isObject));
}

/**
 * Zod compiles no schema that contains itself, and writes any other as one function. So this
 * compiles a copy with links to repeated objects: schemas that call their target's compiled parser.
 */
function compileWithLinks(root: Zod): Validate | 'unsupported' {
  const copies = new Map<$ZodType, $ZodType>();
  const begun = new Set<$ZodType>();
  const targets = new Map<$ZodType, { parse?: Parser }>();
  const holds = { cycle: false, retry: false, intersection: false };

  function linkTo(schema: $ZodType): $ZodType {
    const target = targets.get(schema) ?? {};
    targets.set(schema, target);
    const checks = [
      _overwrite((value) => target.parse?.(value)),
      // Where Zod interprets a link, as under `catch`, no later check may see the symbol.
      _refine($ZodCustom, (value) => value !== REFUSED, { abort: true }),
    ];
    return new $ZodUnknown({ type: 'unknown', checks } as never);
  }

  function copyOf(schema: $ZodType, isTagged = false): $ZodType {
    const { def, optin, optout } = schema._zod;
    if (def.type === 'lazy' && !def.checks?.length) {
      return copyOf((schema as $ZodLazy)._zod.innerType, isTagged);
    }
    const known = copies.get(schema);
    holds.cycle ||= !known && begun.has(schema);
    holds.intersection ||= def.type === 'intersection';
    // A link cannot stand for a field that may be absent, or for a branch that is found by its tag.
    const mayLink = !isTagged && !optin && !optout;
    if (mayLink && (known ? def.type === 'object' : begun.has(schema))) return linkTo(schema);
    if (known) return known;
    begun.add(schema);
    const copy = withInnerCopies(schema, isTagged && def.type !== 'object');
    copies.set(schema, copy);
    const isApart = mayLink && def.type === 'object' && schema !== root && copies.size > MAX_INLINE;
    return isApart ? linkTo(schema) : copy;
  }

  function withInnerCopies(schema: $ZodType, isTagged: boolean): $ZodType {
    const { def } = schema._zod;
    const linking: $ZodType[] = [];
    function copyAll(inner: unknown): unknown {
      if (typeof inner !== 'object' || inner === null) return inner;
      if (Array.isArray(inner)) return inner.map(copyAll);
      if (!(inner as Partial<$ZodType>)._zod?.def) {
        const shape = inner as Record<PropertyKey, unknown>;
        return Object.fromEntries(Reflect.ownKeys(shape).map((key) => [key, copyAll(shape[key])]));
      }
      const copy = copyOf(inner as $ZodType, isTagged || 'discriminator' in def);
      if (copy !== inner) linking.push(inner as $ZodType);
      return copy;
    }
    const keys = Object.keys(def).filter((key) => INNER.test(key));
    const inner = Object.fromEntries(keys.map((key) => [key, copyAll(Reflect.get(def, key))]));
    holds.retry ||= retries(schema, linking);
    return linking.length > 0 ? clone(schema, util.mergeDefs(def, inner)) : schema;
  }

  const copy = copyOf(root) as Zod;
  // Compiled, an intersection can get another verdict, and a retry in a cycle takes exponential time.
  if (holds.intersection || (holds.cycle && holds.retry)) return 'unsupported';
  if (copy === root) {
    const compiled = compile(root, { strict: true });
    return (body) => compiled.safeParse(body);
  }
  const parse = parserOf(copy);
  for (const [schema, target] of targets) {
    target.parse = schema === root ? parse : parserOf(copies.get(schema) as $ZodType);
  }
  return (body) => {
    const data = parse(body);
    // A link knows only that its target refuses, so the reasons come from the schema itself.
    return data === REFUSED ? root.safeParse(body) : { success: true, data };
  };
}

/** The one place that loads Zod for a contract. Proofs and lint do without it, and start sooner. */
export const compileZod: Compiler = (schema) => {
  const theirs = schema._zod.version;
  // Our compiler would give a schema of another Zod version the rules of ours.
  if (theirs.minor !== version.minor || theirs.patch !== version.patch) return 'unsupported';
  try {
    return compileWithLinks(schema);
  } catch (refusal) {
    return refusal instanceof ZodCompileAsyncError ? 'async' : 'unsupported';
  }
};
