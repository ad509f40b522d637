// One run of `evidence`, which goes through the folders in this order: `reference` reads the document,
// `rules` checks it, `calls` finds real calls, `tally` holds them against it, and `tools` writes
// what they confirmed.
import { isError } from '../../model/finding.ts';
import { InputError } from '../../support/input-error.ts';
import { sum } from '../../support/lists.ts';
import { refuseUnknown, refuseUnknownOptions } from '../../support/options.ts';
import { addProbes } from './calls/probes.ts';
import { type ProbeOptions, readProbes } from './calls/read-probes.ts';
import { addRecordings, type RecordingOptions } from './calls/recordings.ts';
import { Router } from './calls/router.ts';
import { type Api, readReference } from './reference/read-reference.ts';
import type { EvidenceReport, OperationEvidence } from './report.ts';
import { checkDocument, evidenceRules } from './rules/catalogue.ts';
import type { EvidenceFinding } from './rules/rule.ts';
import { CallTally } from './tally/call-tally.ts';
import { fieldStatuses } from './tally/statuses.ts';
import { makeTools } from './tools/make-tools.ts';
import { EvidenceStore } from './tools/store.ts';

export interface EvidenceOptions extends ProbeOptions, RecordingOptions {
  /** The names of the operations to keep in the reference. By default all. */
  only?: readonly string[] | undefined;
  /** The ids of rules whose errors are to be warnings. */
  warn?: readonly string[] | undefined;
  /** The folder for the reference, the evidence and the tools. */
  out?: string | undefined;
  /** Make no call and write nothing: only say whether the tools in `out` hold for this document. */
  check?: boolean | undefined;
}

const OPTIONS = `recordings to routes mapping probes moreProbes baseUrl auth allowMethods timeout
  only warn out check`.split(/\s+/);

/** Gives the function that makes warnings of the errors of these rules. */
function softener(warn: readonly string[]): (finding: EvidenceFinding) => EvidenceFinding {
  const ids = evidenceRules.map(({ id }) => id);
  refuseUnknown('rule', warn, ids);
  if (warn.includes('duplicate-operation-name')) {
    throw new InputError(
      'duplicate-operation-name cannot be a warning: tools need distinct names.',
    );
  }
  return (finding) => (warn.includes(finding.code) ? { ...finding, severity: 'warning' } : finding);
}

function operationsOf(api: Api, { tallies }: CallTally): OperationEvidence[] {
  return api.reference.operations.map((operation) => {
    const { name, method, path } = operation;
    const tally = tallies.get(operation);
    const fields = tallies.size > 0 ? fieldStatuses(operation, tally, api) : [];
    return { name, method, path, calls: tally?.calls ?? 0, fields };
  });
}

export async function gather(
  document: string | object,
  options: EvidenceOptions,
): Promise<EvidenceReport> {
  refuseUnknownOptions('evidence', options, OPTIONS);
  const { only = [], warn = [], out, check } = options;
  if (check && out === undefined) throw new InputError('--check needs the folder, as --out DIR.');
  const soften = softener(warn);
  const api = await readReference(document, only);
  const { reference, hash } = api;
  const store = out === undefined ? undefined : new EvidenceStore(out, api);
  const ofDocument = checkDocument(api).map(soften);
  if (store && check) {
    const findings = [...ofDocument, ...store.check()];
    const [ok, operations] = [!findings.some(isError), operationsOf(api, new CallTally(api))];
    return { ok, hash, reference, calls: 0, unmatched: 0, unreadable: 0, operations, findings };
  }

  // Before anything can fail, so that no run leaves tools that were made for another reference.
  const outdated = store?.hasTools && !store.isCurrent ? store.check() : [];
  if (outdated.length > 0) store?.write({ ok: false });

  const list = await readProbes(api, options);
  const router = new Router(reference, list.baseUrl);
  const callTally = new CallTally(api);
  const recorded = await addRecordings(api, router, callTally, options);
  await addProbes(api, router, callTally, list, options);

  const calls = sum([...callTally.tallies.values()], (tally) => tally.calls);
  const findings = [
    ...ofDocument,
    ...callTally.findings.map(soften),
    ...(calls > 0 ? [] : outdated),
  ];
  const isBroken = findings.some(isError);
  const made = isBroken || recorded.unreadable > 0 ? undefined : makeTools(api, callTally);
  findings.push(...(made?.findings ?? []));
  const tools = made?.tools.mcp.length ? made.tools : undefined;
  const operations = operationsOf(api, callTally);
  const ok = !!tools;
  // A run that learnt nothing leaves the evidence about the same reference standing.
  const isKept = calls === 0 && !isBroken && store?.isCurrent;
  const called = operations.filter((operation) => operation.calls > 0);
  const files = isKept ? [] : store?.write({ ok, calls, operations: called, findings }, tools);
  return { ok, hash, reference, calls, ...recorded, operations, findings, tools, files };
}
