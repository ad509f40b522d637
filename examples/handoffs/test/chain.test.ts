import { expect, test } from 'vitest';
import { createChain } from '../chain.js';
import { plan } from '../contracts.js';
import { accepted, modelSaying, order, planned } from './samples.ts';

async function refusalOf(message: object, answer: object = accepted) {
  try {
    return await createChain(modelSaying(answer))(message);
  } catch (violation) {
    return violation;
  }
}

test('a work order goes through all four seams', async () => {
  expect(await createChain(modelSaying(accepted))(order)).toBe('WO-1 is done.');
});

test('a work order with no deliverable class is told the field and the fix', async () => {
  const { deliverableClass: _, ...classless } = order;
  expect(await refusalOf(classless)).toMatchObject({
    from: 'intake',
    side: 'sender',
    findings: [
      { path: '/deliverableClass', fix: 'Add deliverableClass: "code", "document" or "dataset".' },
    ],
  });
});

test('a team above its ceiling of twelve is told the field and the fix', async () => {
  expect(await refusalOf({ ...order, teamSize: 12 })).toBe('WO-1 is done.');
  expect(await refusalOf({ ...order, teamSize: 13 })).toMatchObject({
    findings: [{ path: '/teamSize', fix: expect.stringContaining('12') }],
  });
  const team = Array.from({ length: 13 }, (_, index) => `writer-${index}`);
  expect(plan.message.receive({ ...planned, team })).toMatchObject({
    findings: [{ path: '/team', fix: expect.stringContaining('12') }],
  });
});

test("a model's own idea of a verdict does not leave the checker", async () => {
  expect(await refusalOf(order, { ...accepted, decision: 'Accept' })).toMatchObject({
    from: 'checker',
    findings: [{ path: '/decision', fix: expect.stringContaining('"accept"') }],
  });
});
