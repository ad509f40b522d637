import { isObject, type Json } from '../../support/json.ts';
import { mapValues } from '../../support/lists.ts';
import type { Redactor } from './redact.ts';
import { numeralAt, parseNoting, withNotesOf } from '../../support/numerals.ts';

/** They may quote anything, and no check reads them. */
const ANNOTATION = /^(?:description|title|default|examples?|\$comment|x-(?!agent-pact$).*)$/;
/** Their keys are names, which may look like keywords. */
const BY_NAME = /^(?:(?:patternP|p)roperties|\$defs|definitions|dependen\w+)$/;

/**
 * A tool's JSON Schema as it may be stored. Masking it like a body would turn the `type` of a field
 * named `password` into noise, so only the values that it allows are masked, as a call's would be.
 */
export function storableDefinition(schema: Json, redactor: Redactor, field = ''): Json {
  if (Array.isArray(schema)) return schema.map((each) => storableDefinition(each, redactor, field));
  if (!isObject(schema)) return schema;
  const masked = (value: Json, numeral?: string): Json => {
    const body = numeral
      ? parseNoting(`{${JSON.stringify(field)}:${numeral}}`)
      : { [field]: value };
    return Object.values(redactor(body as Json).body as object)[0] as Json;
  };
  function stored(keyword: string, value: Json): Json {
    if (keyword === 'const') return masked(value, numeralAt(schema, keyword));
    if (keyword === 'enum' && Array.isArray(value)) {
      return withNotesOf(
        value,
        value.map((each, index) => masked(each, numeralAt(value, index))),
      );
    }
    return BY_NAME.test(keyword) && isObject(value)
      ? mapValues(value, (each, name) => storableDefinition(each, redactor, name))
      : storableDefinition(value, redactor, field);
  }
  const copy = Object.fromEntries(
    Object.entries(schema)
      .filter(([keyword]) => !ANNOTATION.test(keyword))
      .map(([keyword, value]) => [keyword, stored(keyword, value)]),
  );
  return withNotesOf(schema, copy);
}
