import type { Message } from '../../contract/types.ts';
import { isObject } from '../../finding/json.ts';
import { mapSubschemas } from '../../schema/keywords.ts';
import { memoized } from '../../schema/nodes.ts';
import type { JsonSchema, MessageSchema } from '../../schema/types.ts';
import { vendorForm } from '../../vendor/vendor-form.ts';
import { asList, asObject } from '../../wire/fields.ts';
import { reopened } from '../tool-schemas.ts';

// In strict mode a model writes every field, and null for an optional one that it leaves out.

const isNull = (schema: unknown): boolean => asObject(schema).type === 'null';

function withOptionalFields(schema: JsonSchema): JsonSchema {
  if (!isObject(schema)) return schema;
  const mapped = mapSubschemas(schema, '', withOptionalFields);
  if (!isObject(mapped.properties)) return mapped;
  const required = new Set(asList(mapped.required));
  for (const [key, field] of Object.entries(mapped.properties)) {
    if (!isObject(field)) continue;
    const branches = asList(field.anyOf);
    const isOptional = branches.length > 1 && branches.some(isNull);
    if (isOptional) field.anyOf = branches.filter((branch) => !isNull(branch));
    if (isOptional || 'default' in field || asList(field.type).includes('null'))
      required.delete(key);
  }
  return { ...mapped, required: [...required] };
}

/** The SDK keeps only the strict form of a tool's schema. This is the nearest to what its author wrote. */
export const beforeStrictMode = (schema: JsonSchema): JsonSchema =>
  withOptionalFields(reopened(schema));

const formOf = memoized((schema: MessageSchema) => vendorForm(schema, 'openai', 'arguments'));

/** Takes only the absences from `restored`: the SDK uses none of a vendor form's other encodings. */
function pruned(written: unknown, restored: unknown): unknown {
  if (Array.isArray(written))
    return written.map((item, index) => pruned(item, asList(restored)[index]));
  if (!isObject(written) || !isObject(restored)) return written;
  const kept = Object.entries(written).filter(
    ([key, value]) => value !== null || Object.hasOwn(restored, key),
  );
  return Object.fromEntries(kept.map(([key, value]) => [key, pruned(value, restored[key])]));
}

/** What a model wrote, without the nulls that stand for absent fields. */
export function withoutAbsentFields(written: unknown, expected: Message): unknown {
  const schema = expected.accepted(expected.versionOf(written) ?? expected.current);
  return pruned(written, formOf(schema).restore(written));
}
