import { asObject } from './fields.ts';
import { mapSubschemas } from '../schema/keywords.ts';
import type { JsonSchema } from '../schema/types.ts';
import { isObject } from '../support/json.ts';
import { HEADER_NAME } from '../support/http/headers.ts';

// Since 2026-07-28 a request over HTTP repeats parts of its body as headers, for gateways to route by.

/** In Base64, unless it is plain and has no padding. */
function headerValue(text: string): string {
  const isPlain = /^[!-~]([\t -~]*[!-~])?$/.test(text) && !/^=\?base64\?.*\?=$/.test(text);
  return isPlain ? text : `=?base64?${Buffer.from(text).toString('base64')}?=`;
}

/** The arguments that a tool's schema, by `x-mcp-header`, wants repeated. */
function parameterHeaders(schema: unknown, value: unknown): [string, string][] {
  const { properties, 'x-mcp-header': name } = asObject(schema);
  const isScalar =
    typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
  if (isScalar) {
    return typeof name === 'string' ? [[`mcp-param-${name}`, headerValue(String(value))]] : [];
  }
  return Object.entries(asObject(value)).flatMap(([key, field]) =>
    parameterHeaders(asObject(properties)[key], field),
  );
}

export function requestHeaders(
  method: string,
  params: Record<string, unknown>,
  inputSchema?: unknown,
): Record<string, string> {
  const name = params.name ?? params.taskId;
  return {
    'mcp-method': method,
    ...(typeof name === 'string' && { 'mcp-name': headerValue(name) }),
    ...Object.fromEntries(parameterHeaders(inputSchema, params.arguments)),
  };
}

const HEADER_TYPES: unknown[] = ['string', 'integer', 'boolean'];

/** Why a client of 2026-07-28 leaves this tool out over HTTP: for an `x-mcp-header` that it cannot send. */
export function headerFault(inputSchema: JsonSchema): string | undefined {
  const names = new Set<string>();
  let fault: string | undefined;
  function visit(schema: JsonSchema, path: string, isReachable: boolean): JsonSchema {
    if (!isObject(schema)) return schema;
    const name = schema['x-mcp-header'];
    if (name !== undefined) {
      const key = typeof name === 'string' ? name.toLowerCase() : '';
      const isSendable = isReachable && HEADER_TYPES.includes(schema.type);
      if (!isSendable || !HEADER_NAME.test(key) || names.has(key))
        fault ??= `the x-mcp-header at ${path || 'the root'} of the tool's inputSchema must be a header's name, used once, on a string, integer or boolean that only properties lead to.`;
      names.add(key);
    }
    return mapSubschemas(schema, path, (inner, at) =>
      visit(inner, at, isReachable && at.startsWith(`${path}/properties/`)),
    );
  }
  visit(inputSchema, '', true);
  return fault;
}
