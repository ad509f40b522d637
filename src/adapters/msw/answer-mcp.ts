import { isObject } from '../../support/json.ts';
import { asObject } from '../../protocols/fields.ts';
import {
  HANDSHAKE_VERSIONS,
  isStateless,
  McpDecoder,
  STATELESS_VERSION,
} from '../../protocols/mcp.ts';
import { claimCall, readRpc, type RpcExpectation, rpcRefusal, rpcResult } from './json-rpc.ts';
import type { Round } from './round.ts';

const CAPABILITIES = { tools: {} };
const NOT_CACHED = { ttlMs: 0, cacheScope: 'private' };

function toolOf({ route, request, response }: RpcExpectation): object {
  const [input, output] = [request.accepted().schema, response?.accepted().schema];
  return {
    name: route.type,
    inputSchema: { ...asObject(input), type: 'object' },
    ...(isObject(output) && output.type === 'object' && { outputSchema: output }),
  };
}

/** The answers that a client needs before and between its calls. */
function housekeeping(
  rpc: Record<string, unknown>,
  tools: readonly RpcExpectation[],
): object | undefined {
  const serverInfo = { name: tools[0]?.route.to, version: '0.0.0' };
  switch (rpc.method) {
    case 'initialize':
      return {
        protocolVersion:
          HANDSHAKE_VERSIONS.find((each) => each === asObject(rpc.params).protocolVersion) ??
          HANDSHAKE_VERSIONS[0],
        capabilities: CAPABILITIES,
        serverInfo,
      };
    case 'server/discover':
      return {
        supportedVersions: [STATELESS_VERSION],
        capabilities: CAPABILITIES,
        ...NOT_CACHED,
        _meta: { 'io.modelcontextprotocol/serverInfo': serverInfo },
      };
    case 'tools/list':
      return {
        tools: [...new Map(tools.map((each) => [each.route.type, each])).values()].map(toolOf),
        ...NOT_CACHED,
      };
    default:
      return rpc.method === 'ping' ? {} : undefined;
  }
}

/** Stands in for an MCP server on Streamable HTTP that has the expected tools. */
export async function answerMcp(
  round: Round,
  tools: readonly RpcExpectation[],
  request: Request,
): Promise<Response> {
  // It opens no stream of its own and keeps no session, which a server says with 405.
  if (request.method !== 'POST') return new Response(null, { status: 405 });
  const rpc = await readRpc(request);
  if (rpc.method !== undefined && rpc.id === undefined) return new Response(null, { status: 202 });
  const answer = (result: object): Response =>
    Response.json(
      rpcResult(rpc.id, isStateless(rpc.params) ? { ...result, resultType: 'complete' } : result),
    );
  const routine = housekeeping(rpc, tools);
  if (routine) return answer(routine);

  const { call, body } = new McpDecoder().fromClient(rpc) ?? {};
  const candidates = tools.filter(({ route }) => route.type === call?.type);
  if (candidates.length === 0) {
    round.unexpected(
      request,
      call ? `the tool ${call.type}` : `the method ${JSON.stringify(rpc.method)}`,
    );
  }
  const met = await claimCall(round, candidates, body, request);
  if (!met) return rpcRefusal(rpc.id);
  const reply = round.replyOf(met);
  return answer({
    content: reply === undefined ? [] : [{ type: 'text', text: JSON.stringify(reply) }],
    structuredContent: reply,
  });
}
