import { InputError, within } from '../../support/input-error.ts';
import { isObject } from '../../support/json.ts';
import type { JsonSchema } from '../../schema/types.ts';
import { fromGeminiSchema, isGeminiSchema } from './gemini-schema.ts';
import type { Vendor } from './vendors.ts';

/** `openai` is the form of the Responses API. Chat Completions nests the same fields under `function`. */
export type ToolFormat = 'mcp' | Vendor;

/** What every format says of a tool. */
export interface ToolSpec {
  name: string;
  description?: string | undefined;
  input: JsonSchema;
  output?: JsonSchema | undefined;
  /** Whether the vendor is to hold its model to the schema. */
  strict?: boolean | undefined;
}

/** A tool in MCP's, OpenAI's, Anthropic's or Gemini's format. */
export type ToolDefinition =
  | { readonly name: string }
  | { readonly function: { readonly name: string } };

const NO_ARGUMENTS = { type: 'object', properties: {}, additionalProperties: false };

const INPUT_KEYS = [
  'inputSchema',
  'input_schema',
  'parametersJsonSchema',
  'parameters_json_schema',
  'parameters',
];
const OUTPUT_KEYS = ['outputSchema', 'responseJsonSchema', 'response_json_schema'];

/** A tool, and where its schemas stand in the document that holds it. */
export interface ListedTool {
  spec: ToolSpec;
  pointers: Record<'input' | 'output', string | undefined>;
}

function toolAt(definition: unknown, pointer: string): ListedTool {
  if (isObject(definition) && isObject(definition.function))
    return toolAt(definition.function, `${pointer}/function`);
  if (!isObject(definition) || typeof definition.name !== 'string' || definition.name === '') {
    throw new InputError('is neither a contract nor a tool definition with a name.');
  }
  const isGiven = (key: string): boolean => (definition[key] ?? undefined) !== undefined;
  const input = INPUT_KEYS.find(isGiven);
  const output =
    OUTPUT_KEYS.find(isGiven) ?? (isGeminiSchema(definition.response) ? 'response' : undefined);
  const schemaAt = (key: string): JsonSchema => {
    const schema = definition[key] as JsonSchema;
    return isGeminiSchema(schema) ? fromGeminiSchema(schema) : schema;
  };
  const spec = {
    name: definition.name,
    description: typeof definition.description === 'string' ? definition.description : undefined,
    input: input ? schemaAt(input) : NO_ARGUMENTS,
    output: output === undefined ? undefined : schemaAt(output),
    strict: definition.strict === true,
  };
  return {
    spec,
    pointers: { input: input && `${pointer}/${input}`, output: output && `${pointer}/${output}` },
  };
}

export const readToolDefinition = (definition: unknown): ToolSpec => toolAt(definition, '').spec;

const LIST_KEYS = ['result', 'tools', 'functionDeclarations', 'function_declarations', 'functions'];

/** The tools of one definition, or of a list in MCP's or a vendor's format. Undefined for another document. */
export function toolsIn(document: unknown, pointer = ''): ListedTool[] | undefined {
  if (Array.isArray(document)) {
    return document.flatMap((entry, index) => {
      const at = `${pointer}/${index}`;
      // A vendor's built-in tool has no schema, and often no name.
      return (
        toolsIn(entry, at) ??
        (isObject(entry) && !('properties' in entry) ? [] : within(at, () => toolAt(entry, at)))
      );
    });
  }
  if (!isObject(document) || '$schema' in document || 'properties' in document) return undefined;
  const isTool =
    isObject(document.function) ||
    (typeof document.name === 'string' && INPUT_KEYS.some((key) => key in document));
  if (isTool) return [toolAt(document, pointer)];
  const key = LIST_KEYS.find((each) => each in document);
  return key === undefined ? undefined : toolsIn(document[key], `${pointer}/${key}`);
}

/** A name that every vendor takes. */
export function vendorToolName(name: string): string {
  return name.replace(/[^\w-]/g, '_').slice(0, 64);
}

export function writeToolDefinition(
  spec: ToolSpec,
  format: ToolFormat,
): ToolDefinition & Record<string, unknown> {
  const { description, input, output, strict = false } = spec;
  const name = format === 'mcp' ? spec.name : vendorToolName(spec.name);
  const schemas = {
    mcp: { inputSchema: input, ...(output !== undefined && { outputSchema: output }) },
    openai: { type: 'function', parameters: input, strict },
    anthropic: { input_schema: input, strict },
    gemini: { parametersJsonSchema: input },
  };
  return { name, ...(description !== undefined && { description }), ...schemas[format] };
}
