import { join } from 'node:path';
import { z } from 'zod';
import { expectTools } from '../../../src/entries/mcp.ts';
import { receiver, verifySender } from '../../../src/entries/testing.ts';
import { folderWith } from '../../support/folder.ts';
import { Price } from '../adapters/support.ts';

export const HOLDS = { outcome: 'holds', samples: 1, findings: [], notices: [] };
export const INFO = { name: 'billing', version: '1' };
export const MODERN = { versionNegotiation: { mode: { pin: '2026-07-28' } } };
export const Sku = z.object({ sku: z.string() });
export const SCHEMAS = { inputSchema: Sku, outputSchema: Price };
export const PRICED = { content: [], structuredContent: { price: 5 } };
export const CALL = { name: 'quote', arguments: { sku: 'a' } };
export const listed = (name = 'quote', input = Sku) => ({
  name,
  inputSchema: z.toJSONSchema(input, { io: 'input' }),
  outputSchema: z.toJSONSchema(Price),
});

export async function verify(options, tool = listed()) {
  const folder = folderWith({});
  const folders = { pacts: join(folder, 'pacts'), schemas: join(folder, 'schemas') };
  await expectTools(receiver('shop', { pacts: folders.pacts }), {
    server: 'billing',
    toolList: [tool],
    tools: { quote: { examples: [CALL.arguments] } },
  });
  const report = await verifySender('billing', { ...folders, call: ['quote'], ...options });
  return { ...report.interactions[0], notices: report.notices };
}
