import type {
  $ZodArray,
  $ZodLazy,
  $ZodObject,
  $ZodRecord,
  $ZodTuple,
  $ZodType,
  $ZodTypes,
  GlobalMeta,
  globalRegistry,
} from 'zod/v4/core';
import { InputError } from '../../support/input-error.ts';
import { MAX_NESTING, TOO_DEEP } from '../../support/json.ts';
import { childPointer } from '../../support/pointer.ts';
import { byContent } from '../../schema/by-content.ts';
import type { MessageSchema } from '../../schema/types.ts';
import {
  acceptsLess,
  collectLosses,
  holdsLoss,
  type SchemaSide,
  type Sketch,
  widened,
  withoutLosses,
} from './losses.ts';
import {
  exportArray,
  exportObject,
  exportRecord,
  exportTuple,
  orNull,
  type ZodWalk,
} from './zod-containers.ts';
import { carried, exportPipe, exportStringbool } from './zod-carried.ts';
import { mayDisagree, mayFill, mayThrow } from './zod-changes.ts';
import { checksOf, hasConstantCatch, isCurrentZod, stringboolOf } from './zod-definition.ts';
import { intersect, mayBeClosed } from './zod-intersection.ts';
import { probeStandIn } from './zod-probes.ts';
import {
  applyLength,
  exportNumber,
  exportString,
  exportTemplate,
  exportValues,
} from './zod-scalars.ts';
import { WRITTEN_DATE } from './zod-surely.ts';

type Def<Type> = Extract<$ZodTypes['_zod']['def'], { type: Type }>;

export const DRAFT_2020 = 'https://json-schema.org/draft/2020-12/schema';

/** Zod does not enforce what else `.meta()` holds, so a constraint there would raise false alarms. */
const ANNOTATION = /^(title|description|examples|deprecated|readOnly|writeOnly|\$comment|x-.+)$/;

/** A larger part is not written out at each use: parts made of such parts would grow exponentially. */
const MAX_REPEATED = 500;

const UNREPRESENTABLE = acceptsLess({}, 'unrepresentable');

/** Before 4.1.13, each copy of Zod has its own registry, which only a schema's method can reach. */
const metaOf = (schema: $ZodType & { meta?: () => GlobalMeta }): GlobalMeta | undefined =>
  schema.meta?.() ??
  (globalThis as { __zod_globalRegistry?: typeof globalRegistry }).__zod_globalRegistry?.get(
    schema,
  );

/** Zod's own export is exact in neither direction. This one marks what its user's code hides. */
class ZodExport implements ZodWalk {
  readonly side: SchemaSide;
  readonly #root: $ZodType;
  /** Holds undefined for a schema whose export is under way. */
  readonly #exported = new Map<$ZodType, { sketch: Sketch; size: number } | undefined>();
  readonly #names = new Map<$ZodType, string>();
  readonly #takenNames = new Set<string>();
  readonly #definitions = new Map<string, Sketch>();
  #holdsDisagreement = false;
  #depth = 0;
  /** How many subschemas have been written out. */
  #size = 0;

  constructor(root: $ZodType, side: SchemaSide) {
    this.#root = root;
    this.side = side;
  }

  document(): Sketch {
    const root = this.visit(this.#root);
    const $defs = this.#definitions.size > 0 ? Object.fromEntries(this.#definitions) : undefined;
    return { $schema: DRAFT_2020, ...root, $defs };
  }

  readonly visit = (schema: $ZodType): Sketch => {
    if (this.#exported.has(schema)) return this.#again(schema);
    if (++this.#depth > MAX_NESTING) throw new InputError(TOO_DEEP);
    this.#exported.set(schema, undefined);
    const [meta, sizeBefore] = [metaOf(schema), this.#size++];
    let sketch = carried(this.#checked(schema), schema, this.side);
    if (meta) {
      const annotations = Object.entries(meta).filter(
        ([keyword, value]) => ANNOTATION.test(keyword) && value !== undefined,
      );
      sketch = { ...sketch, ...Object.fromEntries(annotations) };
    }
    this.#exported.set(schema, { sketch, size: this.#size - sizeBefore });
    this.#depth--;
    const isNamed = schema !== this.#root && (meta?.id !== undefined || this.#names.has(schema));
    return isNamed ? this.#define(schema, sketch) : sketch;
  };

  #again(schema: $ZodType): Sketch {
    const known = this.#exported.get(schema);
    if (!known) return this.#reference(schema);
    if (known.size > MAX_REPEATED) return this.#define(schema, known.sketch);
    this.#size += known.size;
    return known.sketch;
  }

  /** Moves a sketch to `$defs`, and gives the reference that stands for it from now on. */
  #define(schema: $ZodType, sketch: Sketch): Sketch {
    const reference = this.#reference(schema);
    this.#definitions.set(this.#names.get(schema) as string, sketch);
    this.#exported.set(schema, { sketch: reference, size: 1 });
    return reference;
  }

  #reference(schema: $ZodType): Sketch {
    if (schema === this.#root) return { $ref: '#' };
    let name = this.#names.get(schema);
    if (name === undefined) {
      const wanted = metaOf(schema)?.id?.replace(/[^\w.-]/g, '_') ?? 'schema';
      name = wanted;
      for (let n = this.#names.size + 1; this.#takenNames.has(name); n++) name = `${wanted}-${n}`;
      this.#takenNames.add(name);
      this.#names.set(schema, name);
    }
    return { $ref: childPointer('#/$defs', name) };
  }

  readonly #follow = (sketch: Sketch): Sketch => {
    const { $ref, description: _, ...others } = sketch;
    if (typeof $ref !== 'string' || Object.keys(others).length > 0) return sketch;
    return this.#definitions.get($ref.slice('#/$defs/'.length)) ?? sketch;
  };

  #checked(schema: $ZodType): Sketch {
    const { def } = schema._zod;
    const isCoerced = this.side === 'input' && 'coerce' in def && def.coerce;
    const sketch =
      def.type === 'string'
        ? exportString(schema, this.side)
        : def.type === 'number'
          ? exportNumber(schema, this.side)
          : this.#withOtherChecks(schema);
    // Neither a fallback nor a later branch makes up for an intersection that throws.
    const forgives = def.type === 'catch' || (def.type === 'union' && !('discriminator' in def));
    if (forgives && this.#holdsDisagreement && mayThrow(schema))
      return acceptsLess(sketch, 'intersection');
    if (!isCoerced) return sketch;
    // Every value is true or false.
    const takesAll = def.type === 'boolean' && !holdsLoss(sketch);
    return takesAll ? withoutLosses(widened(sketch, 'coercion')) : widened(sketch, 'coercion');
  }

  #withOtherChecks(schema: $ZodType): Sketch {
    const checks = checksOf(schema);
    if (checks.length === 0) return this.#unchecked(schema);
    const sketch = { ...this.#unchecked(schema) };
    const isList = /^(array|tuple)$/.test(schema._zod.def.type);
    const others = checks.filter((check) => !(isList && applyLength(sketch, check, 'Items')));
    if (others.some(({ check }) => check === 'overwrite')) return widened(sketch, 'normalisation');
    return others.length > 0 ? acceptsLess(sketch, 'refinement') : sketch;
  }

  #unchecked(schema: $ZodType): Sketch {
    const { def, values, pattern } = (schema as $ZodTypes)._zod;
    switch (def.type) {
      case 'boolean':
      case 'null':
        return { type: def.type };
      case 'any':
      case 'unknown':
        return {};
      case 'never':
      case 'undefined':
      case 'void':
        return { not: {} };
      case 'enum':
      case 'literal':
        return exportValues(values ?? []);
      case 'template_literal':
        return exportTemplate(pattern as RegExp);
      case 'date': {
        // That is how JSON writes a Date. No JSON value is one, so a receiver's is marked.
        const written = { type: 'string', format: 'date-time' };
        if (this.side === 'output') return { ...written, pattern: WRITTEN_DATE };
        return def.coerce ? written : acceptsLess(written, 'unrepresentable');
      }
      case 'bigint':
        return def.coerce && this.side === 'input' ? { type: 'integer' } : UNREPRESENTABLE;
      case 'success':
        return this.side === 'output' ? { type: 'boolean' } : this.visit(def.innerType);
      case 'object':
        return exportObject(schema as $ZodObject, this);
      case 'record':
        return exportRecord(schema as $ZodRecord, this);
      case 'array':
        return exportArray(schema as $ZodArray, this);
      case 'tuple':
        return exportTuple(schema as $ZodTuple, this);
      case 'union':
        return this.#union(def);
      case 'intersection':
        return this.#intersection(schema, def);
      case 'optional':
      case 'nonoptional':
      case 'readonly':
        return this.visit(def.innerType);
      case 'nullable':
        return orNull(this.visit(def.innerType));
      case 'lazy':
        return this.visit((schema as $ZodLazy)._zod.innerType);
      case 'default':
      case 'prefault':
      case 'catch':
        return this.#withStandIn(schema, def);
      case 'pipe':
        return this.#pipe(schema, def);
      case 'transform':
        return acceptsLess({}, 'transform');
      default:
        return UNREPRESENTABLE;
    }
  }

  #intersection(schema: $ZodType, { left, right }: Def<'intersection'>): Sketch {
    const sides: [Sketch, Sketch] = [this.visit(left), this.visit(right)];
    const view = this.side === 'output' && mayFill(schema) ? 'filled-output' : this.side;
    const sketch = intersect(sides, view, this.#follow);
    // An earlier Zod refuses a key that either side does.
    if (this.side === 'input' && !isCurrentZod(schema) && sides.some(mayBeClosed))
      return acceptsLess(sketch, 'intersection');
    if (this.side === 'output' || !mayDisagree(left, right)) return sketch;
    this.#holdsDisagreement = true;
    return acceptsLess(sketch, 'intersection');
  }

  #union(def: Def<'union'>): Sketch {
    const branches = def.options.map(this.visit);
    if (branches.length === 0) return { not: {} };
    if ('discriminator' in def) return this.#tagged(def, String(def.discriminator), branches);
    if (def.inclusive !== false) return { anyOf: branches };
    // Branches that are wider than Zod's could overlap where Zod's do not.
    const isExact = this.side === 'input' && !branches.map(this.#follow).some(holdsLoss);
    return isExact ? { oneOf: branches } : acceptsLess({ anyOf: branches }, 'exclusive-union');
  }

  /** Tags keep the branches apart, and more tools take anyOf than oneOf. */
  #tagged(def: Def<'union'> & { claims?: unknown[] }, key: string, anyOf: Sketch[]): Sketch {
    if (this.side === 'output') return { anyOf };
    const claims =
      def.claims ?? def.options.flatMap(({ _zod }) => [...(_zod.propValues?.[key] ?? [])]);
    const tags = claims.filter((tag) => tag !== undefined);
    // Zod reads a message without the tag only if just one branch can do without it.
    const isOptional = ({ properties, required = [] }: Sketch): boolean =>
      !!properties && !(required as string[]).includes(key);
    const isNeeded = claims.length - tags.length !== 1 && anyOf.map(this.#follow).some(isOptional);
    const sketch = { anyOf, ...(isNeeded && { required: [key] }) };
    return new Set(tags).size < tags.length ? acceptsLess(sketch, 'exclusive-union') : sketch;
  }

  #withStandIn(schema: $ZodType, def: Def<'default' | 'prefault' | 'catch'>): Sketch {
    const inner = this.visit(def.innerType);
    const read = (): unknown =>
      def.type === 'catch' ? def.catchValue(undefined as never) : def.defaultValue;
    const { constant, conforms } = probeStandIn(read, def.innerType);
    if (this.side === 'input') {
      const caught = def.type === 'catch' ? widened(inner, 'catch') : inner;
      // It takes everything, unless some function throws.
      const isExact = def.type === 'catch' && hasConstantCatch(schema) && !holdsLoss(inner);
      const sketch = isExact ? withoutLosses(caught) : caught;
      return { ...sketch, ...(constant && { default: constant.value }) };
    }
    if (conforms || def.type === 'prefault') return inner;
    return constant ? { anyOf: [inner, { const: constant.value }] } : widened(inner, def.type);
  }

  #pipe(schema: $ZodType, def: Def<'pipe'>): Sketch {
    const words = stringboolOf(schema);
    if (words) return this.side === 'output' ? { type: 'boolean' } : exportStringbool(words);
    const isPreprocessed = def.in._zod.def.type === 'transform';
    const isTransformed = def.out._zod.def.type === 'transform';
    if (this.side === 'output') {
      return isTransformed ? this.visit(def.out) : acceptsLess(this.visit(def.out), 'pipe');
    }
    if (isPreprocessed) return widened(this.visit(def.out), 'preprocess');
    if (isTransformed || 'transform' in def)
      return acceptsLess(this.visit(def.in), isTransformed ? 'transform' : 'pipe');
    return exportPipe(schema, [this.visit(def.in), this.visit(def.out)]);
  }
}

/** A schema that is built anew for each test or request then needs no new checker. */
const finished = byContent(collectLosses);

export function exportZod(schema: $ZodType, side: SchemaSide): MessageSchema {
  return finished(new ZodExport(schema, side).document());
}
