import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from '@a2a-js/sdk/server';
import { jsonRpcHandler, UserBuilder } from '@a2a-js/sdk/server/express';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import express from 'express';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { contract } from '../../dist/index.js';
import { mockCalls } from '../../dist/msw.js';
import { receiver } from '../../dist/testing.js';
import { agentPact } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { serve } from '../support/http-server.ts';

const Request = z.object({ quantity: z.int().min(1) });
const quote = contract('quote', {
  request: Request,
  response: z.object({ totalCents: z.number() }),
});
const MOCKED = 'https://pricing.example/v1/quote';

function a2aAgent(version: string, answer) {
  const supportedInterfaces = [
    { url: MOCKED, protocolBinding: 'JSONRPC', protocolVersion: version, tenant: '' },
  ];
  const card = { name: 'pricing', version: '1', capabilities: {}, skills: [], supportedInterfaces };
  const executor = {
    async execute({ userMessage, contextId }, bus) {
      const parts = [
        { content: { $case: 'data', value: answer(userMessage.parts[0].content.value) } },
      ];
      bus.publish(AgentEvent.message({ messageId: 'm', contextId, role: 2, parts } as never));
      bus.finished();
    },
    async cancelTask() {},
  };
  const requestHandler = new DefaultRequestHandler(
    card as never,
    new InMemoryTaskStore(),
    executor,
  );
  const legacyCompat = { enabled: version === '0.3' };
  return jsonRpcHandler({
    requestHandler,
    userBuilder: UserBuilder.noAuthentication,
    legacyCompat,
  });
}

const a2aCall = (data) => ({
  jsonrpc: '2.0',
  id: 1,
  method: 'SendMessage',
  params: { message: { messageId: 'q', role: 'ROLE_USER', parts: [{ data }] } },
});

const CALLEES = {
  'plain HTTP': {
    mock: 'http',
    wire: (body) => body,
    start: (answer) => async (request, response) => response.json(answer(await json(request))),
  },
  'A2A 1.0': { mock: 'a2a', wire: a2aCall, start: (answer) => a2aAgent('1.0', answer) },
  'A2A 0.3': { mock: 'a2a', wire: a2aCall, start: (answer) => a2aAgent('0.3', answer) },
  'MCP over HTTP': {
    mock: 'mcp',
    wire: (input) => ({
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params: { name: 'quote', arguments: input },
    }),
    start: (answer) => async (request, response) => {
      const server = new McpServer({ name: 'pricing', version: '1' });
      server.registerTool('quote', { inputSchema: Request }, (input) => ({
        content: [],
        structuredContent: answer(input),
      }));
      const transport = new StreamableHTTPServerTransport({});
      await server.connect(transport);
      await transport.handleRequest(request, response);
    },
  },
};

describe.each(Object.entries(CALLEES))(
  'a pact that msw wrote for %s',
  (_name, { mock, wire, start }) => {
    test('is verified against the real callee, which needs credentials', async () => {
      const cwd = folderWith();
      const examples = [{ response: { totalCents: 40 } }];
      const headers = {
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
      };
      await mockCalls(receiver('shop', { pacts: join(cwd, 'pacts') }))
        [mock](quote, { to: 'pricing', url: MOCKED, examples })
        .run(() =>
          fetch(MOCKED, { method: 'POST', headers, body: JSON.stringify(wire({ quantity: 2 })) }),
        );

      let field = 'totalCents';
      const asked = [];
      const callee = start((request) => (asked.push(request), { [field]: request.quantity * 7 }));
      const url = await serve(
        express()
          .use((request, response, next) =>
            request.headers.authorization === 'Bearer t' ? next() : response.sendStatus(401),
          )
          .use('/v1/quote', callee),
      );
      const verify = (...more) =>
        agentPact(['verify', '--sender', 'pricing', '--url', url, '--call', 'quote', ...more], {
          cwd,
        });
      const credentials = ['--header', 'Authorization: Bearer t'];

      expect(await verify(...credentials)).toMatchObject({ status: 0 });
      expect(asked).toEqual([{ quantity: 2 }]);
      const refused = await verify();
      expect([refused.status === 0, refused.stdout + refused.stderr]).toEqual([
        false,
        expect.stringContaining('401'),
      ]);
      field = 'total_cents';
      expect(await verify(...credentials)).toMatchObject({
        status: 1,
        stdout: expect.stringContaining('Rename it to totalCents.'),
      });
    });
  },
);
