import { expect, test } from 'vitest';
import { z } from 'zod';
import { judgeSamples } from '../../../src/broker/server/proofs/judge-samples.ts';
import { createRedactor } from '../../../src/traffic/masking/redact.ts';
import { contract } from '../../../src/contracts/contract.ts';
import { formatVerifyReport, verifySender } from '../../../src/entries/testing.ts';
import { messageOf, objectWith, pactOf, shopProject } from '../../support/pacts.ts';

test('a witness does not show the secret that it borrows from a sample', async () => {
  const password = 'blue-Falcon!77';
  const Login = z.object({
    password: z.string().refine((text) => text === password),
    tries: z.number(),
  });
  const { folders } = shopProject([
    messageOf('login', objectWith({ tries: { type: 'number', maximum: 3 } })),
  ]);
  const report = await verifySender('shop', {
    ...folders,
    sends: {
      login: { contract: contract('login', Login), produce: () => ({ password, tries: 1 }) },
    },
  });
  expect(report.interactions[0].proof.verdict).toBe('breaking');
  expect(report.interactions[0].proof.witness.password).toHaveLength(password.length);
  expect(JSON.stringify(report) + formatVerifyReport(report)).not.toContain(password);
});

test('a broker finds no fault in metadata that only its mask causes', () => {
  const sent = { replyTo: 'ann@example.com' };
  const pact = JSON.stringify(
    pactOf('billing', 'shop', [messageOf('note', {}, { metadata: sent })]),
  );
  const { body: metadata, ...metadataMarks } = createRedactor()(sent);
  const steps = [{ metadata, metadataMarks }, { metadata }].map((message) => [
    0,
    JSON.stringify([{ messages: [{ body: {}, ...message }], count: 1 }]),
  ]);
  const verdicts = [...judgeSamples({ kind: 'samples', pact, steps }, 0)];
  expect(verdicts.map(({ failed }) => failed)).toEqual([0, 1]);
});
