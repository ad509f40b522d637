import type { Command } from 'commander';
import { runOf, withBrokerOptions, withReportOptions } from '../../options.ts';
import { withOwnCodeOptions } from '../../python-options.ts';

export function defineVerifyReceiver(program: Command): void {
  const command = program
    .command('verify-receiver')
    .description("run a receiver's own validators on the samples that its senders have kept")
    .requiredOption('--receiver <name>', 'the agent whose contracts judge')
    .option('--contracts <module>', 'a JavaScript module that exports its contracts')
    .option('--receiver-version <version>', 'the version that this code is (default: the commit)')
    .option('--sender <name>', "only this sender's samples (env: AGENT_PACT_SENDER)")
    .option(
      '--sender-version <version>',
      'only those of this version, and not of the live and main ones (env: AGENT_PACT_SENDER_VERSION)',
    )
    .option('--publish', 'publish the validations');
  withReportOptions(withBrokerOptions(withOwnCodeOptions(command))).action(
    runOf(() => import('./run.ts')),
  );
}
