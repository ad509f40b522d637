import { constants } from 'node:os';
import type { Contract } from '../../../contracts/types.ts';
import { parseHeaderLines } from '../../../support/http/headers.ts';
import { parseJson } from '../../../support/files/read-document.ts';
import { InputError, within } from '../../../support/input-error.ts';
import { isObject } from '../../../support/json.ts';
import { namesIn } from '../../../contracts/pact/read-pacts.ts';
import { STOP_SIGNALS } from '../../../support/on-shutdown.ts';
import { CouldNotRun } from '../../../checks/verify/could-not-run.ts';
import {
  type VerifyBrokerOptions,
  VERIFY_OPTIONS,
  type VerifyOptions,
} from '../../../checks/verify/options.ts';
import {
  evidenceLines,
  formatVerifyReport,
  interactionTitle,
  summaryLine,
  withEvidence,
} from '../../../checks/verify/render.ts';
import { NotPublished, type VerifyReport } from '../../../checks/verify/report.ts';
import { verifySender } from '../../../checks/verify/verify-sender.ts';
import { pactsFlag, type ContractFlags, brokerSettings, type ReportFlags } from '../../options.ts';
import type { CheckResult, CheckReport } from '../../reports/report.ts';
import { finishCheck, writeReports } from '../../reports/finish-check.ts';
import { tuneOptimiser } from '../../v8-flags.ts';

/** Most flags are the options of the same name. */
interface VerifyFlags extends ContractFlags, ReportFlags, Omit<VerifyOptions, 'contracts'> {
  sender: string;
  mcp?: true;
  a2a?: true;
  header?: string[];
  contracts?: string[];
  publish?: true;
  providerVersion?: string;
  providerBranch?: string;
  providerTags?: string[];
  buildUrl?: string;
  consumerVersionSelector?: string[];
  enablePending?: true;
  includeWipPactsSince?: string;
  pactUrl?: string[];
}

const GRACE_MS = 5000;

function toSelector(text: string): object {
  return within('--consumer-version-selector', () => {
    const selector = parseJson(text);
    if (isObject(selector)) return selector;
    throw new InputError('takes one JSON object, such as {"mainBranch":true}');
  });
}

function brokerOptions(flags: VerifyFlags): VerifyBrokerOptions {
  return {
    ...brokerSettings(flags),
    selectors: flags.consumerVersionSelector?.map(toSelector),
    pactUrls: flags.pactUrl,
    enablePending: flags.enablePending,
    includeWipSince: flags.includeWipPactsSince,
    publish: flags.publish,
    version: flags.providerVersion,
    branch: flags.providerBranch,
    tags: flags.providerTags?.flatMap((tags) => tags.split(',').flatMap((tag) => tag.trim() || [])),
    buildUrl: flags.buildUrl,
  };
}

function toOptions(flags: VerifyFlags): VerifyOptions {
  const names: readonly string[] = VERIFY_OPTIONS;
  return {
    ...Object.fromEntries(Object.entries(flags).filter(([name]) => names.includes(name))),
    pacts: pactsFlag(flags),
    protocol: flags.mcp ? 'mcp' : flags.a2a && 'a2a',
    headers: parseHeaderLines(flags.header),
    broker: brokerOptions(flags),
  };
}

function toCheckReport(report: VerifyReport): CheckReport {
  const { sender, interactions, findings, outcome } = report;
  const results = interactions.map((each): CheckResult => ({
    name: interactionTitle(sender, each),
    outcome: each.pending && !each.ok ? 'pending' : each.outcome,
    evidence: evidenceLines(each).join('; '),
    findings: each.findings.map((finding) => withEvidence(finding, each)),
    file: /^https?:/.test(each.pact) ? undefined : each.pact,
  }));
  if (findings.length > 0)
    results.push({ name: `${sender}'s pacts`, outcome: 'undecided', findings });
  return { title: `verify ${sender}`, outcome, summary: summaryLine(report), results };
}

async function importAll(modules: readonly string[]): Promise<Contract[]> {
  const { importContracts } = await import('../../../contracts/import-contracts.ts');
  return (await Promise.all(modules.map((file) => importContracts(file)))).flat();
}

/** A stop signal gives the run a moment to publish the samples that it has paid for. */
function stopOnSignals(): { signal: AbortSignal; exitIfStopped: () => void } {
  const controller = new AbortController();
  let status: number | undefined;
  function exitIfStopped(): void {
    if (status !== undefined) process.exit(status);
  }
  for (const name of STOP_SIGNALS) {
    process.once(name, () => {
      status = 128 + constants.signals[name];
      controller.abort();
      setTimeout(exitIfStopped, GRACE_MS);
    });
  }
  return { signal: controller.signal, exitIfStopped };
}

export async function run(flags: VerifyFlags): Promise<void> {
  tuneOptimiser();
  const { signal, exitIfStopped } = stopOnSignals();
  // A mistyped folder must not quietly switch the proofs off. An MCP server's is about to be written.
  if (flags.schemas && !flags.mcp) namesIn(flags.schemas);
  function show(report: VerifyReport): void {
    finishCheck(flags, toCheckReport(report), report, () => formatVerifyReport(report));
  }
  try {
    const contracts = flags.contracts && (await importAll(flags.contracts));
    show(await verifySender(flags.sender, { ...toOptions(flags), contracts, signal }));
  } catch (error) {
    if (error instanceof NotPublished) show(error.report);
    if (error instanceof CouldNotRun) writeReports(flags, toCheckReport(error.report));
    throw error;
  } finally {
    exitIfStopped();
  }
}
