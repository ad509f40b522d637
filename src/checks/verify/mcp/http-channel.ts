import { asObject } from '../../../protocols/fields.ts';
import { type Endpoint, askServer } from '../senders/http.ts';
import { postRpc } from '../senders/json-rpc.ts';
import type { McpChannel } from './channel.ts';

const GOODBYE_MS = 2000;

/** A value as the 2026-07-28 headers carry it: in Base64, unless it is plain and has no padding. */
export function headerValue(text: string): string {
  const isPlain = /^[!-~]([\t -~]*[!-~])?$/.test(text) && !/^=\?base64\?.*\?=$/.test(text);
  return isPlain ? text : `=?base64?${Buffer.from(text).toString('base64')}?=`;
}

/** The arguments that a tool's schema, by `x-mcp-header`, wants repeated as headers. */
export function parameterHeaders(schema: unknown, value: unknown): [string, string][] {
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

/** MCP's streamable HTTP. */
export function httpChannel({ url, headers: given }: Endpoint): McpChannel {
  const headers = { ...given };
  return {
    async exchange(message, signal, ofMessage) {
      const endpoint = { url, headers: { ...headers, ...ofMessage } };
      const { response, http } = await postRpc(endpoint, message, signal);
      const session = http.headers['mcp-session-id'];
      if (typeof session === 'string') headers['mcp-session-id'] = session;
      return response;
    },
    useVersion: (version) => void (headers['mcp-protocol-version'] = version),
    async close() {
      if (headers['mcp-session-id'] === undefined) return;
      const signal = AbortSignal.timeout(GOODBYE_MS);
      // A server is free to refuse this, and drops the session by itself in time.
      await askServer(url, { method: 'DELETE', headers, signal }).then(
        (response) => response.resume(),
        () => undefined,
      );
    },
  };
}
