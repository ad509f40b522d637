import { InputError } from '../../support/input-error.ts';
import { isObject } from '../../support/json.ts';
import type { JsonSchema } from '../../schema/types.ts';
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

export function readToolDefinition(definition: unknown): ToolSpec {
  const tool =
    isObject(definition) && isObject(definition.function) ? definition.function : definition;
  if (!isObject(tool) || typeof tool.name !== 'string' || tool.name === '') {
    throw new InputError('is neither a contract nor a tool definition with a name.');
  }
  const input =
    tool.inputSchema ?? tool.input_schema ?? tool.parametersJsonSchema ?? tool.parameters;
  return {
    name: tool.name,
    description: typeof tool.description === 'string' ? tool.description : undefined,
    input: (input ?? NO_ARGUMENTS) as JsonSchema,
    output: (tool.outputSchema ?? tool.responseJsonSchema) as JsonSchema | undefined,
    strict: tool.strict === true,
  };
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
