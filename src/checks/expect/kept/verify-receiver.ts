import { type BrokerClient, openBroker, path } from '../../../broker/client/broker.ts';
import { detectVersion, findVersion } from '../../../broker/client/build.ts';
import { requireConnection } from '../../../broker/client/connection.ts';
import type { KeptSamplesQuery } from '../../../broker/protocol/kept-samples.ts';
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
import { InputError } from '../../../support/input-error.ts';
import { groupBy } from '../../../support/lists.ts';
import { nameAt } from '../../../support/shape.ts';
import { refuseUnknownOptions } from '../../../support/options.ts';
import type { Waiver } from '../../../model/waiver.ts';
import type { Pact } from '../../../contracts/pact/model.ts';
import { type Handlers, ReceiverCode } from './receiver-code.ts';
import { checkBrokerOptions, narrowing, type ReceiverBrokerOptions } from './settings.ts';
import { count } from '../../../support/text.ts';
import type { Outcome } from '../../../model/outcome.ts';
import { parseFetchedPact } from '../../../broker/client/verification.ts';
import { isPublishing } from '../../../broker/client/run-mode.ts';
import { type ReceiverReport, ValidationsNotPublished } from './report.ts';
import { noSamples, type ReceiverRun, judgeRoute } from './judge-route.ts';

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
  for (const { each, all } of work) for (const stated of all) await judgeRoute(stated, each, run);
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
