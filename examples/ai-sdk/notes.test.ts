import { guardTools } from 'agent-pact/ai-sdk';
import { generateText, tool } from 'ai';
import { MockLanguageModelV4 } from 'ai/test';
import { expect, test, vi } from 'vitest';
import { z } from 'zod';

test('the guard stops a misspelt argument that the SDK would drop', async () => {
  const execute = vi.fn();
  const inputSchema = z.object({ id: z.string(), dryRun: z.boolean().optional() });
  const tools = guardTools({ deleteNote: tool({ inputSchema, execute }) }, { agent: 'notes' });

  const input = '{"id":"n1","dry_run":true}';
  const model = new MockLanguageModelV4({
    doGenerate: {
      content: [{ type: 'tool-call', toolCallId: '1', toolName: 'deleteNote', input }],
      finishReason: { unified: 'tool-calls', raw: undefined },
      usage: { inputTokens: {}, outputTokens: {} } as never,
      warnings: [],
    },
  });
  const { responseMessages } = await generateText({ model, tools, prompt: 'Try deleting n1.' });

  expect(execute).not.toHaveBeenCalled();
  expect(JSON.stringify(responseMessages)).toContain('Rename it to dryRun.');
});
