import { constants } from 'node:os';
import { parseHeaderLines } from '../../../files/headers.ts';
import { parseJson } from '../../../files/read-document.ts';
import { InputError, within } from '../../../finding/input-error.ts';
import { isObject } from '../../../finding/json.ts';
import { namesIn } from '../../../pact/read-pacts.ts';
import { STOP_SIGNALS } from '../../../traffic/on-shutdown.ts';
import {
  type VerifyBrokerOptions,
  VERIFY_OPTIONS,
  type VerifyOptions,
} from '../../../verify/options.ts';
import {
  evidenceLine,
  formatVerifyReport,
  interactionTitle,
  summaryLine,
  withEvidence,
} from '../../../verify/render.ts';
import { NotPublished, type VerifyReport } from '../../../verify/report.ts';
import { verifySender } from '../../../verify/verify-sender.ts';
import { pactsFlag } from '../../options.ts';
import { finish } from '../../output.ts';
import type { CheckResult, CheckRun } from '../../reports/check-result.ts';
import { writeReports } from '../../reports/write-reports.ts';
import { tuneOptimiser } from '../../v8-flags.ts';
import { brokerSettings } from '../broker-client/broker-settings.ts';
import type { VerifyFlags } from './define.ts';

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
    version: flags.providerVersion ?? flags.providerAppVersion,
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

function toCheckRun(report: VerifyReport): CheckRun {
  const { sender, interactions, findings } = report;
  const results = interactions.map((each): CheckResult => ({
    name: interactionTitle(sender, each),
    outcome: each.pending && !each.ok ? 'pending' : each.outcome,
    evidence: evidenceLine(each),
    findings: each.findings.map((finding) => withEvidence(finding, each)),
    file: /^https?:/.test(each.pact) ? undefined : each.pact,
  }));
  if (findings.length > 0)
    results.push({ name: `${sender}'s pacts`, outcome: 'undecided', findings });
  return { title: `verify ${sender}`, summary: summaryLine(report), results };
}

export async function runVerify(flags: VerifyFlags): Promise<void> {
  tuneOptimiser();
  // Senders run in process groups of their own, and are ended as this process exits.
  for (const signal of STOP_SIGNALS) {
    process.once(signal, () => process.exit(128 + constants.signals[signal]));
  }
  // A mistyped folder must not quietly switch the proofs off. An MCP server's is about to be written.
  if (flags.schemas && !flags.mcp) namesIn(flags.schemas);
  function show(report: VerifyReport): void {
    writeReports(flags, toCheckRun(report));
    finish(report.outcome, flags, report, () => formatVerifyReport(report));
  }
  try {
    show(await verifySender(flags.sender, toOptions(flags)));
  } catch (error) {
    if (error instanceof NotPublished) show(error.report);
    throw error;
  }
}
