import { asObject } from './fields.ts';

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
