import { costOf, type SampleSet } from '../../broker/protocol/kept-samples.ts';
import { loadConfig } from '../../config/load-config.ts';
import type { Contract } from '../../contracts/types.ts';
import { InputError } from '../../support/input-error.ts';
import { importContracts } from '../../contracts/import-contracts.ts';
import { indexPublished } from '../../contracts/pact/published.ts';
import type { JudgedInteraction } from './broker/results.ts';
import { type SenderPact, type VerifyCase, createCases } from './case.ts';
import { conclude } from './conclude.ts';
import { refuseIfNotRun } from './could-not-run.ts';
import { loadPacts } from './load-pacts.ts';
import type { VerifyOptions } from './options.ts';
import { schemasOfContracts } from './own-schemas.ts';
import { allotCalls, planJobs, type SamplingJob, type SamplingPlan } from './plan.ts';
import { loadProver } from './prover.ts';
import { type InteractionReport, NotPublished, reportOf, type VerifyReport } from './report.ts';
import { createSampler, type Sampler } from './sampler.ts';
import { DEFAULT_CONCURRENCY, resolveSampling } from './sampling.ts';
import { gatherSchemas } from './sender-schemas.ts';
import { functionSender } from './senders/function-sender.ts';
import { openSenders } from './senders/open-senders.ts';
import type { Sender } from './senders/sender.ts';
import { readSends, refuseOtherKind } from './sends.ts';
import { sectionNotices, withConfiguration } from './settings.ts';
import { StateChanger } from './states.ts';
import { Stock } from './stock/stock.ts';
import { unexpectedNotices } from './unexpected.ts';
import { wholeNumber } from '../../support/options.ts';

/** One interaction, ready to be verified. */
export interface InteractionCheck {
  case: VerifyCase;
  /** Whether its samples may be made while those of other such checks are. */
  isIndependent: boolean;
  run(): Promise<InteractionReport>;
}

/** A verification that is planned, and has made no sample yet. */
export interface Verification {
  checks: InteractionCheck[];
  jobs: SamplingJob[];
  sampler: Sampler;
  /** What is wrong before any check has run. */
  findings: VerifyReport['findings'];
  /** Reports on the checks that have run, and publishes if that was asked for. */
  finish(): Promise<VerifyReport>;
  /** Ends the senders. If the run did not finish, it publishes the samples that were made. */
  close(): Promise<void>;
}

/** What an agent's own schemas add to the pacts. No result of these is published. */
export interface DerivedPacts {
  pacts: SenderPact[];
  /** The validators of those schemas. They never stand for the code of a pact's receiver. */
  contracts: Contract[];
  sender: Sender;
}

function isIndependent(plan: SamplingPlan): boolean {
  if ('finding' in plan) return true;
  const { interaction, source, concurrency } = plan;
  return interaction.states.length === 0 && !source.hasEffects && concurrency === undefined;
}

/** The version by which later reports name this run, though it publishes nothing. */
async function localVersion({ broker }: VerifyOptions): Promise<string | undefined> {
  const { findVersion } = await import('../../broker/client/build.ts');
  return (broker || undefined)?.version ?? findVersion();
}

export async function planVerification(
  sender: string,
  given: VerifyOptions,
  derived?: DerivedPacts,
): Promise<Verification> {
  if (!sender || typeof sender !== 'string') throw new InputError('Name the sender to verify.');
  const config = await loadConfig(given);
  const options = withConfiguration(sender, given, config);
  if (config.contracts) options.contracts ??= await importContracts(config.contracts);
  const { waivers = [], headers, keepSamples = true } = options;
  const { timeoutMs } = resolveSampling(options);
  const concurrency = wholeNumber('concurrency', options.concurrency ?? DEFAULT_CONCURRENCY);
  const states = new StateChanger(options);
  const sends = readSends(options.sends);
  const declaredOnly = (agent: string): boolean =>
    options.declaredOnly ?? config.senders?.[agent]?.declaredOnly === true;
  const fromContracts = schemasOfContracts(sender, sends.all);

  const { pacts, findings, link } = await loadPacts(sender, options, config);
  const interactions = pacts.flatMap((pact) => pact.interactions);
  // Before any schema is written from such a contract.
  for (const each of interactions) refuseOtherKind(sends.find(each), each);
  const stock = new Stock(pacts);
  const cwd = given.command === undefined ? config.commandFolder : undefined;
  const context = { agent: sender, interactions, stock, timeoutMs, cwd };
  const senders = [
    ...(derived ? [derived.sender] : []),
    functionSender(sends),
    ...(await openSenders(options, context)),
  ];
  const closeSenders = (): Promise<unknown> =>
    Promise.all([stock.close(), ...senders.map(async (each) => each.close?.())]);

  try {
    const isOnePact = !link && pacts.length === 1 && pacts[0]?.file === config.pacts;
    const local = await gatherSchemas({
      agent: sender,
      folder: config.schemas,
      fromContracts: options.sends && fromContracts,
      lister: senders.find((each) => each.schemas),
      interactions,
      onlyPeer: isOnePact ? pacts[0]?.consumer : undefined,
    });
    const schemas = (await link?.schemasOfVersion(local.schemas)) ?? local.schemas;
    const published = indexPublished(schemas);
    const ofDerived = new Set(
      derived && createCases(derived.pacts, published, { waivers, contracts: derived.contracts }),
    );
    const cases = [...ofDerived, ...createCases(pacts, published, options)];
    const plans = planJobs(cases, { senders, sends, options });
    for (const [{ interaction }, plan] of plans) {
      if (interaction.origin === 'stock' && 'source' in plan) await stock.start(interaction);
    }
    const prove = await loadProver(cases, published, declaredOnly, !!link);
    const hasAllPacts = !isOnePact && !link?.isNarrowed;
    const notices = [
      ...pacts.flatMap(({ fetched }) => fetched?.notices ?? []),
      ...local.notices,
      ...senders.flatMap((each) => each.notices ?? []),
      ...sectionNotices(sender, config),
      ...unexpectedNotices({ sender, sends, schemas, cases, hasAllPacts }, config.pacts),
    ];

    const jobs = [...new Set(plans.values())].filter((plan) => 'source' in plan);
    const hasInputs = [options, ...sends.all].some(({ inputs }) => inputs);
    const inheriting = { sender, given, options, config, sends, link, prove, notices };
    const addToCache = hasInputs
      ? await (await import('./inheritance/inherit.ts')).inherit(jobs, inheriting)
      : undefined;
    const hasBrokerSets = (await link?.takesSamples()) ?? false;
    const version = link?.version ?? (hasInputs ? await localVersion(options) : undefined);
    // One id for the whole run, so that samples that serve several receivers are counted once.
    const origin = { run: crypto.randomUUID(), version, madeAt: new Date().toISOString() };
    // A run that publishes nothing still compares its samples with the live version's.
    const keeping = link || hasInputs ? await import('./broker/sample-sets.ts') : undefined;
    const sets =
      keeping && new keeping.SampleSets({ ...config.record, keepSamples, headers, origin });
    const sampler = createSampler({
      concurrency,
      states,
      stock,
      headers,
      spareCalls: allotCalls(jobs, options.maxCalls),
      onSample: sets?.add.bind(sets),
    });
    const self = {
      schemas,
      waivers,
      conversations: config.conversations,
      declaredOnly: declaredOnly(sender),
    };
    const judged = new Map<VerifyCase, JudgedInteraction>();
    let isFinished = false;

    async function run(each: VerifyCase, plan: SamplingPlan): Promise<InteractionReport> {
      const samples = 'finding' in plan ? plan : { job: plan, drawn: await sampler.run(plan) };
      const report = await conclude(each, samples, prove(each), hasBrokerSets && keepSamples);
      judged.set(each, { case: each, report });
      return report;
    }

    /** The inherited sets and the new ones. Those go to the cache folder, unless a broker will get them. */
    function saveSets(): SampleSet[] {
      if (!sets) return [];
      const made = sets.list(sampler.drawnOf, judged);
      if (!hasBrokerSets) addToCache?.(made);
      return [...jobs.flatMap(keeping.inheritedSets), ...made];
    }
    const publish = async (done: JudgedInteraction[], all: SampleSet[]): Promise<string[]> =>
      (await link?.publish(origin.run, done, hasBrokerSets ? all : [], self)) ?? [];

    async function finish(): Promise<VerifyReport> {
      for (const job of await sampler.settle()) {
        for (const each of job.cases) if (judged.has(each)) await run(each, job);
      }
      isFinished = true;
      const done = cases.flatMap((each) => judged.get(each) ?? []);
      const all = saveSets();
      const ofPacts = done.filter((each) => !ofDerived.has(each.case));
      if (link) {
        const { addShifts } = await import('./broker/live-shifts.ts');
        notices.push(...(await addShifts(ofPacts, all, link.fetchLive)));
      }
      const reports = done.map((each) => each.report);
      const report = {
        ...reportOf(sender, reports, findings, notices),
        ...costOf(jobs.map(sampler.drawnOf)),
      };
      refuseIfNotRun(report);
      try {
        notices.push(...(await publish(ofPacts, all)));
      } catch (error) {
        throw error instanceof InputError ? new NotPublished(report, error) : error;
      }
      return report;
    }

    /** A failed sample must be kept even from a run that was cut short. */
    async function publishUnfinished(): Promise<void> {
      await sampler.settle();
      const all = saveSets();
      if (hasBrokerSets && all.length > 0) await publish([], all);
    }

    async function close(): Promise<void> {
      sampler.stop();
      // The error that cut the run short is the one to tell.
      if (!isFinished) await publishUnfinished().catch(() => {});
      isFinished = true;
      await closeSenders();
    }

    const checks = [...plans].map(([each, plan]) => ({
      case: each,
      isIndependent: isIndependent(plan),
      run: () => run(each, plan),
    }));
    return { checks, jobs, sampler, findings, finish, close };
  } catch (error) {
    await closeSenders();
    throw error;
  }
}
