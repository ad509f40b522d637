import { cpSync, mkdirSync, readdirSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { guardExecutor } from '../../../src/entries/a2a.ts';
import { guardTools } from '../../../src/entries/ai-sdk.ts';
import { guardGraph } from '../../../src/entries/langgraph.ts';
import { guardAgent } from '../../../src/entries/openai-agents.ts';
import { ROOT, run } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { FIX, Request } from './support.ts';

const FRAMEWORKS = /^(@openai|@langchain|@a2a-js|@modelcontextprotocol)$/;

const AGENT = `
import { Agent, Runner, setTraceProcessors, setTracingDisabled, tool } from '@openai/agents';
import { assistantMessage, functionCall, ScriptedModel } from '@openai/agents/testing';
import { z } from 'zod';
import { guardAgent } from 'agent-pact/openai-agents';
import 'agent-pact/a2a';
import 'agent-pact/langgraph';
import 'agent-pact/mcp';

const traced = [];
const hooks = ['onTraceStart', 'onTraceEnd', 'onSpanStart', 'shutdown', 'forceFlush'];
const onSpanEnd = async ({ spanData }) => spanData.type === 'function' && traced.push(spanData.input);
setTraceProcessors([{ ...Object.fromEntries(hooks.map((name) => [name, async () => {}])), onSpanEnd }]);
setTracingDisabled(false);

const parameters = z.object({ dryRun: z.boolean().optional() });
const tools = [tool({ name: 'quote', description: '', parameters, execute: () => 'ran' })];
const model = new ScriptedModel([
  [functionCall('quote', { dry_run: true }, { callId: '1' })],
  [assistantMessage('Done.')],
]);
await new Runner().run(guardAgent(new Agent({ name: 'billing', model, tools })), 'Quote.');
console.log(JSON.stringify([JSON.stringify(model.calls[1].request.input), traced]));
`;

test("a guard works where only a workspace has the framework, out of agent-pact's sight", async () => {
  const root = folderWith({ 'app/agent.mjs': AGENT });
  const installed = realpathSync(join(ROOT, 'node_modules'));
  for (const folder of ['node_modules', 'app/node_modules']) mkdirSync(join(root, folder));
  for (const name of readdirSync(installed)) {
    const folder = FRAMEWORKS.test(name) ? 'app/node_modules' : 'node_modules';
    symlinkSync(join(installed, name), join(root, folder, name));
  }
  for (const name of ['dist', 'package.json'])
    cpSync(join(ROOT, name), join(root, 'node_modules/agent-pact', name), { recursive: true });
  const { stdout, stderr } = await run(process.execPath, [join(root, 'app/agent.mjs')]);
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toEqual([expect.stringContaining(FIX), ['']]);
});

test('what an adapter could not guard is refused, with the versions that it needs', async () => {
  expect(() => guardTools({ quote: { parameters: Request } })).toThrow('ai 5 or later');
  expect(() => guardAgent({ name: 'billing', tools: [], handoffs: [] })).toThrow('0.19 or later');
  expect(() => guardGraph({ compile() {} })).toThrow('0.4 or later');
  await expect(guardExecutor({}).execute({}, {})).rejects.toThrow('0.3 or 1');
});
