import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { InputError, messageOf } from '../../support/input-error.ts';
import { isObject } from '../../support/json.ts';
import { FORMATS } from '../../schema/formats.ts';
import { mapSubschemas } from '../../schema/keywords.ts';
import type { JsonSchema, MessageSchema } from '../../schema/types.ts';
import { acceptsLess, collectLosses, type SchemaSide, type Sketch, widened } from './losses.ts';
import { ANY_STRING, exportPattern, withExactUnitLengths, withUnitLengths } from './strings.ts';

/** Set by a library's hook on a subschema that is narrower than the library. Its value is the kind. */
const TOO_NARROW = 'x-agent-pact-too-narrow';

type Convert = (libraryOptions?: Record<string, unknown>) => Sketch;

interface ValibotPart extends StandardSchemaV1 {
  kind: string;
  type: string;
  requirement?: unknown;
  default?: unknown;
  entries?: Record<string, ValibotPart>;
  item?: ValibotPart;
}

interface ValibotHook {
  valibotAction: ValibotPart;
  valibotSchema: ValibotPart;
  jsonSchema: Sketch & { properties?: Record<string, Sketch>; required?: string[]; items?: Sketch };
}

/** Checks that Valibot writes as a keyword which asks less, or as one that asks nothing. */
const LOOSELY_WRITTEN = /^(base64|multiple_of|(min_|max_)?entries|mime_type)$/;

/** Marks what stands for a schema with a fallback, and says whether it has one. */
function markFallback(part: ValibotPart | undefined, sketch: Sketch | undefined): boolean {
  if (!part || !sketch || !('fallback' in part)) return false;
  sketch[TOO_NARROW] = 'catch';
  return true;
}

/** Valibot checks a default as if it had been sent. */
const refusesOwnDefault = (entry: ValibotPart): boolean =>
  entry.default !== undefined && 'issues' in entry['~standard'].validate(undefined);

const VALIBOT_HOOKS = {
  overrideAction({ valibotAction: { kind, type, requirement }, jsonSchema }: ValibotHook): void {
    if (kind === 'transformation') jsonSchema[TOO_NARROW] = 'transform';
    else if (LOOSELY_WRITTEN.test(type)) {
      Object.assign(jsonSchema, acceptsLess(jsonSchema, 'refinement'));
    } else if (jsonSchema.pattern && requirement instanceof RegExp && requirement.flags) {
      jsonSchema[TOO_NARROW] = 'regex-flag';
    }
  },
  overrideSchema({ valibotSchema, jsonSchema }: ValibotHook): void {
    markFallback(valibotSchema, jsonSchema);
    markFallback(valibotSchema.item, jsonSchema.items);
    for (const [key, entry] of Object.entries(valibotSchema.entries ?? {})) {
      if (markFallback(entry, jsonSchema.properties?.[key])) {
        jsonSchema.required = jsonSchema.required?.filter((other) => other !== key);
      } else if (refusesOwnDefault(entry)) {
        Object.assign(jsonSchema, acceptsLess(jsonSchema, 'presence'));
      }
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
  function leaveOut({ base }: { base: Sketch }): Sketch {
    isWhole = false;
    return base;
  }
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
  return loss ? widened(counted, loss.kind, ANY_STRING) : withExactUnitLengths(sketch);
}

function withLosses(subschema: JsonSchema): JsonSchema {
  if (!isObject(subschema)) return subschema;
  const { [TOO_NARROW]: kind, $schema, $defs, ...own } = mapSubschemas(subschema, '', withLosses);
  const sketch = typeof kind === 'string' ? widened(own, kind) : withStringLosses(own);
  return { $schema, ...sketch, $defs };
}

/** The export of a library other than Zod. Unless it is known to be whole, its root is marked. */
export function exportStandard(schema: StandardJSONSchemaV1, side: SchemaSide): MessageSchema {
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
