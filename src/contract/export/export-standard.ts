import type { StandardJSONSchemaV1 } from '@standard-schema/spec';
import { InputError, messageOf } from '../../finding/input-error.ts';
import { isObject } from '../../finding/json.ts';
import { FORMATS } from '../../schema/formats.ts';
import { mapSubschemas } from '../../schema/keywords.ts';
import type { JsonSchema, MessageSchema } from '../../schema/types.ts';
import { acceptsLess, collectLosses, type Side, type Sketch, widened } from './losses.ts';
import { ANY_STRING, exportPattern, withUnitLengths } from './strings.ts';

/** Set by a library's hook on a subschema that is narrower than the library. Its value is the kind. */
const TOO_NARROW = 'x-agent-pact-too-narrow';

type Convert = (libraryOptions?: Record<string, unknown>) => Sketch;

interface ValibotPart {
  kind: string;
  requirement?: unknown;
  fallback?: unknown;
  entries?: Record<string, ValibotPart>;
  item?: ValibotPart;
}

interface ValibotHook {
  valibotAction: ValibotPart;
  valibotSchema: ValibotPart;
  jsonSchema: Sketch & { properties?: Record<string, Sketch>; required?: string[]; items?: Sketch };
}

const VALIBOT_HOOKS = {
  overrideAction({ valibotAction: { kind, requirement }, jsonSchema }: ValibotHook): void {
    if (kind === 'transformation') jsonSchema[TOO_NARROW] = 'transform';
    else if (jsonSchema.pattern && requirement instanceof RegExp && requirement.flags) {
      jsonSchema[TOO_NARROW] = 'regex-flag';
    }
  },
  overrideSchema({ valibotSchema, jsonSchema }: ValibotHook): void {
    const widen = (part?: ValibotPart, sketch?: Sketch): boolean =>
      !!part && !!sketch && 'fallback' in part && !!(sketch[TOO_NARROW] = 'catch');
    widen(valibotSchema, jsonSchema);
    widen(valibotSchema.item, jsonSchema.items);
    for (const [key, entry] of Object.entries(valibotSchema.entries ?? {})) {
      if (!widen(entry, jsonSchema.properties?.[key])) continue;
      jsonSchema.required = jsonSchema.required?.filter((other) => other !== key);
    }
  },
};

function fromValibot(convert: Convert): [Sketch, isWhole: boolean] {
  const sketch = convert({ ...VALIBOT_HOOKS, errorMode: 'ignore' });
  try {
    // In this mode it throws at every check, transform and later stage that it cannot write.
    convert({ typeMode: 'ignore' });
    return [sketch, true];
  } catch {
    return [sketch, false];
  }
}

function fromLibrary(schema: StandardJSONSchemaV1, convert: Convert): [Sketch, isWhole: boolean] {
  const { vendor } = schema['~standard'];
  if (vendor === 'valibot') return fromValibot(convert);
  if (vendor !== 'arktype' || !('json' in schema)) return [convert(), false];
  let isWhole = !/"(predicate|morphs|flags)":/.test(JSON.stringify(schema.json));
  const leaveOut = ({ base }: { base: Sketch }): Sketch => ((isWhole = false), base);
  const sketch = convert({ fallback: { default: leaveOut } });
  return [sketch, isWhole];
}

/** Each library defines formats in its own way, and reads strings as UTF-16. */
function withStringLosses(sketch: Sketch): Sketch {
  const { format, pattern } = sketch;
  const counted = withUnitLengths(sketch);
  if (typeof format === 'string' && FORMATS.has(format)) {
    return widened(counted, 'format', { type: sketch.type, pattern });
  }
  const { loss } = typeof pattern === 'string' ? exportPattern({ source: pattern, flags: '' }) : {};
  return loss ? widened(counted, loss.kind, ANY_STRING) : counted;
}

function withLosses(subschema: JsonSchema): JsonSchema {
  if (!isObject(subschema)) return subschema;
  const { [TOO_NARROW]: kind, $schema, $defs, ...own } = mapSubschemas(subschema, '', withLosses);
  const sketch = typeof kind === 'string' ? widened(own, kind) : withStringLosses(own);
  return { $schema, ...sketch, $defs };
}

/** The export of a library other than Zod. Unless it is known to be whole, its root is marked. */
export function exportStandard(schema: StandardJSONSchemaV1, side: Side): MessageSchema {
  function convert(libraryOptions?: Record<string, unknown>): Sketch {
    try {
      return schema['~standard'].jsonSchema[side]({ target: 'draft-2020-12', libraryOptions });
    } catch (error) {
      throw new InputError(`cannot be exported as JSON Schema: ${messageOf(error)}`, {
        cause: error,
      });
    }
  }
  const [exported, isWhole] = fromLibrary(schema, convert);
  const sketch = withLosses(exported) as Sketch;
  return collectLosses(isWhole ? sketch : acceptsLess(sketch, 'library-export'));
}
