import { expect, test } from 'vitest';
import { projectWith, tsc } from '../../support/project.ts';

const SHARED_PACKAGE = `
import { contract, createAgent, createHarness, forVendor, loadSchema } from 'agent-pact';
import { prove } from 'agent-pact/testing';
import { z } from 'zod';

const V1 = z.object({ version: z.literal('v1') });
const V2 = z.object({ version: z.literal('v2') });
export const billing = contract('billing', {
  versions: { v1: V1, v2: V2 },
  current: 'v2',
  upgrade: { v1: () => ({ version: 'v2' }) },
});
export const quote = contract('quote', { request: billing, response: V2 });
export const loaded = contract('loaded', await loadSchema('order.schema.json'));
export const agent = createAgent('shop', { mode: 'drop' });
export const handle = agent.receives(billing, { from: 'a' }, (message) => message);
export const ask = agent.sends(quote, { to: 'a', version: 'v1' }, async (request) => request);
export const harness = createHarness('shop', { tools: [] });
export const decoded = forVendor(billing, 'openai').decode('{}');
export const accepted = billing.message.accepted();
export const { findings, witness } = prove(V1, V2);
`;

test('what a user exports can be named in its declarations', async () => {
  const compilerOptions = {
    strict: true,
    declaration: true,
    skipLibCheck: true,
    module: 'nodenext',
    types: ['node'],
  };
  const folder = projectWith({ 'index.ts': SHARED_PACKAGE, 'tsconfig.json': { compilerOptions } });
  expect(await tsc(folder)).toMatchObject({ stdout: '', status: 0 });
});
