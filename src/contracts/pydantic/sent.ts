// The JSON that a model's `model_dump_json` writes.

import type { ScalarRule } from '../../schema/pydantic-rule/definition.ts';
import {
  ABOVE_ZERO,
  hasBounds,
  NOT_BELOW_ZERO,
  PADDED,
  textMatching,
  zoneOf,
} from '../../schema/pydantic-rule/plain-cases.ts';
import { DATE } from '../../schema/pydantic-rule/times.ts';
import { acceptsLess, type Sketch } from '../export/losses.ts';
import { constrained, EMAIL, WRAPPERS } from './accepted.ts';
import {
  choicesOf,
  type CoreSchema,
  extraOf,
  fieldsOf,
  isOpenEnum,
  isPlainJson,
  ownFunctionOf,
  allUnwrapped,
} from './core-schema.ts';
import {
  anyOf,
  boundsOf,
  type ExportContext,
  type Exporters,
  forValidators,
  itemsOf,
  byPydanticRule,
  ruleOf,
  enumOf,
  sizeOf,
  stringOf,
  takes,
  uuidPattern,
} from './sketches.ts';
import { HOUR } from '../../schema/calendar.ts';

/** The arguments of `model_dump_json` that change the shape of a message. */
export type DumpOption = 'by_alias' | 'exclude_none' | 'exclude_unset' | 'exclude_defaults';

const UNKNOWN = acceptsLess({}, 'transform');

function number(core: CoreSchema, { config }: ExportContext): Sketch {
  const type = core.type === 'int' ? 'integer' : 'number';
  const rule = ruleOf(core, config);
  if (!rule) return acceptsLess({ type }, 'unrepresentable');
  const step = core.type === 'float' && 'multiple_of' in rule && byPydanticRule(type, rule);
  return { type, ...boundsOf(rule, core.type === 'int'), ...step };
}

function decimal(core: CoreSchema, { config }: ExportContext): Sketch {
  const rule = ruleOf(core, config);
  if (!rule || (core.allow_inf_nan ?? config.allow_inf_nan)) return { type: 'string' };
  const isPositive = Number(rule.gt) >= 0 || Number(rule.ge) > 0;
  const sign = isPositive ? ABOVE_ZERO : Number(rule.ge) === 0 ? NOT_BELOW_ZERO : '';
  const digits = textMatching(String.raw`${sign}-?\d+(?:\.\d+)?(?:E[+-]\d{1,18})?`);
  const isBare = Object.keys(rule).length === 1;
  return { ...digits, ...(!isBare && byPydanticRule('string', rule)), examples: ['19.90'] };
}

const CLOCK = String.raw`${HOUR}:[0-5]\d:[0-5]\d(?:\.\d{6})?`;
const ZONE = String.raw`(?:Z|[+-]${HOUR}:[0-5]\d)`;
const DURATION = String.raw`-?P(?=.)(?:\d+Y)?(?:\d+D)?(?:T(?=.)(?:\d+H)?(?:\d+M)?(?:\d+(?:\.\d+)?S)?)?`;

function time(core: CoreSchema, { config }: ExportContext): Sketch {
  const { type } = core;
  const form = config.ser_json_temporal ?? (type === 'timedelta' && config.ser_json_timedelta);
  if (form && form !== 'iso8601') return { type: 'number' };
  const { strict: _, ...rule } = ruleOf(core, config) ?? ({ type } as ScalarRule);
  if (type === 'timedelta')
    return { ...textMatching(DURATION), ...byPydanticRule('string', rule), examples: ['PT1H'] };
  const clock = CLOCK + zoneOf(rule, ZONE);
  const sketch = textMatching(
    type === 'date' ? DATE : type === 'time' ? clock : `${DATE}T${clock}`,
  );
  const format =
    type === 'date' ? type : rule.tz_constraint === 'aware' && type.replace('et', 'e-t');
  return {
    ...sketch,
    ...(format && { format }),
    ...(hasBounds(rule) && byPydanticRule('string', rule)),
  };
}

function string(core: CoreSchema, { config }: ExportContext): Sketch {
  // The case is changed after the constraints are checked.
  const changesCase =
    (core.to_lower ?? config.str_to_lower) || (core.to_upper ?? config.str_to_upper);
  const [sketch, rule] = stringOf(core, config);
  const isStripped = core.strip_whitespace ?? config.str_strip_whitespace;
  if (!changesCase) return isStripped ? { ...sketch, not: PADDED } : sketch;
  const kept = { type: 'string', ...sizeOf({ min_length: rule.min_length }, 'Length') };
  return Object.keys(sketch).length > Object.keys(kept).length
    ? acceptsLess(kept, 'normalisation')
    : kept;
}

function listed(values: unknown): Sketch {
  const all = allUnwrapped(values);
  return all.every(isPlainJson) ? enumOf(all) : UNKNOWN;
}

function list(core: CoreSchema, { inner }: ExportContext): Sketch {
  return { ...sizeOf(core, 'Items'), ...itemsOf(core, inner) };
}

function dictionary(core: CoreSchema, { inner }: ExportContext): Sketch {
  const keys = core.keys_schema as CoreSchema | undefined;
  const own = inner(keys);
  const isText =
    own.type === 'string' || (own.enum as unknown[])?.every((key) => typeof key === 'string');
  const names =
    keys?.type === 'int' ? textMatching(String.raw`(?:0|-?[1-9]\d{0,29})`) : isText && own;
  return {
    type: 'object',
    ...(names && JSON.stringify(names) !== '{"type":"string"}' && { propertyNames: names }),
    additionalProperties: inner(core.values_schema as CoreSchema),
    ...sizeOf(core, 'Properties'),
  };
}

/** A default is sent as it is, whatever its field's type says. */
function withDefault(core: CoreSchema, { inner }: ExportContext): Sketch {
  const sketch = inner(core.schema);
  const value = core.default;
  if (!isPlainJson(value)) return sketch;
  // Pydantic writes a default as its type would, so only these keep their form.
  const isKept =
    value === null || /^(str|int|float|bool|list|dict|literal)$/.test(`${core.schema?.type}`);
  return !isKept || (takes(sketch, value) ?? value !== null)
    ? sketch
    : anyOf([sketch, { const: value }]);
}

const CONSTRAINT_KEYS =
  /^([gl][te]|multiple_of|m(in|ax)_length|pattern|max_digits|decimal_places|tz_constraint)$/;

/** A validator is trusted to give a value of its field's type, though not one within its constraints. */
function withoutConstraints(core: CoreSchema): CoreSchema {
  const kept = Object.entries(core).filter(([key]) => !CONSTRAINT_KEYS.test(key));
  const schema = core.type === 'nullable' && withoutConstraints(core.schema as CoreSchema);
  return { ...Object.fromEntries(kept), type: core.type, ...(schema && { schema }) };
}

const OWN_TYPES: Record<string, Sketch> = {
  EmailStr: EMAIL,
  IPv4Address: { type: 'string', format: 'ipv4' },
  ip_v4_address_validator: { type: 'string', format: 'ipv4' },
};

function validator(core: CoreSchema, { inner }: ExportContext): Sketch {
  const own = ownFunctionOf(core) ?? '';
  const same =
    WRAPPERS.test(own) || core.type === 'function-before' ? core.schema : constrained(core);
  if (OWN_TYPES[own]) return OWN_TYPES[own];
  if (same) return inner(same);
  if (core.schema) return acceptsLess(inner(withoutConstraints(core.schema)), 'refinement');
  return /^ip/i.test(own) ? acceptsLess({ type: 'string' }, 'format') : UNKNOWN;
}

/** What a serializer writes, or nothing if the schema's own type says that. */
export function serialized(core: CoreSchema, { inner }: ExportContext): Sketch | undefined {
  const { serialization: how } = core;
  if (how && ownFunctionOf(how)?.startsWith('_serialize_secret'))
    return { enum: ['**********', ''] };
  if (!how || (ownFunctionOf(how) && !how.return_schema)) return undefined;
  if (ownFunctionOf(core) === 'enum_value' && !how.function) return undefined;
  const isText = how.type === 'to-string' || how.type === 'format';
  const sketch = isText ? { type: 'string' } : inner(how.return_schema as CoreSchema | undefined);
  const skipsNull = core.type === 'nullable' && /none/.test(String(how.when_used));
  return acceptsLess(skipsNull ? anyOf([sketch, { type: 'null' }]) : sketch, 'transform');
}

function withoutNull(sketch: Sketch): Sketch {
  const choices = sketch.anyOf as Sketch[] | undefined;
  const isNull = (each: Sketch): boolean => each.type === 'null' || each.const === null;
  const others = choices?.filter((each) => !isNull(each));
  return others?.length ? { ...sketch, anyOf: others } : sketch;
}

function fieldsFor(options: readonly DumpOption[]): Exporters[string] {
  const has = (option: DumpOption): boolean => options.includes(option);
  return (core, { config, inner }) => {
    const byAlias = has('by_alias') || config.serialize_by_alias;
    const computed = ((core.computed_fields ?? []) as CoreSchema[]).map(
      (each): [string, CoreSchema] => [
        each.property_name as string,
        {
          ...each,
          type: 'model-field',
          schema: each.return_schema as CoreSchema,
          serialization_alias: each.alias,
        },
      ],
    );
    const written = [...fieldsOf(core), ...computed]
      .filter(([, field]) => !field.serialization_exclude && !field.init_only)
      .map(([name, field]) => {
        const value = inner(field);
        const hasDefault = field.schema?.type === 'default';
        const isOptional =
          field.required === false ||
          field.serialization_exclude_if ||
          JSON.stringify(field).includes('"missing-sentinel"') ||
          (hasDefault && (has('exclude_unset') || has('exclude_defaults'))) ||
          (has('exclude_none') && takes(value, null));
        const key = ((byAlias && field.serialization_alias) || name) as string;
        return { key, isOptional, value: has('exclude_none') ? withoutNull(value) : value };
      });
    const isOpen = extraOf(core, config) === 'allow' || config.polymorphic_serialization;
    return {
      type: 'object',
      properties: Object.fromEntries(written.map(({ key, value }) => [key, value])),
      required: written.filter(({ isOptional }) => !isOptional).map(({ key }) => key),
      additionalProperties: isOpen ? inner(core.extras_schema as CoreSchema | undefined) : false,
    };
  };
}

export function sentExporters(options: readonly DumpOption[]): Exporters {
  const fields = fieldsFor(options);
  return {
    bool: () => ({ type: 'boolean' }),
    int: number,
    float: number,
    decimal,
    str: string,
    bytes: (core, { config }) => {
      const rule = (config.ser_json_bytes ?? 'utf8') === 'utf8' && ruleOf(core, config);
      return rule && Object.keys(rule).length > 1
        ? byPydanticRule('string', rule)
        : { type: 'string' };
    },
    date: time,
    datetime: time,
    time,
    timedelta: time,
    literal: (core) => listed(core.expected),
    enum: (core) => (isOpenEnum(core) ? UNKNOWN : listed(core.members)),
    uuid: (core) => ({ ...textMatching(uuidPattern(core, '[0-9a-f]')), format: 'uuid' }),
    url: (core, { config }) => ({
      ...byPydanticRule('string', ruleOf(core, config) ?? { type: 'url' }),
      examples: ['https://example.com/path'],
    }),
    'multi-host-url': () => acceptsLess({ type: 'string' }, 'format'),
    json: (core, { inner }) => inner(core.schema),
    list,
    tuple: list,
    deque: list,
    set: list,
    frozenset: list,
    dict: dictionary,
    'ordered-dict': dictionary,
    counter: dictionary,
    model: (core, { inner }) => inner(core.schema),
    dataclass: (core, { inner }) => inner(core.schema),
    'model-fields': fields,
    'typed-dict': fields,
    'dataclass-args': fields,
    'named-tuple': (core, { inner }) =>
      itemsOf({ type: 'tuple', items_schema: fieldsOf(core).map(([, field]) => field) }, inner),
    'tagged-union': (core, { inner }) => {
      const choices = new Map(choicesOf(core).map(([, each]) => [JSON.stringify(each), each]));
      return anyOf([...choices.values()].map((each) => inner(each)));
    },
    default: withDefault,
    chain: (core, { inner }) => acceptsLess(inner((core.steps as CoreSchema[]).at(-1)), 'pipe'),
    ...forValidators(validator),
  };
}
