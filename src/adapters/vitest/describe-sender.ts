/* oxlint-disable vitest/expect-expect, vitest/valid-title, vitest/no-conditional-tests -- these tests are made from pacts, and fail by throwing */
import { afterAll, beforeAll, describe, type RunnerTestSuite, test } from 'vitest';
import { isOnlyValidating } from '../../broker/client/run-mode.ts';
import { loadConfig } from '../../config/load-config.ts';
import { groupBy } from '../../support/lists.ts';
import type { Interaction } from '../../contracts/pact/model.ts';
import { readPacts } from '../../contracts/pact/read-pacts.ts';
import { folderOfPacts } from '../../checks/verify/load-pacts.ts';
import type { VerifyOptions } from '../../checks/verify/options.ts';
import {
  evidenceLines,
  formatInteraction,
  interactionTitle,
  noticeLines,
} from '../../checks/verify/render.ts';
import { withConfiguration } from '../../checks/verify/settings.ts';
import {
  type InteractionCheck,
  planVerification,
  type Verification,
} from '../../checks/verify/verification.ts';
import { rolesOf } from './file-roles.ts';
import { runner, saveRecorded } from './receiver.ts';
import { isError } from '../../model/finding.ts';
import { formatRunFinding } from '../../model/format.ts';

/** Each sample has a timeout of its own, and how many there are is the user's to say. */
const NO_TIMEOUT = 0;

/** Without frames, or vitest would show this file's code as the place of the fault. */
const failure = (text: string): Error =>
  Object.assign(new Error(text), { stack: `Error: ${text}` });

type Titled = Pick<InteractionCheck['case'], 'interaction' | 'receiverVersions'>;

function titleOf({ interaction, receiverVersions }: Titled): string {
  const { provider: sender, consumer: receiver, type, states } = interaction;
  return interactionTitle(sender, {
    receiver,
    receiverVersions,
    type,
    states: states.map(({ name }) => name),
  });
}

/** The interactions that a folder holds now. Undefined when the pacts come from a broker. */
async function interactionsOnDisk(
  sender: string,
  options: VerifyOptions,
): Promise<Interaction[] | undefined> {
  const config = await loadConfig(options);
  const folder = folderOfPacts(withConfiguration(sender, options, config), config);
  if (folder === undefined) return undefined;
  return readPacts(folder, { optional: true })
    .filter(({ provider }) => provider === sender)
    .flatMap(({ interactions }) => interactions);
}

/** Gives the text of a failure, and whether that failure counts. */
async function runCheck(
  sender: string,
  check: InteractionCheck,
): Promise<[string, boolean] | undefined> {
  const report = await check.run();
  const text = formatInteraction(sender, report);
  if (report.ok && report.findings.length > 0) console.warn(text);
  else if (report.ok && evidenceLines(report).length > 1) console.info(text);
  return report.ok ? undefined : [text, !report.pending && !report.awaitsReceiver];
}

/** Moves a suite behind the tests beside it. vitest takes their order after `beforeAll`. */
function moveToEnd(suite: RunnerTestSuite): void {
  const { tasks } = suite.suite ?? suite.file;
  tasks.push(...tasks.splice(tasks.indexOf(suite), 1));
}

/** `verifySender` as a suite with one test for each interaction. Call it at the top of a test file. */
export function describeSender<Contracts>(
  sender: string,
  given: VerifyOptions<Contracts> = {},
): void {
  if (isOnlyValidating()) {
    test(`${sender} meets its pacts`, ({ skip }) =>
      skip('AGENT_PACT_SENDER_VERSION narrows this run to validating samples.'));
    return;
  }
  const options = given as VerifyOptions;
  let besideReceivers: RunnerTestSuite | undefined;
  beforeAll(() => besideReceivers && moveToEnd(besideReceivers));

  // Interactions in different states must not overlap, whatever the project's default.
  describe(`${sender} meets its pacts`, { concurrent: false }, async () => {
    const { file, suite } = runner.getCurrentSuite();
    // Tests are named now. A folder is read again when they run, since other tests may write to it.
    const onDisk = await interactionsOnDisk(sender, options);
    let verification = onDisk ? undefined : await planVerification(sender, options);
    const titles =
      onDisk?.map((interaction) => titleOf({ interaction })) ??
      (verification as Verification).checks.map((check) => titleOf(check.case));
    let checks = new Map<string, InteractionCheck[]>();
    let unnamed: InteractionCheck[] = [];
    let problems: string[] = [];

    if (onDisk && rolesOf(file.filepath).records) besideReceivers = suite;

    beforeAll(async () => {
      if (onDisk) saveRecorded(file);
      verification ??= await planVerification(sender, options);
      checks = groupBy(verification.checks, (check) => titleOf(check.case));
      const named = groupBy(titles, (title) => title);
      unnamed = [...checks].flatMap(([title, alike]) => alike.slice(named.get(title)?.length));
      problems = verification.findings.map(formatRunFinding);
    }, NO_TIMEOUT);

    /** Verifies the interactions that have no test, since this run first recorded them. */
    async function verifyTheRest(): Promise<void> {
      for (const check of unnamed.splice(0)) {
        const [text, counts] = (await runCheck(sender, check)) ?? [];
        if (text && counts) problems.push(text);
      }
      if (problems.length > 0) throw failure(problems.join('\n'));
    }

    if (titles.length === 0) {
      const code = verification?.findings[0]?.code ?? 'no-pacts';
      test(`has something to verify (${code})`, { timeout: NO_TIMEOUT }, verifyTheRest);
    }

    const earlier = new Map<string, number>();
    for (const title of titles) {
      const index = earlier.get(title) ?? 0;
      earlier.set(title, index + 1);
      test(title, { timeout: NO_TIMEOUT }, async ({ skip }) => {
        const check = checks.get(title)?.[index] ?? skip('The pact no longer holds it.');
        const [text, counts] = (await runCheck(sender, check)) ?? [];
        if (text && counts) throw failure(text);
        if (text) skip(text);
      });
    }

    afterAll(async () => {
      if (!verification) return;
      try {
        if (titles.length > 0) await verifyTheRest();
      } finally {
        await finish(verification);
      }
    }, NO_TIMEOUT);
  });
}

async function finish(verification: Verification): Promise<void> {
  try {
    const report = await verification.finish();
    for (const line of noticeLines(report)) console.info(line);
    // Shifts show only once all samples are made, which is after each interaction's test.
    const failures = report.interactions.flatMap((each) => {
      const late = each.findings.filter(({ code }) => code === 'shift' || code === 'not-compared');
      const text = formatInteraction(report.sender, each);
      if (late.some(isError) && !each.pending) return text;
      if (late.length > 0) console.warn(text);
      return [];
    });
    if (failures.length > 0) throw failure(failures.join('\n'));
  } finally {
    await verification.close();
  }
}
