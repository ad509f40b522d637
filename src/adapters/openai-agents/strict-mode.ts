import type { Message } from '../../contract/types.ts';
import { isObject } from '../../finding/json.ts';
import { mapValues } from '../../finding/lists.ts';
import { mapSubschemas } from '../../schema/keywords.ts';
import { memoized } from '../../schema/nodes.ts';
import type { JsonSchema, MessageSchema } from '../../schema/types.ts';
import { vendorForm } from '../../vendor/vendor-form.ts';
import { asList, asObject } from '../../wire/fields.ts';
import { reopened } from '../tool-schemas.ts';
import { mayHaveBeenOptional } from './sdk-traits.ts';

// In strict mode a model writes every field, and null for an optional one that it leaves out.

/** The strict form requires these, though their author may not have. */
function mayBeAbsent(field: unknown): boolean {
  const keywords = asObject(field);
  const types = [keywords, ...asList(keywords.anyOf)].flatMap((each) => asObject(each).type);
  return types.includes('null') || 'default' in keywords;
}

function withOptionalFields(schema: JsonSchema): JsonSchema {
  if (!isObject(schema)) return schema;
  const mapped = mapSubschemas(schema, '', withOptionalFields);
  const { properties } = mapped;
  if (!isObject(properties)) return mapped;
  return {
    ...mapped,
    properties: mapValues(properties, (field) =>
      mayHaveBeenOptional(field) ? { anyOf: asList(asObject(field).anyOf).slice(0, 1) } : field,
    ),
    required: asList(mapped.required).filter((key) => !mayBeAbsent(properties[String(key)])),
  };
}

/** The SDK keeps only the strict form of a tool's schema. This is the nearest to what its author wrote. */
export const beforeStrictMode = (schema: JsonSchema): JsonSchema =>
  withOptionalFields(reopened(schema));

const formOf = memoized((schema: MessageSchema) => vendorForm(schema, 'openai', 'arguments'));

/** Takes only the absences from `restored`: the SDK uses none of a vendor form's other encodings. */
function prune(written: unknown, restored: unknown): void {
  if (Array.isArray(written))
    written.forEach((item, index) => prune(item, asList(restored)[index]));
  if (!isObject(written) || !isObject(restored)) return;
  for (const key in written) {
    if (written[key] !== null) prune(written[key], restored[key]);
    else if (!Object.hasOwn(restored, key)) delete written[key];
  }
}

/** Deletes, from what a model wrote, the nulls that stand for absent fields. */
export function dropAbsentFields(written: unknown, expected: Message): void {
  const schema = expected.accepted(expected.versionOf(written) ?? expected.current);
  prune(written, formOf(schema).restore(written));
}
