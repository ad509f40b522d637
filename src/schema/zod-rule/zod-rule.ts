import { isObject } from '../../support/json.ts';
import { canonicalJson } from '../../support/canonical.ts';
import { isSchema, malformed, mapSubschemas } from '../keywords.ts';
import { holdsPydanticRule, PYDANTIC_KEYWORD } from '../pydantic-rule/definition.ts';
import type { JsonSchema, SchemaNode, ZodRule } from '../types.ts';
import { isDefinition, WIDENED_KEYWORD, ZOD_KEYWORD } from './definition.ts';
import { parserOf } from './parser.ts';
import { DIGITS_KEYWORD } from '../digits.ts';
import { WHOLE_CHARACTERS_KEYWORD } from '../whole-characters.ts';

/** Reads the keyword's value. `resolve` reads a schema as a document of its own. */
export function readZodRule(
  written: unknown,
  pointer: string,
  resolve: (schema: JsonSchema) => SchemaNode,
): ZodRule {
  const { schema, surely } = isObject(written) ? written : { schema: null, surely: null };
  const isSound = schema === undefined ? surely !== undefined : isDefinition(schema);
  if (!isSound || !isSchema(surely ?? false)) {
    const fault = 'is not a rule that this version of agent-pact knows. Upgrade agent-pact.';
    throw malformed(`${pointer}/${ZOD_KEYWORD}`, fault);
  }
  return {
    ...(isSchema(surely) && { surely: resolve(surely) }),
    ...(isDefinition(schema) && {
      parser: { text: canonicalJson(schema), refusalOf: parserOf(schema) },
    }),
  };
}

/** Whether a validator that does not know the keyword would take more than this schema does. */
export const holdsZodRule = (schema: unknown): boolean =>
  !!JSON.stringify(schema)?.includes(`"${ZOD_KEYWORD}":`) || holdsPydanticRule(schema);

/** Whether the first branch of this `anyOf` is what the author meant. */
export const isWidened = (schema: JsonSchema): boolean =>
  isObject(schema) && WIDENED_KEYWORD in schema;

/** For a model or another program, to which our keywords say nothing. */
export function withoutZodRules(schema: JsonSchema): JsonSchema {
  if (!isObject(schema)) return schema;
  const {
    [ZOD_KEYWORD]: _rule,
    [PYDANTIC_KEYWORD]: _scalar,
    [WIDENED_KEYWORD]: _mark,
    [DIGITS_KEYWORD]: _digits,
    [WHOLE_CHARACTERS_KEYWORD]: _whole,
    ...others
  } = schema;
  return mapSubschemas(others, '', withoutZodRules);
}

/** Without the tolerated branches of each place that is marked as widened. */
export function withoutTolerated(root: JsonSchema): JsonSchema {
  function narrow(schema: JsonSchema): JsonSchema {
    if (!isObject(schema)) return schema;
    const copy = mapSubschemas(schema, '', narrow);
    if (isWidened(schema) && Array.isArray(copy.anyOf)) copy.anyOf.splice(1);
    return copy;
  }
  // The same object keeps what has been worked out for it.
  return JSON.stringify(root).includes(WIDENED_KEYWORD) ? narrow(root) : root;
}
