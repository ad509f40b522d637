import { expect, test } from 'vitest';
import { z } from 'zod';
import { contract } from '../../../src/contract/contract.ts';
import { formatVerifyReport, verifySender } from '../../../src/entries/testing.ts';
import { messageOf, objectWith, shopProject } from '../../support/pacts.ts';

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
