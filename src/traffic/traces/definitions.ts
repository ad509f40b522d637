import { asList, asName, asObject } from '../../protocols/fields.ts';
import { Cache } from '../../support/cache.ts';
import { isObject } from '../../support/json.ts';
import { mapValues, obtain } from '../../support/lists.ts';
import { decode } from './payloads.ts';

const INNER_KEYS = [
  'request',
  'config',
  'tools',
  'functions',
  'function_tools',
  'function_declarations',
  'functionDeclarations',
  'tool',
  'json_schema',
  'function',
  'toolSpec',
  'messages',
];
const CACHED_CHARACTERS = 2 ** 20;

interface Parsed {
  value: unknown;
  /** The schemas that have been found in it, by the tool's name. */
  schemas: Map<string, unknown>;
}

// Every turn repeats the definitions. They are parsed once, and each stays the same object.
const parsed = new Cache<string, Parsed>(CACHED_CHARACTERS, (_, text) => text.length);

function parse(text: string): Parsed {
  return obtain(parsed, text, () => {
    const { body, isUnknown } = decode(text);
    return { value: isUnknown || typeof body === 'string' ? undefined : body, schemas: new Map() };
  });
}

/** Gemini writes types in capitals, and `nullable` for null. */
function fromGemini(schema: unknown): unknown {
  const { type, nullable, properties, items, any_of, anyOf = any_of, ...rest } = asObject(schema);
  const name = asName(type)?.toLowerCase();
  const converted = {
    ...rest,
    ...(name && name !== 'type_unspecified' && !anyOf && { type: name }),
    ...(isObject(properties) && { properties: mapValues(properties, fromGemini) }),
    ...(isObject(items) && { items: fromGemini(items) }),
    ...(Array.isArray(anyOf) && { anyOf: anyOf.map(fromGemini) }),
  };
  return nullable === true ? { anyOf: [converted, { type: 'null' }] } : converted;
}

/** The value as the JSON Schema of a tool's arguments, unless it is something else. */
export function asDefinition(value: unknown): unknown {
  const schema = asObject(typeof value === 'string' ? parse(value).value : value);
  if (schema.type === 'OBJECT') return fromGemini(schema);
  return isObject(schema.properties) || schema.type === 'object' ? schema : undefined;
}

/** The JSON Schema of the tool `name`, among the definitions that a model was given. */
export function findDefinition(node: unknown, name: string): unknown {
  if (typeof node === 'string') {
    const { value, schemas } = parse(node);
    const found = schemas.get(name) ?? findDefinition(value, name);
    if (found) schemas.set(name, found);
    return found;
  }
  const tool = asObject(node);
  if (tool.name === name) {
    const schema =
      tool.parameters_json_schema ??
      tool.parametersJsonSchema ??
      tool.parameters ??
      tool.input_schema ??
      tool.inputSchema;
    if (schema) return asDefinition(asObject(schema).json ?? schema);
  }
  const inner = isObject(node)
    ? [...INNER_KEYS.map((key) => node[key]), Object.hasOwn(node, name) && node[name]]
    : asList(node);
  // Langfuse lists LangChain's definitions among the messages.
  if (tool.role === 'tool' && isObject(tool.content)) inner.push(tool.content);
  for (const each of inner) {
    const found = each && findDefinition(each, name);
    if (found) return found;
  }
  return undefined;
}
