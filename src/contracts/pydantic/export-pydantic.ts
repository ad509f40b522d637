import type { MessageSchema } from '../../schema/types.ts';
import { picked } from '../../schema/zod-rule/definition.ts';
import { acceptsLess, collectLosses, type Sketch, widened } from '../export/losses.ts';
import { ACCEPTED } from './accepted.ts';
import {
  choicesOf,
  type CoreConfig,
  type CoreSchema,
  hasUnknownSetting,
  isPlainJson,
  isStrict,
} from './core-schema.ts';
import { type DumpOption, sentExporters, serialized } from './sent.ts';
import { anyOf, type ExportContext, type Exporters, NOTHING } from './sketches.ts';
import { WHOLE_CHARACTERS_KEYWORD } from '../../schema/whole-characters.ts';

const ofInnerSchema: Exporters[string] = (core, { inner }) => inner(core.schema);

/** The types that are the same for a sender and a receiver. */
const SHARED: Exporters = {
  any: () => ({}),
  none: () => ({ type: 'null' }),
  'missing-sentinel': (core, { inner }) => (core.schema ? inner(core.schema) : NOTHING),
  nullable: (core, { inner }) => anyOf([inner(core.schema), { type: 'null' }]),
  union: (core, { inner }) => anyOf(choicesOf(core).map(([, choice]) => inner(choice))),
  'json-or-python': (core, { inner }) => inner(core.json_schema as CoreSchema),
  'lax-or-strict': (core, { config, inner }) =>
    inner((isStrict(core, config) ? core.strict_schema : core.lax_schema) as CoreSchema),
  'custom-error': ofInnerSchema,
  'model-field': ofInnerSchema,
  'typed-dict-field': ofInnerSchema,
  'dataclass-field': ofInnerSchema,
  'named-tuple-field': ofInnerSchema,
};

/** What `Field` was told for the reader's sake. */
function annotationsOf({ metadata }: CoreSchema): Sketch {
  const given = picked(metadata?.pydantic_js_updates ?? {}, ['description', 'examples']);
  return isPlainJson(given) && Array.isArray(given.examples ?? []) ? given : {};
}

/** `override` may say what a schema gives, in place of its type. */
function exportCore(
  root: CoreSchema,
  own: Exporters,
  override?: (core: CoreSchema, context: ExportContext) => Sketch | undefined,
): MessageSchema {
  const exporters = new Map(Object.entries({ ...SHARED, ...own }));
  const definitions = new Map(
    ((root.definitions ?? []) as CoreSchema[]).map((each) => [each.ref, each]),
  );
  const start = root.type === 'definitions' ? (root.schema as CoreSchema) : root;
  const minorVersion = Number(root.release?.split('.')[1]);
  const names = new Map<string, string>();
  const $defs: Record<string, Sketch> = {};

  /** A reference holds an address in memory, which must not reach a pact. */
  function define(core: CoreSchema, config: CoreConfig): Sketch {
    // A type alias takes on the settings of each model that uses it.
    const key = JSON.stringify([core.ref, core.config ?? { ...config, title: undefined }]);
    let name = names.get(key);
    if (name === undefined) {
      const stem = /\w+(?=:|$)/.exec(core.ref ?? '')?.[0] ?? 'Model';
      name = stem;
      for (let number = 2; Object.hasOwn($defs, name); number++) name = `${stem}${number}`;
      names.set(key, name);
      $defs[name] = {};
      $defs[name] = inPlace(core, config);
    }
    return { $ref: `#/$defs/${name}` };
  }

  function inPlace(core: CoreSchema, outer: CoreConfig): Sketch {
    const config = core.config ?? outer;
    const context: ExportContext = {
      config,
      minorVersion,
      inner: (each, given = config) => sketchOf(each, given),
    };
    let sketch = override?.(core, context) ?? exporters.get(core.type)?.(core, context);
    if (sketch && hasUnknownSetting(core)) sketch = acceptsLess(sketch, 'unrepresentable');
    return { ...(sketch ?? widened({}, 'unrepresentable')), ...annotationsOf(core) };
  }

  function sketchOf(core: CoreSchema | undefined, config: CoreConfig): Sketch {
    if (!core) return {};
    const target = core.type === 'definition-ref' && definitions.get(core.schema_ref as string);
    if (target && !(override && core.serialization)) return sketchOf(target, config);
    // A model that is a key reads its text by its own settings, and must be hashable.
    if (config.isKey && core.config) return widened({ type: 'string' }, 'record-key');
    // An enum is small, and keys and tags need to see its values.
    const isNamed = core.ref !== undefined && core !== start && core.type !== 'enum';
    return isNamed ? define(core, config) : inPlace(core, config);
  }

  const sketch = sketchOf(start, {});
  return collectLosses(names.size > 0 ? { ...sketch, $defs } : sketch);
}

/** What a model takes as JSON. Whatever cannot be carried exactly is a loss. */
export function acceptedBy(core: CoreSchema): MessageSchema {
  const { schema, ...notes } = exportCore(core, ACCEPTED);
  return { schema: { ...(schema as Sketch), [WHOLE_CHARACTERS_KEYWORD]: true }, ...notes };
}

/** What a model writes as JSON. */
export const sentBy = (core: CoreSchema, options: readonly DumpOption[] = []): MessageSchema =>
  exportCore(core, sentExporters(options), serialized);
