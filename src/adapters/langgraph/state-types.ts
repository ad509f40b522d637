import { asObject } from '../../protocols/fields.ts';
import type { JsonSchema, SchemaObject } from '../../schema/types.ts';
import { canonicalJson } from '../../support/canonical.ts';
import { isObject } from '../../support/json.ts';
import { reopened } from '../tool-schemas.ts';
import type { Builder } from './builder.ts';

/** LangGraph exports what comes out of a schema, where a field with a default is always there. */
function withoutDefaults(keywords: SchemaObject): SchemaObject {
  const { properties, required } = keywords;
  if (!isObject(properties) || !Array.isArray(required)) return keywords;
  return {
    ...keywords,
    required: required.filter((key) => !('default' in asObject(properties[String(key)]))),
  };
}

/**
 * The types of a state's fields, for a state of Zod or a StateSchema. A field whose reducer takes
 * something else than it holds is left open. Undefined if LangGraph cannot export the state.
 */
export async function typesOf(builder: Builder): Promise<SchemaObject | undefined> {
  const { getStateTypeSchema, getUpdateTypeSchema } =
    await import('@langchain/langgraph/zod/schema');
  let exported: JsonSchema[];
  try {
    exported = [getStateTypeSchema({ builder }), getUpdateTypeSchema({ builder })] as JsonSchema[];
  } catch {
    return undefined;
  }
  const [state = {}, update = {}] = exported.map((each) =>
    asObject(reopened(each, withoutDefaults)),
  );
  const { required: _, properties, ...others } = state;
  const alike = Object.entries(asObject(properties)).filter(
    ([key, field]) =>
      key !== 'messages' &&
      canonicalJson(field) === canonicalJson(asObject(update.properties)[key] ?? null),
  );
  return { ...others, properties: Object.fromEntries(alike) } as SchemaObject;
}
