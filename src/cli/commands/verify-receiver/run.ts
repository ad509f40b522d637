import {
  evidenceLine,
  formatReceiverReport,
  routeTitle,
  summaryLine,
} from '../../../checks/expect/kept/render.ts';
import { verifyReceiver } from '../../../checks/expect/kept/verify-receiver.ts';
import { importContracts } from '../../../contracts/import-contracts.ts';
import type { OwnCodeOptions } from '../../../contracts/receiver-program/own-code.ts';
import type { CheckResult, CheckReport } from '../../reports/report.ts';
import { finishCheck } from '../../reports/finish-check.ts';
import { type BrokerFlags, brokerSettings, type ReportFlags } from '../../options.ts';
import {
  type ReceiverReport,
  ValidationsNotPublished,
} from '../../../checks/expect/kept/report.ts';

function toCheckReport(report: ReceiverReport): CheckReport {
  const { receiver, routes, findings, outcome } = report;
  const results = routes.map((each): CheckResult => ({
    name: `${routeTitle(each)}  from ${each.senderVersion}`,
    outcome: each.pending && !each.ok ? 'pending' : each.outcome,
    evidence: evidenceLine(each),
    findings: each.findings,
  }));
  if (findings.length > 0) results.push({ name: 'kept samples', outcome: 'undecided', findings });
  return { title: `verify-receiver ${receiver}`, outcome, summary: summaryLine(report), results };
}

export async function run(flags: VerifyReceiverFlags): Promise<void> {
  const { receiver, sender, senderVersion, config, publish, receiverVersion: version } = flags;
  const contracts =
    flags.contracts === undefined ? undefined : await importContracts(flags.contracts);
  const broker = { ...brokerSettings(flags), publish, version };
  function show(report: ReceiverReport): void {
    finishCheck(flags, toCheckReport(report), report, () => formatReceiverReport(report));
  }
  try {
    const { command, pydantic, handler, python } = flags;
    const code = { contracts, command, pydantic, handler, python };
    show(await verifyReceiver(receiver, { ...code, broker, sender, senderVersion, config }));
  } catch (error) {
    if (error instanceof ValidationsNotPublished) show(error.report);
    throw error;
  }
}

interface VerifyReceiverFlags extends BrokerFlags, ReportFlags, OwnCodeOptions {
  receiver: string;
  contracts?: string;
  receiverVersion?: string;
  sender?: string;
  senderVersion?: string;
  publish?: true;
}
