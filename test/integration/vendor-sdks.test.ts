// The vendors' SDKs talk to a local stand-in for their APIs. What is judged is what they sent and parsed.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { contract, createHarness } from '../../src/entries/index.ts';
import { lint } from '../../src/entries/tools.ts';
import { agentPact, ROOT } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { serve } from '../support/http-server.ts';
import { CONNECTIONS } from '../unit/mcp/connections.ts';

const load = createRequire(join(ROOT, 'test/peers/package.json'));
const { GoogleGenAI, mcpToTool, Type } = load('@google/genai');
const { Anthropic } = load('@anthropic-ai/sdk');
const { betaZodTool } = load('@anthropic-ai/sdk/helpers/beta/zod');
const { betaTool } = load('@anthropic-ai/sdk/helpers/beta/json-schema');
const { transformJSONSchema } = load('@anthropic-ai/sdk/lib/transform-json-schema');

/** Answers every request with `reply`. Gives its address, and the requests' bodies. */
async function serveApi(reply) {
  const requests = [];
  const url = await serve(async (request, response) => {
    requests.push(await json(request));
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
  });
  return { url, requests };
}

/** Each gives the request that the SDK made for these tools, and its reading of a model's calls. */
async function askGemini(tools, name = '', inputs = []) {
  const parts = inputs.map((args) => ({ functionCall: { name, args } }));
  const { url, requests } = await serveApi({ candidates: [{ content: { role: 'model', parts } }] });
  const { models } = new GoogleGenAI({
    apiKey: 'none',
    vertexai: false,
    httpOptions: { baseUrl: url },
  });
  const config = { tools, automaticFunctionCalling: { disable: true } };
  const answer = await models.generateContent({ model: 'any', contents: 'Go.', config });
  const calls = (answer.functionCalls ?? []).map((call) => [call.name, call.args]);
  return { request: requests[0], calls };
}

async function askAnthropic(tools, name = '', inputs = []) {
  const content = inputs.map((input, index) => ({
    type: 'tool_use',
    id: `t${index}`,
    name,
    input,
  }));
  const { url, requests } = await serveApi({ type: 'message', role: 'assistant', content });
  const { beta } = new Anthropic({ apiKey: 'none', baseURL: url });
  const messages = [{ role: 'user', content: 'Go.' }];
  const answer = await beta.messages.create({ model: 'any', max_tokens: 9, messages, tools });
  return { request: requests[0], calls: answer.content.map((call) => [call.name, call.input]) };
}

const harnessOf = (tool, more = {}) =>
  createHarness('shop', { tools: [{ tool, run: (input) => input }], ...more });

/** The codes for which the harness refuses each call, or `ok`. */
async function verdicts(harness, calls) {
  const outcomes = await Promise.all(calls.map(([name, input]) => harness.call(name, input)));
  return outcomes.map(({ findings }) => findings?.map(({ code }) => code).join() ?? 'ok');
}

const errorsIn = (tools, profile) =>
  lint(tools, { profile }).findings.flatMap(({ severity, code, path }) =>
    severity === 'error' ? `${code} ${path}` : [],
  );

const Find = z.object({
  kind: z.enum(['book', 'film']),
  note: z.string().nullable().optional(),
  ids: z.array(z.int()).min(1).optional(),
  size: z.union([z.string(), z.number()]).optional(),
  dryRun: z.boolean().optional(),
});
const CALLS = [
  [{ kind: 'book', note: null, ids: [1], size: 'L' }, 'ok'],
  [{ kind: 'film', size: 2, other: 1 }, 'ok'],
  [{ kind: 'BOOK' }, 'enum-near-miss'],
  [{ kind: 'book', ids: [] }, 'too-few-items'],
  [{ kind: 'book', ids: [1.5] }, 'not-an-integer'],
  [{ kind: 'book', size: null }, 'null-for-optional'],
  [{ kind: 'book', dry_run: true }, 'lookalike-field'],
  [{ input: { kind: 'book' } }, 'wrapped-fields'],
  [undefined, 'missing-field'],
];
const INPUTS = CALLS.map(([input]) => input);
const VERDICTS = CALLS.map(([, verdict]) => verdict);

describe('Gemini', () => {
  const { $schema, ...undeclared } = z.toJSONSchema(Find, { io: 'input' });
  const inOwnTypes = {
    type: Type.OBJECT,
    properties: {
      kind: { type: Type.STRING, format: 'enum', enum: ['book', 'film'] },
      note: { type: Type.STRING, nullable: true },
      ids: { type: Type.ARRAY, minItems: '1', items: { type: Type.INTEGER } },
      size: { anyOf: [{ type: Type.STRING }, { type: Type.NUMBER }] },
      dryRun: { type: Type.BOOLEAN },
    },
    required: ['kind'],
    propertyOrdering: ['kind', 'note', 'ids', 'size', 'dryRun'],
  };

  test.each([
    ["in the SDK's types", inOwnTypes, { parameters: { type: 'OBJECT' } }],
    [
      'that the SDK rewrites',
      undeclared,
      { parameters: { properties: { note: { nullable: true } } } },
    ],
    [
      "in OpenAPI's spelling",
      JSON.parse(JSON.stringify(inOwnTypes).replaceAll(/"[A-Z]+"/g, (type) => type.toLowerCase())),
      { parameters: { type: 'OBJECT' } },
    ],
    [
      'that stay JSON Schema',
      { $schema, ...undeclared },
      { parametersJsonSchema: { type: 'object' } },
    ],
  ])('the harness and lint read parameters %s', async (_name, parameters, form) => {
    const tools = [{ googleSearch: {} }, { functionDeclarations: [{ name: 'find', parameters }] }];
    const { request, calls } = await askGemini(tools, 'find', INPUTS);
    const [sent] = request.tools[1].functionDeclarations;
    expect(sent).toMatchObject(form);
    for (const definition of [{ name: 'find', parameters }, sent])
      expect(await verdicts(harnessOf(definition), calls)).toEqual(VERDICTS);
    expect(lint(request, { profile: 'gemini' })).toMatchObject({ ok: true });
  });

  test("the harness holds a tool to its `response`, and an MCP tool to its server's schemas", async () => {
    const client = await CONNECTIONS['SDK 1 in memory']([], {});
    const response = {
      type: 'object',
      properties: { changed: { type: 'boolean' } },
      required: ['changed'],
    };
    const own = { name: 'edit', parameters: { type: 'object' }, response };
    for (const tool of [{ functionDeclarations: [own] }, mcpToTool(client)]) {
      const { request, calls } = await askGemini([tool], 'edit', [{ path: 'a' }]);
      const [sent] = request.tools[0].functionDeclarations;
      expect(await harnessOf(sent).call(...calls[0])).toMatchObject({ stage: 'result' });
      const sound = createHarness('shop', {
        tools: [{ tool: sent, run: () => ({ changed: true }) }],
      });
      expect(await verdicts(sound, calls)).toEqual(['ok']);
    }
  });
});

describe('Anthropic', () => {
  const tool = betaZodTool({
    name: 'find',
    description: 'Finds.',
    inputSchema: Find.loose(),
    run() {},
  });
  const closed = (name) => ({
    type: 'object',
    properties: { [name]: { type: 'string' } },
    required: [name],
    additionalProperties: false,
  });
  const SEARCH = { type: 'web_search_20250305', name: 'web_search' };

  test('the harness reads a tool, as its helper makes it and as it is sent', async () => {
    const { request, calls } = await askAnthropic([tool], 'find', INPUTS);
    for (const definition of [tool, request.tools[0]])
      expect(await verdicts(harnessOf(definition), calls)).toEqual(VERDICTS);
  });

  test('lint finds a union at the root, which the SDK refuses only in its helper', async () => {
    const union = { anyOf: [closed('id'), closed('title')] };
    expect(() => betaTool({ name: 'find', inputSchema: union })).toThrow('must be an object');
    const { request } = await askAnthropic([
      SEARCH,
      { name: 'bare', input_schema: union },
      betaTool({ name: 'typed', inputSchema: { ...closed('id'), ...union } }),
      betaTool({ name: 'nested', inputSchema: { ...closed('by'), properties: { by: union } } }),
    ]);
    const cwd = folderWith({ 'request.json': request });
    const flags = ['--profile', 'anthropic', '--json'];
    const { status, stdout } = await agentPact(['lint', 'request.json', ...flags], { cwd });
    expect([status, stdout]).toEqual([1, expect.stringContaining('/tools/1/input_schema/anyOf')]);
    expect(
      errorsIn(request, 'anthropic').filter((each) => /^anthropic-root|tools\/[03]/.test(each)),
    ).toEqual([
      'anthropic-root /tools/1/input_schema/anyOf',
      'anthropic-root /tools/2/input_schema/anyOf',
    ]);
  });

  test('lint passes what the SDK makes of a schema for strict mode, and not the schema itself', async () => {
    const strict = {
      name: 'strict',
      input_schema: transformJSONSchema(tool.input_schema),
      strict: true,
    };
    const { request } = await askAnthropic([strict, tool]);
    expect(errorsIn([request.tools[0]], 'anthropic')).toEqual([]);
    expect(errorsIn([request.tools[1]], 'anthropic')).toContain(
      'anthropic-open-object /0/input_schema/additionalProperties',
    );
  });
});

test.each([
  ['gemini', (tools, ...rest) => askGemini([{ functionDeclarations: tools }], ...rest)],
  ['anthropic', askAnthropic],
])(
  "the harness's tools for %s pass through its SDK, and the calls come back",
  async (strict, ask) => {
    const harness = harnessOf(contract('shop.find', Find), { strict });
    const inputs = [
      { kind: 'book', ids: [1] },
      { kind: 'book', ids: [] },
    ];
    const { request, calls } = await ask(harness.definitions(), 'shop_find', inputs);
    expect(request.tools.flatMap((each) => each.functionDeclarations ?? each)).toEqual(
      harness.definitions(),
    );
    expect(lint(request, { profile: strict }).ok).toBe(true);
    expect(await verdicts(harness, calls)).toEqual(['ok', 'too-few-items']);
  },
);
