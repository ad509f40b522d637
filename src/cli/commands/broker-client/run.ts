import { openBroker } from '../../../broker/client/broker.ts';
import { requireConnection } from '../../../broker/client/connection.ts';
import { loadConfig } from '../../../config/load-config.ts';
import { parseHeaderLines } from '../../../support/http/headers.ts';
import { InputError } from '../../../support/input-error.ts';
import { finish, note } from '../../output.ts';
import type { ClientFlags, Work } from './client-command.ts';
import { printable } from '../../../support/text.ts';
import { brokerSettings } from '../../options.ts';

export async function runWithBroker<Flags>(
  work: Work<Flags>,
  flags: Flags & ClientFlags,
  operands: string[],
): Promise<void> {
  if (flags.json && (flags.output ?? 'json') !== 'json') {
    throw new InputError('--json and --output disagree. Give one.');
  }
  const config = await loadConfig(flags.config);
  const broker = openBroker({
    ...requireConnection(brokerSettings(flags), config.broker),
    headers: parseHeaderLines(flags.customHeader),
    trace: flags.verbose ? note : undefined,
  });
  const { json, lines, outcome = 'holds' } = await work(flags, { broker, config, operands });
  const format = { json: flags.json || flags.output === 'json' };
  finish(outcome, format, json, () => lines.map(printable).join('\n'));
}
