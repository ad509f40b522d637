/* oxlint-disable vitest/expect-expect, vitest/valid-title -- these tests are made from pacts, and fail by throwing */
import { afterAll, describe, test } from 'vitest';
import type { VerifyOptions } from '../../verify/options.ts';
import {
  formatInteraction,
  formatRunFinding,
  interactionTitle,
  noticeLines,
} from '../../verify/render.ts';
import { type Check, planVerification } from '../../verify/verification.ts';

/** Each sample has a timeout of its own, and how many there are is the user's to say. */
const NO_TIMEOUT = 0;

/** Without frames, or vitest would show this file's code as the place of the fault. */
const failure = (text: string): Error =>
  Object.assign(new Error(text), { stack: `Error: ${text}` });

function titleOf(sender: string, { case: { interaction, receiverVersions } }: Check): string {
  const { consumer: receiver, type, states } = interaction;
  return interactionTitle(sender, {
    receiver,
    receiverVersions,
    type,
    states: states.map(({ name }) => name),
  });
}

/** `verifySender` as a suite with one test for each interaction. Call it at the top of a test file. */
export function describeSender<Contracts>(
  sender: string,
  options: VerifyOptions<Contracts> = {},
): void {
  // Interactions in different states must not overlap, whatever the project's default.
  describe(`${sender} meets its pacts`, { concurrent: false }, async () => {
    const verification = await planVerification(sender, options as VerifyOptions);

    for (const finding of verification.findings) {
      test(`has something to verify (${finding.code})`, () => {
        throw failure(formatRunFinding(finding));
      });
    }

    for (const check of verification.checks) {
      test(titleOf(sender, check), { timeout: NO_TIMEOUT }, async ({ skip }) => {
        const report = await check.run();
        const text = formatInteraction(sender, report);
        if (report.ok && report.findings.length > 0) console.warn(text);
        if (report.ok) return;
        if (report.pending) skip(text);
        throw failure(text);
      });
    }

    afterAll(async () => {
      try {
        for (const line of noticeLines(await verification.finish())) console.info(line);
      } finally {
        await verification.close();
      }
    }, NO_TIMEOUT);
  });
}
