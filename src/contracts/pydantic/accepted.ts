// The JSON that a model's `model_validate_json` takes.

import { acceptsLess, type Sketch, widened } from '../export/losses.ts';
import { fields, namedTuple, taggedUnion } from './accepted-objects.ts';
import { ACCEPTED_SCALARS } from './accepted-scalars.ts';
import {
  choicesOf,
  type CoreSchema,
  functionOf,
  hasDefault,
  ownFunctionOf,
} from './core-schema.ts';
import {
  byPydanticRule,
  type ExportContext,
  type Exporters,
  forValidators,
  itemsOf,
  sizeOf,
  tolerating,
} from './sketches.ts';
import { WIDENED_KEYWORD } from '../../schema/zod-rule/definition.ts';

/** Pydantic's own functions that only wrap a value in a class. */
export const WRAPPERS =
  /^(wrap_val|SecretStr|SecretBytes|path_validator|enum_value|defaultdict_validator)$/;

const LABEL = '(?![^.]{2}--)[A-Za-z0-9](?:[A-Za-z0-9-]{0,30}[A-Za-z0-9])?';
const RESERVED_DOMAINS = 'arpa|invalid|local|localhost|onion|test';
/** Which other addresses pass is for the email-validator package to say. */
export const EMAIL = tolerating(
  {
    type: 'string',
    maxLength: 64,
    pattern: String.raw`^[\w+-]+(?:\.[\w+-]+)*@(?:${LABEL}\.)+(?!(?:${RESERVED_DOMAINS})$)[a-z]{2,}$`,
    examples: ['name@example.com'],
  },
  acceptsLess({ type: 'string', pattern: String.raw`[^@]@[^@]+[.。．｡][^@]` }, 'format'),
);

const IPV4 = { type: 'string', format: 'ipv4' };
const OWN_VALIDATORS: Record<string, Sketch> = {
  EmailStr: EMAIL,
  IPv4Address: IPV4,
  ip_v4_address_validator: tolerating(
    IPV4,
    {
      ...byPydanticRule('integer', { type: 'int', strict: true }),
      minimum: 0,
      maximum: 2 ** 32 - 1,
    },
    { type: 'boolean' },
  ),
  ip_v6_address_validator: widened({ type: 'string', format: 'ipv6' }, 'format'),
  IPvAnyAddress: tolerating(IPV4, acceptsLess({}, 'format')),
};

/** Where a constraint does not fit a schema's own settings, Pydantic checks it in a function of these names. */
const CONSTRAINTS = /^((greater|less)_than(_or_equal)?|(min|max)_length)_validator$/;

/** The schema with such a constraint among its own settings, if that means the same. */
export function constrained(core: CoreSchema): CoreSchema | undefined {
  const { keywords = {} } = functionOf(core);
  function apply(target: CoreSchema | undefined): CoreSchema | undefined {
    if (!target || Object.keys(keywords).some((key) => key in target)) return undefined;
    if (target.type === 'function-after') return apply(constrained(target));
    if (target.type === 'json-or-python') return apply(target.json_schema as CoreSchema);
    if (target.type === 'union') {
      const choices = choicesOf(target).map(([, choice]) => apply(choice));
      return choices.every(Boolean) ? { ...target, choices } : undefined;
    }
    const fitting = /length/.test(Object.keys(keywords).join()) ? /^list$/ : /^(int|float)$/;
    return fitting.test(target.type) ? { ...target, ...keywords } : undefined;
  }
  return CONSTRAINTS.test(ownFunctionOf(core) ?? '') ? apply(core.schema) : undefined;
}

function validator(core: CoreSchema, { inner }: ExportContext): Sketch {
  const own = ownFunctionOf(core) ?? '';
  const same = WRAPPERS.test(own) ? core.schema : constrained(core);
  if (same) return inner(same);
  const [known, given] = [OWN_VALIDATORS[own], inner(core.schema)];
  if (known) return Object.keys(given).length > 1 ? { allOf: [known, given] } : known;
  if (core.type === 'function-after') return acceptsLess(given, 'refinement');
  return widened(given, 'preprocess');
}

const HASHABLE =
  /^(none|bool|int|float|decimal|str|bytes|date|datetime|time|timedelta|literal|enum|uuid|frozenset)$/;

function isHashable(core: CoreSchema): boolean {
  if (core.type === 'union') return choicesOf(core).every(([, choice]) => isHashable(choice));
  if (core.type === 'tuple') return (core.items_schema as CoreSchema[]).every(isHashable);
  return core.type === 'nullable'
    ? isHashable(core.schema as CoreSchema)
    : HASHABLE.test(core.type);
}

/** Sizes count what is left once equal or faulty members are dropped, which may be fewer. */
function shrinking(sketch: Sketch, core: CoreSchema, what: 'Items' | 'Properties'): Sketch {
  const least = { ...sketch, ...sizeOf({ min_length: core.min_length }, what) };
  const sized = { ...sketch, ...sizeOf(core, what) };
  const meant = Number(core.min_length) > 1 ? acceptsLess(sized, 'normalisation') : sized;
  return tolerating(meant, core.max_length !== undefined && acceptsLess(least, 'normalisation'));
}

/** A size says little where faulty members are left out before they are counted. */
const counting =
  (exporter: Exporters[string], type: 'array' | 'object'): Exporters[string] =>
  (core, context) => {
    const members = [core.items_schema, core.keys_schema, core.values_schema].flat() as (
      | CoreSchema
      | undefined
    )[];
    const dropsMembers = members.some((member) => member?.on_error === 'omit');
    const isSized = 'min_length' in core || 'max_length' in core;
    const sketch = exporter(core, context);
    return dropsMembers && isSized ? widened(sketch, 'catch', { type }) : sketch;
  };

function list(core: CoreSchema, { inner }: ExportContext): Sketch {
  const sketch = { ...sizeOf(core, 'Items'), ...itemsOf(core, inner) };
  if (!Array.isArray(core.items_schema) || 'variadic_item_index' in core) return sketch;
  // The last items of a tuple may have defaults.
  const minItems =
    (core.items_schema as CoreSchema[]).findLastIndex((item) => !hasDefault(item)) + 1;
  return { ...sketch, minItems };
}

function set(core: CoreSchema, { inner }: ExportContext): Sketch {
  const items = (core.items_schema ?? { type: 'any' }) as CoreSchema;
  const scalars = { type: 'array', items: { type: ['string', 'number', 'boolean', 'null'] } };
  const sketch = shrinking(items.type === 'any' ? scalars : itemsOf(core, inner), core, 'Items');
  return items.type === 'any' || isHashable(items)
    ? sketch
    : acceptsLess(sketch, 'unrepresentable');
}

function dictionary(core: CoreSchema, { config, inner }: ExportContext): Sketch {
  const keys = (core.keys_schema ?? { type: 'any' }) as CoreSchema;
  // For a key, text is no mere tolerance.
  const { [WIDENED_KEYWORD]: _, ...names } = inner(keys, { ...config, isKey: true });
  const isFree = Object.keys(names).length === 0 || JSON.stringify(names) === '{"type":"string"}';
  const sketch = {
    type: 'object',
    ...(!isFree && { propertyNames: names }),
    additionalProperties: inner(core.values_schema as CoreSchema),
  };
  const changesKeys = /strip_whitespace|to_lower|to_upper/.test(JSON.stringify([keys, config]));
  const staysApart = /^(any|str|literal)$/.test(keys.type) && !changesKeys;
  return staysApart
    ? { ...sketch, ...sizeOf(core, 'Properties') }
    : shrinking(sketch, core, 'Properties');
}

/** A model or a dataclass. Pydantic has a hook of its own for private attributes. */
function instance(core: CoreSchema, { inner }: ExportContext): Sketch {
  const sketch = inner(core.schema);
  if (core.custom_init) return widened(sketch, 'preprocess');
  const hasHook = core.post_init && !core.cls?.hook?.$name?.endsWith('.init_private_attributes');
  return hasHook ? acceptsLess(sketch, 'refinement') : sketch;
}

function withDefault(core: CoreSchema, { inner }: ExportContext): Sketch {
  const sketch = inner(core.schema);
  const noted = core.default === null || typeof core.default !== 'object';
  const own = noted && 'default' in core ? { ...sketch, default: core.default } : sketch;
  return (core.on_error ?? 'raise') === 'raise' ? own : tolerating(own, {});
}

export const ACCEPTED: Exporters = {
  ...ACCEPTED_SCALARS,
  list: counting(list, 'array'),
  tuple: counting(list, 'array'),
  deque: counting(list, 'array'),
  set: counting(set, 'array'),
  frozenset: counting(set, 'array'),
  dict: counting(dictionary, 'object'),
  'ordered-dict': counting(dictionary, 'object'),
  counter: counting(dictionary, 'object'),
  model: instance,
  dataclass: instance,
  'model-fields': fields,
  'typed-dict': fields,
  'dataclass-args': fields,
  'named-tuple': namedTuple,
  'tagged-union': taggedUnion,
  default: withDefault,
  chain: (core, { inner }) => acceptsLess(inner((core.steps as CoreSchema[])[0]), 'pipe'),
  ...forValidators(validator),
};
