import { openBroker, type BrokerClient } from '../../../broker/client/broker.ts';
import { requireConnection } from '../../../broker/client/connection.ts';
import { loadConfig } from '../../../config/load-config.ts';
import { parseHeaderLines } from '../../../support/http/headers.ts';
import { InputError } from '../../../support/input-error.ts';
import { finish, note } from '../../output.ts';
import { finishCheck } from '../../reports/finish-check.ts';
import type { CheckReport } from '../../reports/report.ts';
import { printable } from '../../../support/text.ts';
import { brokerSettings, type BrokerFlags, type ReportFlags } from '../../options.ts';
import type { Config } from '../../../config/config-schema.ts';
import type { Outcome } from '../../../model/outcome.ts';

export async function runWithBroker<Flags>(
  action: BrokerAction<Flags>,
  flags: Flags & BrokerClientFlags,
  operands: string[],
): Promise<void> {
  if (flags.json && (flags.output ?? 'json') !== 'json') {
    throw new InputError('--json and --output disagree. Give one.');
  }
  const config = await loadConfig(flags);
  const broker = openBroker({
    ...requireConnection(brokerSettings(flags), config.broker),
    headers: parseHeaderLines(flags.customHeader),
    trace: flags.verbose ? note : undefined,
  });
  const { json, lines, outcome, report } = await action(flags, { broker, config, operands });
  const output = { ...flags, json: flags.json || flags.output === 'json' };
  const render = (): string => lines.map(printable).join('\n');
  if (report) finishCheck(output, report, json, render);
  else finish(outcome ?? 'holds', output, json, render);
}

interface BrokerClientFlags extends BrokerFlags, ReportFlags {
  output?: string;
  verbose?: boolean;
  customHeader?: string[];
}

export interface BrokerActionContext {
  broker: BrokerClient;
  config: Config;
  /** The command's arguments. */
  operands: string[];
}

/** What a command prints: `json` with `--json`, otherwise `lines`, which are made printable. */
export interface BrokerActionResult {
  json: unknown;
  lines: string[];
  outcome?: Outcome;
  /** In place of `outcome`, from a command that checks something. */
  report?: CheckReport;
}

export type BrokerAction<Flags> = (
  flags: Flags,
  context: BrokerActionContext,
) => Promise<BrokerActionResult>;
