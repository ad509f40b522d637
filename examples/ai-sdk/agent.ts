import { Output, tool, ToolLoopAgent } from 'ai';
import { MockLanguageModelV4 } from 'ai/test';
import { z } from 'zod';

const reply = (unified: 'tool-calls' | 'stop', part: object) => ({
  content: [part as never],
  finishReason: { unified, raw: undefined },
  usage: { inputTokens: { total: 40 }, outputTokens: { total: 10 } } as never,
  warnings: [],
});

// In place of a real model, so that the example runs offline.
const call = { type: 'tool-call', toolCallId: '1', toolName: 'deleteNote', input: '{"id":"n1"}' };
const model = new MockLanguageModelV4({
  doGenerate: [reply('tool-calls', call), reply('stop', { type: 'text', text: '{"deleted":1}' })],
});

const deleteNote = tool({
  inputSchema: z.object({ id: z.string(), dryRun: z.boolean().optional() }),
  execute: () => Promise.reject(new Error('The notes cannot be reached from a test.')),
});

export const notes = new ToolLoopAgent({
  id: 'notes',
  model,
  tools: { deleteNote },
  output: Output.object({ schema: z.object({ deleted: z.int() }) }),
});
