// A sender that answers everything with one order.
// `shop.js http` speaks Pact's message protocol and A2A, and `shop.js mcp TOOLS` MCP on its standard streams.
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { orderOf, toolsOf } from './inputs.js';

const [protocol, tools] = process.argv.slice(2);
const order = orderOf(2);
const RESULTS = {
  initialize: {
    protocolVersion: '2025-11-25',
    capabilities: { tools: {} },
    serverInfo: { name: 'shop', version: '1' },
  },
  'tools/list': { tools: toolsOf(Number(tools)) },
  'tools/call': { content: [], structuredContent: order },
  SendMessage: { message: { messageId: 'm', role: 'ROLE_AGENT', parts: [{ data: order }] } },
};

const answer = ({ id, method }) =>
  JSON.stringify(method ? { jsonrpc: '2.0', id, result: RESULTS[method] } : order);

if (protocol === 'mcp') {
  for await (const line of createInterface(process.stdin)) {
    const request = JSON.parse(line);
    if ('id' in request) console.log(answer(request));
  }
} else {
  const server = createServer((request, response) => {
    void json(request).then((body) => response.end(answer(body)));
  }).listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));
  process.stdin.resume().on('end', () => process.exit());
}
