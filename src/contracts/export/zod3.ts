import type { $ZodType } from 'zod/v4/core';
import type * as Zod3 from 'zod/v3';
import { once } from '../../support/eventually.ts';
import { memoized } from '../../schema/nodes.ts';
import { probeStandIn } from './zod-probes.ts';
import { scalarChecks, USER_CHECK } from './zod3-checks.ts';

type Source = Zod3.ZodTypeAny;
type Def = Record<string, unknown> & { type: string; checks?: object[] };

/** Undefined where Zod 3 throws. */
function verdictOf(
  source: Source,
  input: unknown,
): { value?: unknown; issues?: object } | undefined {
  try {
    const { data, error } = source.safeParse(input);
    return { value: data, issues: error?.issues };
  } catch {
    return undefined;
  }
}

/** A Zod 3 schema with the members by which the export reads one of Zod 4. It still judges by itself. */
class Translation {
  readonly _zod: object;
  readonly '~standard': object;
  readonly meta: () => object | undefined;

  constructor(def: Def & { source: Source; getter?: () => $ZodType; read?: () => unknown }) {
    const { source, type, values, getter, read } = def;
    if (read) Object.defineProperty(def, 'defaultValue', { get: read });
    this._zod = {
      def,
      constr: Translation,
      version: { major: 3, minor: 0, patch: 0 },
      traits: new Set(),
      bag: {},
      values,
      optout: /^(optional|undefined)$/.test(type) ? 'optional' : undefined,
      get innerType() {
        return getter?.();
      },
    };
    this.meta = () => ({ description: source.description });
    this['~standard'] = { validate: (input: unknown) => verdictOf(source, input) };
  }
}

function translation({ checks = [], ...def }: Def, source: Source): $ZodType {
  const attached = checks.map((check) => ('_zod' in check ? check : { _zod: { def: check } }));
  return new Translation({ ...def, checks: attached, source }) as unknown as $ZodType;
}

const defOf = (source: Source): Def => fromZod3(source)._zod.def as never;
const SCALAR = /^(string|number|boolean|enum|literal)$/;
const lossIf = (isLost: boolean): object[] => (isLost ? [USER_CHECK] : []);

function isTaken(source: Source, input: unknown): boolean {
  const verdict = verdictOf(source, input);
  return !!verdict && !verdict.issues;
}

/** Zod 3 throws where it cannot coerce, and then tries no later branch. */
const hidesLaterBranch = (options: Source[], union: Source): boolean =>
  options.some(({ _def }) => _def.coerce) &&
  ['a', { toString: 0 }, [{ toString: 0 }]].some(
    (value) => !verdictOf(union, value) && options.some((one) => isTaken(one, value)),
  );

function objectDef({ shape, _def: { catchall, unknownKeys } }: Zod3.AnyZodObject): Def {
  const fields = {};
  // A field may lead back to its object.
  for (const key of Object.keys(shape as object)) {
    const get = once(() => fromZod3(shape[key] as Source));
    Object.defineProperty(fields, key, { enumerable: true, get });
  }
  const others =
    defOf(catchall as Source).type !== 'never' || unknownKeys === 'strict'
      ? fromZod3(catchall as Source)
      : unknownKeys === 'passthrough' && translation({ type: 'unknown' }, catchall as Source);
  return { type: 'object', shape: fields, catchall: others || undefined };
}

function taggedDef({ _def }: Zod3.ZodDiscriminatedUnion<string, Zod3.AnyZodObject[]>): Def {
  const { discriminator, options, optionsMap } = _def;
  const tags = options.map(({ shape }) => shape[discriminator] as Source);
  // Zod picks a branch by its listed tags, though a default or a fallback would take others.
  const isAmbiguous =
    tags.some((tag) => defOf(tag).type === 'catch') ||
    (optionsMap.has(undefined) && tags.filter((tag) => tag.isOptional()).length > 1);
  const claims = [...optionsMap.keys()];
  const branches = options.map(fromZod3);
  return { type: 'union', discriminator, claims, options: branches, checks: lossIf(isAmbiguous) };
}

function effectsDef(source: Zod3.ZodEffects<Source>): Def {
  const { schema, effect } = source._def;
  const [inner, code] = [fromZod3(schema), translation({ type: 'transform' }, source)];
  if (effect.type === 'transform') return { type: 'pipe', in: inner, out: code };
  if (effect.type === 'preprocess') return { type: 'pipe', in: code, out: inner };
  return { ...defOf(schema), checks: [...(defOf(schema).checks ?? []), USER_CHECK] };
}

function translate(source: Source): Def {
  const def = source._def as Record<string, never>;
  const type = String(def.typeName).slice('Zod'.length).toLowerCase();
  const inner = (key: string): $ZodType | undefined => def[key] && fromZod3(def[key]);
  const [innerType, list] = [inner('innerType'), (def.options ?? def.items ?? []) as Source[]];
  switch (type) {
    case 'literal':
    case 'enum':
    case 'nativeenum': {
      const members: unknown[] = type === 'literal' ? [def.value] : Object.values(def.values ?? {});
      const values = members.filter((one) => Object(one) !== one && isTaken(source, one));
      return { type: 'enum', values: new Set(values) };
    }
    case 'object':
      return objectDef(source as never);
    case 'record':
      return { type, keyType: inner('keyType'), valueType: inner('valueType'), partial: true };
    case 'array':
      return { type, element: inner('type'), checks: lengthChecks(def) };
    case 'tuple': {
      const checks = lengthChecks({ minLength: { value: list.length } });
      return { type, items: list.map(fromZod3), rest: inner('rest') ?? undefined, checks };
    }
    case 'union': {
      const options = list.map(fromZod3);
      const listed = options.every(({ _zod }) => _zod.values);
      const values = listed ? new Set(options.flatMap(({ _zod }) => [..._zod.values!])) : undefined;
      return { type, options, values, checks: lossIf(hidesLaterBranch(list, source)) };
    }
    case 'discriminatedunion':
      return taggedDef(source as never);
    case 'intersection':
      return { type, left: inner('left'), right: inner('right') };
    case 'pipeline':
      return { type: 'pipe', in: inner('in'), out: inner('out') };
    case 'effects':
      return effectsDef(source as never);
    case 'branded':
      return defOf(def.type as never);
    case 'lazy':
      return { type, getter: once(() => fromZod3((source as Zod3.ZodLazy<Source>).schema)) };
    case 'default': {
      // Zod 3 parses its default, which Zod 4 calls a prefault. Mostly that changes nothing.
      const read = def.defaultValue as unknown as () => unknown;
      const { conforms } = probeStandIn(read, innerType as $ZodType);
      return { type: conforms ? type : 'prefault', innerType, read };
    }
    case 'catch': {
      // No fallback makes up for a coercion that throws, so only a plain scalar's is exact.
      const { type: caught, coerce } = defOf(def.innerType as never);
      const read = def.catchValue as unknown as () => unknown;
      const isConstant = !coerce && SCALAR.test(caught) && /^\(\) ?=> ?\w+$/.test(String(read));
      return {
        type,
        innerType,
        catchValue: isConstant ? Object.assign(() => read(), { '~constantCatch': true }) : read,
      };
    }
    default:
      return { type, innerType, ...scalarChecks(type, source) };
  }
}

function lengthChecks({ minLength, maxLength, exactLength }: Partial<Zod3.ZodArrayDef>): object[] {
  const bounds = [
    { minimum: minLength?.value, maximum: maxLength?.value },
    { length: exactLength?.value },
  ];
  return bounds.map((bound) => ({ check: 'length_equals', ...bound }));
}

/** A Zod 3 schema in Zod 4's terms, so that one export serves both. */
export const fromZod3: (source: Source) => $ZodType = memoized((source: Source) =>
  translation(translate(source), source),
);
