import { type BrokerClient, openBroker, path } from '../../../broker/client/broker.ts';
import { detectVersion, findVersion } from '../../../broker/client/build.ts';
import { requireConnection } from '../../../broker/client/connection.ts';
import type { KeptSamplesQuery, Validation } from '../../../broker/protocol/kept-samples.ts';
import { fetchKeptSamples, publishValidations } from '../../../broker/client/validations.ts';
import { loadConfig } from '../../../config/load-config.ts';
import type { Contract } from '../../../contracts/types.ts';
import { importContracts } from '../../../contracts/import-contracts.ts';
import {
  type OwnCode,
  type OwnCodeOptions,
  startOwnCode,
} from '../../../contracts/receiver-program/own-code.ts';
import { readPacts } from '../../../contracts/pact/read-pacts.ts';
import { atRoot, type Finding } from '../../../model/finding.ts';
import { InputError, messageOf } from '../../../support/input-error.ts';
import { groupBy, sum } from '../../../support/lists.ts';
import { nameAt } from '../../../support/shape.ts';
import { refuseUnknownOptions } from '../../../support/options.ts';
import type { Waiver } from '../../../model/waiver.ts';
import type { Pact } from '../../../contracts/pact/model.ts';
import { canonicalHash } from '../../../support/canonical.ts';
import {
  counts,
  judgeSamples,
  type SampleFinding,
  type SenderVersion,
  setsFor,
} from './judge-samples.ts';
import { type Handlers, ReceiverCode, type StatedReception } from './receiver-code.ts';
import { checkBrokerOptions, narrowing, type ReceiverBrokerOptions } from './settings.ts';
import { count } from '../../../support/text.ts';
import type { Outcome } from '../../../model/outcome.ts';
import { parseFetchedPact } from '../../../broker/client/verification.ts';
import { isPublishing } from '../../../broker/client/run-mode.ts';

export interface VerifyReceiverOptions extends KeptSamplesQuery, OwnCodeOptions {
  /** The receiver's own contracts, as a list or as the exports of their module. By default the configuration's. */
  contracts?: readonly Contract[] | Record<string, unknown>;
  /** By the type of the message, so `T.result` for a reply. Each gets it parsed and upgraded. */
  handlers?: Handlers;
  broker?: ReceiverBrokerOptions;
  /** The configuration file. */
  config?: string;
  /** In addition to those of the configuration. */
  waivers?: readonly Waiver[];
}

/** What became of the samples of one type that one version of a sender kept. */
export interface SamplesReport {
  sender: string;
  senderVersion: string;
  receiver: string;
  type: string;
  states: string[];
  ok: boolean;
  outcome: Outcome;
  /** Another version of the sender is live and this one is not, so its outcome does not count. */
  pending: boolean;
  samples: number;
  failed: number;
  /** Samples that a mask kept from the receiver's own rules. They are not among `failed`. */
  masked: number;
  findings: SampleFinding[];
}

export interface ReceiverReport {
  ok: boolean;
  outcome: Outcome;
  receiver: string;
  /** Absent when no published version was held against the contracts. */
  version?: string;
  routes: SamplesReport[];
  /** Why something could not be checked. */
  findings: Finding[];
  /** Remarks that are no part of the verdict, such as what was published. */
  notices: string[];
}

/** The broker did not take the validations. */
export class ValidationsNotPublished extends InputError {
  readonly report: ReceiverReport;

  constructor(report: ReceiverReport, cause: unknown) {
    super(`The validations were not published: ${messageOf(cause)}`, { cause });
    this.report = report;
  }
}

const OPTIONS = [
  'contracts',
  'handlers',
  'broker',
  'config',
  'waivers',
  'sender',
  'senderVersion',
  'command',
  'pydantic',
  'handler',
  'python',
];

/** The pacts of a receiver's version, by their senders. */
async function pactsOf(
  broker: BrokerClient,
  receiver: string,
  version: string,
  senders: Iterable<string>,
): Promise<Map<string, Pact>> {
  const pacts = new Map<string, Pact>();
  for (const sender of senders) {
    const url = path`/pacts/provider/${sender}/consumer/${receiver}/version/${version}`;
    const document = await broker.find(url);
    if (document) pacts.set(sender, parseFetchedPact({ url, document }));
  }
  return pacts;
}

function noSamples(subject: string, sender = 'its sender'): Finding {
  const fix = `Verify ${sender} with --publish, and let it keep its samples.`;
  return atRoot('no-samples', `The broker keeps no samples ${subject}.`, fix);
}

function noContract({ route }: StatedReception): Finding {
  const message = `${route.type} from ${route.from} was not checked: no contract was given for it.`;
  return atRoot(
    'no-contract',
    message,
    'Give its contract too. A model must be the one that the pact was written from.',
  );
}

/** What the judging of all samples goes by, and what it has found so far. */
interface ReceiverRun extends Pick<ReceiverReport, 'routes' | 'findings'> {
  waivers: readonly Waiver[];
  versions: readonly SenderVersion[];
  validations: Validation[];
}

async function judge(
  stated: StatedReception,
  version: SenderVersion,
  run: ReceiverRun,
): Promise<void> {
  const { route, reception, states, needsCode } = stated;
  const sets = reception ? setsFor(reception, version) : [];
  if (!reception || sets.length === 0) {
    const subject = `of ${route.type} from ${route.from} ${version.version}`;
    if (needsCode && counts(version, run.versions)) {
      run.findings.push(reception ? noSamples(subject, route.from) : noContract(stated));
    }
    return;
  }
  // A run without the handler must not take back what the handler found.
  const by = canonicalHash(['verifyReceiver', !!(reception.handle ?? reception.isHandled)]);
  const verdict = await judgeSamples(reception, sets, run.waivers, by);
  run.validations.push(...verdict.validations);
  const { samples, rejected, misshapen, masked, findings } = verdict;
  const tolerated = sum(sets, ({ made, toleratedFailureRate = 0 }) => made * toleratedFailureRate);
  const ok = rejected === 0 && misshapen <= tolerated;
  run.routes.push({
    sender: route.from,
    senderVersion: version.version,
    receiver: route.to,
    type: route.type,
    states,
    ok,
    outcome: ok ? 'holds' : 'broken',
    pending: !counts(version, run.versions),
    samples,
    failed: rejected + misshapen,
    masked,
    findings,
  });
}

function outcomeOfRun({ routes, findings }: ReceiverRun): Outcome {
  if (routes.some(({ ok, pending }) => !ok && !pending)) return 'broken';
  return findings.length === 0 && routes.some(({ ok }) => ok) ? 'holds' : 'undecided';
}

/**
 * Runs a receiver's real validators, and any handlers, on the samples that its senders have kept in
 * a broker. A rejected sample is in the report; only a run that cannot be made rejects.
 */
export async function verifyReceiver(
  receiver: string,
  options: VerifyReceiverOptions = {},
): Promise<ReceiverReport> {
  nameAt(receiver, "A receiver's name");
  refuseUnknownOptions('verifyReceiver', options, OPTIONS);
  const program = await startOwnCode(options);
  try {
    return await verifyWith(receiver, options, program);
  } finally {
    await program?.close();
  }
}

async function verifyWith(
  receiver: string,
  options: VerifyReceiverOptions,
  program: OwnCode | undefined,
): Promise<ReceiverReport> {
  const config = await loadConfig(options);
  const module = !program && config.contracts;
  const contracts = options.contracts ?? (module && (await importContracts(module)));
  if (!contracts && !program)
    throw new InputError(
      "Give the receiver's contracts, or name their module as `contracts` in agent-pact.yaml. For another language, give --pydantic or --command.",
    );
  const code = new ReceiverCode(receiver, contracts, options.handlers, program);
  checkBrokerOptions(options.broker);
  const [given, query] = [options.broker || {}, narrowing(options)];
  const broker = openBroker(requireConnection(given, config.broker));
  const isNamed = isPublishing(given) || given.version !== undefined;
  const wanted = isNamed ? detectVersion(given.version) : findVersion();

  const versions = await fetchKeptSamples(broker, receiver, query);
  if (!versions) {
    throw new InputError(`${broker.baseUrl} keeps no samples. Only agent-pact's own broker does.`);
  }
  const bySender = groupBy(versions, ({ sender }) => sender);
  const pacts = wanted ? await pactsOf(broker, receiver, wanted, bySender.keys()) : undefined;
  const version = isNamed || pacts?.size ? wanted : undefined;
  if (isNamed && bySender.size > 0 && !pacts?.size) {
    throw new InputError(
      `${receiver} ${wanted} has published no pact with ${[...bySender.keys()].join(' or ')}, so nothing shows that these are its contracts. Publish that version first.`,
    );
  }
  // All contracts are held against the pacts before any is run.
  // A program knows no schemas, so until its version is published it goes by the pacts on disk.
  const written =
    program && version === undefined ? readPacts(config.pacts, { optional: true }) : undefined;
  const work = versions.map((each) => {
    if (version === undefined && !written) return { each, all: code.receptionsOfAny(each.sender) };
    const pact =
      pacts?.get(each.sender) ??
      written?.find(({ consumer, provider }) => consumer === receiver && provider === each.sender);
    return { each, all: pact ? code.receptionsOf(pact, version ?? 'on disk') : [] };
  });

  const { waivers } = config;
  const run: ReceiverRun = { waivers, versions, routes: [], findings: [], validations: [] };
  for (const { each, all } of work) for (const stated of all) await judge(stated, each, run);
  const { routes, findings, validations } = run;
  if (routes.length + findings.length === 0) {
    const of = [query.sender, query.senderVersion].filter(Boolean).join(' ');
    findings.push(
      noSamples(`${of && `of ${of} `}for these contracts of ${receiver}`, query.sender),
    );
  }
  const outcome = outcomeOfRun(run);
  const notices: string[] = [];
  const report = { ok: outcome === 'holds', outcome, receiver, version, routes, findings, notices };

  if (version !== undefined && isPublishing(given) && validations.length > 0) {
    await publishValidations(broker, receiver, version, validations).catch((cause: unknown) => {
      throw new ValidationsNotPublished(report, cause);
    });
    notices.push(
      `Published ${count(validations.length, 'validation')} of ${receiver} ${version} to ${broker.baseUrl}.`,
    );
  }
  return report;
}
