// The JSON that Pydantic takes for a model, a typed dict, a dataclass and a tagged union.

import { escapePattern } from '../../schema/pattern.ts';
import { groupBy } from '../../support/lists.ts';
import { acceptsLess, holdsLoss, type Sketch, widened } from '../export/losses.ts';
import { equalTo } from './accepted-scalars.ts';
import {
  choicesOf,
  type CoreConfig,
  type CoreSchema,
  extraOf,
  fieldsOf,
  hasDefault,
  isPlainJson,
  type AliasPath,
  pathsOf,
} from './core-schema.ts';
import { anyOf, type ExportContext, takes, tolerating } from './sketches.ts';

/** The schema of whatever has `value` at the end of this path. */
function holding([step, ...rest]: AliasPath, value: Sketch = {}): Sketch {
  if (step === undefined) return value;
  const inner = holding(rest, value);
  if (typeof step === 'number') {
    const before = Array.from({ length: step }, () => ({}));
    return { type: 'array', minItems: step + 1, prefixItems: [...before, inner] };
  }
  const isFree = Object.keys(inner).length === 0;
  return { type: 'object', required: [step], ...(!isFree && { properties: { [step]: inner } }) };
}

const lacking = (paths: AliasPath[]): Sketch =>
  paths.length === 0 ? {} : { not: anyOf(paths.map((path) => holding(path))) };

/** Every place that a field has a name for, whether or not it is looked for there. */
const knownPaths = (name: string, { validation_alias: alias }: CoreSchema): AliasPath[] =>
  alias === undefined ? [[name]] : [...pathsOf(alias), [name]];

/** Where a field is looked for, in order. */
function pathsOfField(name: string, field: CoreSchema, config: CoreConfig): AliasPath[] {
  const alias = field.validation_alias;
  if (alias === undefined || config.validate_by_alias === false) return [[name]];
  const byName = config.validate_by_name ?? config.populate_by_name;
  const paths = [...pathsOf(alias), ...(byName ? [[name]] : [])];
  return [...new Map(paths.map((path) => [JSON.stringify(path), path])).values()];
}

/** Whether a message may leave a field out. Unknown if its default must pass a check that we cannot make. */
function mayBeAbsent(field: CoreSchema, sketch: Sketch, config: CoreConfig): boolean | undefined {
  const core = field.schema as CoreSchema;
  if (!hasDefault(core)) {
    return field.required === false;
  }
  if (!(core.validate_default ?? config.validate_default)) return true;
  return isPlainJson(core.default) && !holdsLoss(sketch) ? takes(sketch, core.default) : undefined;
}

interface ModelField {
  paths: AliasPath[];
  value: Sketch;
  isOptional: boolean | undefined;
}

const isKey = (path: AliasPath): path is [string] => path.length === 1;

/**
 * A field with several names, or with a path. The first place that is filled is the one that is read.
 * With `isExclusive`, no other may be filled.
 */
function lookUp({ paths, value, isOptional = true }: ModelField, isExclusive: boolean): Sketch {
  const found = paths.map((path, index) => ({
    // The first key's value is checked among the properties. Naming it helps the diagnosis choose.
    ...holding(path, index === 0 && isKey(path) ? {} : value),
    ...(index === 0 && isKey(path) && { properties: { [path[0]]: {} } }),
    ...lacking(isExclusive ? paths.toSpliced(index, 1) : paths.slice(0, index)),
  }));
  const [first, ...others] = found as [Sketch, ...Sketch[]];
  if (!isOptional) return tolerating(first, ...others);
  if (!isKey(paths[0] as AliasPath)) return tolerating(anyOf([first, lacking(paths)]), ...others);
  return tolerating(lacking(paths.slice(1)), ...found);
}

export function fields(core: CoreSchema, { config, inner, minorVersion }: ExportContext): Sketch {
  const all = fieldsOf(core)
    .filter(([, field]) => field.init !== false)
    .map(([name, field]): ModelField => {
      const value = inner(field);
      const isOptional = mayBeAbsent(field, value, config);
      return { paths: pathsOfField(name, field, config), value, isOptional };
    });
  if (all.some(({ paths }) => paths.flat().some((step) => Number(step) < 0))) {
    return widened({ type: 'object' }, 'unrepresentable', { type: 'object' });
  }
  const keyed = all.filter(({ paths }) => isKey(paths[0] as AliasPath));
  const keyOf = ({ paths }: ModelField): string => String(paths[0]?.[0]);
  const aliased = all.filter((field) => field.paths.length > 1 || !keyed.includes(field));
  const required = keyed.filter((field) => field.isOptional === false && !aliased.includes(field));
  const properties = [...groupBy(keyed, keyOf)].map(([key, readers]) => [
    key,
    readers.length > 1 ? { allOf: readers.map(({ value }) => value) } : readers[0]?.value,
  ]);
  const extra = extraOf(core, config);
  const extras = extra === 'allow' && core.extras_schema && inner(core.extras_schema as CoreSchema);
  const isLimited = extra === 'forbid' || !!extras;
  // From 2.13 on, no name of a model's field counts as extra. Otherwise each does that is not read.
  const forgivesNames = core.type === 'model-fields' && minorVersion >= 13;
  const named = forgivesNames
    ? fieldsOf(core).flatMap(([name, field]) => knownPaths(name, field))
    : all.flatMap(({ paths }) => paths);
  const declared = new Set(keyed.map(keyOf));
  const otherNames = [...new Set(named.map(([key]) => `${key}`))].filter(
    (key) => !declared.has(key),
  );
  const sharesName = new Set(named.map(([key]) => key)).size < named.length;
  const isExclusive = extra === 'forbid' && !forgivesNames && !sharesName;
  const allOf = aliased.map((field) => lookUp(field, isExclusive && field.paths.every(isKey)));
  const sketch: Sketch = {
    type: 'object',
    properties: Object.fromEntries(properties),
    ...(required.length > 0 && { required: [...new Set(required.map(keyOf))] }),
    ...(isLimited && { additionalProperties: extras || false }),
    ...(allOf.length > 0 && { allOf }),
    ...(otherNames.length > 0 &&
      isLimited && {
        patternProperties: { [`^(?:${otherNames.map(escapePattern).join('|')})$`]: {} },
      }),
  };
  const isUnclear = !named.every(isKey) || (aliased.length > 0 && !forgivesNames && !isExclusive);
  const keys = core.extras_keys_schema && inner(core.extras_keys_schema as CoreSchema);
  const limitsKeys = !!keys && Object.keys(keys).length > 1;
  if (limitsKeys || (isLimited && isUnclear)) {
    return acceptsLess(sketch, 'record-key');
  }
  return all.some(({ isOptional }) => isOptional === undefined)
    ? acceptsLess(sketch, 'presence')
    : sketch;
}

/** It is a list of its fields, or an object of them. */
export function namedTuple(core: CoreSchema, context: ExportContext): Sketch {
  const all = fieldsOf(core).map(([, field]) => field);
  const list = {
    type: 'array',
    ...(all.length > 0 && { prefixItems: all.map((field) => context.inner(field)) }),
    minItems: all.findLastIndex(({ schema }) => schema?.type !== 'default') + 1,
    maxItems: all.length,
  };
  return tolerating(list, fields({ ...core, extra_behavior: 'forbid' }, context));
}

/** The tag must be there, even where each member has a default for it. */
export function taggedUnion(core: CoreSchema, { inner }: ExportContext): Sketch {
  const members = [
    ...groupBy(choicesOf(core), ([, choice]) => JSON.stringify(choice)).values(),
  ].map((same) => ({ tags: same.map(([tag]) => tag), sketch: inner(same[0]?.[1]) }));
  if (!Array.isArray(core.discriminator) && typeof core.discriminator !== 'string') {
    return acceptsLess(anyOf(members.map(({ sketch }) => sketch)), 'refinement');
  }
  const paths = pathsOf(core.discriminator);
  const byPath = paths.map((path, index) => ({
    ...holding(path),
    ...lacking(paths.slice(0, index)),
    anyOf: members.map(({ tags, sketch }) => ({
      ...holding(path, equalTo(tags)),
      allOf: [sketch],
    })),
  }));
  // The field's name is tried before its alias, which is what its author meant.
  return tolerating(byPath.pop() as Sketch, ...byPath);
}
