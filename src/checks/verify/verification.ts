import type { SampleSet } from '../../broker/protocol/kept-samples.ts';
import { loadConfig } from '../../config/load-config.ts';
import { InputError } from '../../support/input-error.ts';
import { importContracts } from '../../contracts/import-contracts.ts';
import { indexPublished } from '../../contracts/pact/published.ts';
import { addShifts } from './broker/live-shifts.ts';
import type { JudgedInteraction } from './broker/results.ts';
import { SampleSets } from './broker/sample-sets.ts';
import { type VerifyCase, createCases } from './case.ts';
import { conclude } from './conclude.ts';
import { refuseIfNotRun } from './could-not-run.ts';
import { loadPacts } from './load-pacts.ts';
import type { VerifyOptions } from './options.ts';
import { schemasOfContracts } from './own-schemas.ts';
import { type SamplingPlan, planJobs, spareCalls } from './plan.ts';
import { loadProver } from './prover.ts';
import { type InteractionReport, NotPublished, reportOf, type VerifyReport } from './report.ts';
import { createSampler } from './sampler.ts';
import { DEFAULT_CONCURRENCY, resolveSampling } from './sampling.ts';
import { gatherSchemas } from './sender-schemas.ts';
import { functionSender } from './senders/function-sender.ts';
import { openSenders } from './senders/open-senders.ts';
import { readSends } from './sends.ts';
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
  /** What is wrong before any check has run. */
  findings: VerifyReport['findings'];
  /** Reports on the checks that have run, and publishes if that was asked for. */
  finish(): Promise<VerifyReport>;
  /** Ends the senders. If the run did not finish, it publishes the samples that were made. */
  close(): Promise<void>;
}

function isIndependent(plan: SamplingPlan): boolean {
  if ('finding' in plan) return true;
  const { interaction, source, concurrency } = plan;
  return interaction.states.length === 0 && !source.hasEffects && concurrency === undefined;
}

export async function planVerification(
  sender: string,
  given: VerifyOptions,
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
  const stock = new Stock(pacts);
  const cwd = given.command === undefined ? config.commandFolder : undefined;
  const context = { agent: sender, interactions, stock, timeoutMs, cwd };
  const senders = [functionSender(sends), ...(await openSenders(options, context))];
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
    const cases = createCases(pacts, published, options);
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

    const keeping = { ...config.record, keepSamples, headers };
    const sets = await link?.collectSamples(keeping);
    // A run that publishes nothing still compares its samples with the live version's.
    const compared = sets ?? (link && new SampleSets(keeping));
    const sampler = createSampler({
      concurrency,
      states,
      stock,
      headers,
      spareCalls: spareCalls(plans.values(), options.maxCalls),
      onSample: compared?.add.bind(compared),
    });
    const self = { schemas, waivers, declaredOnly: declaredOnly(sender) };
    const judged = new Map<VerifyCase, JudgedInteraction>();
    const madeSets = (): SampleSet[] => sets?.list(sampler.drawnOf, judged) ?? [];
    let isFinished = false;

    async function run(each: VerifyCase, plan: SamplingPlan): Promise<InteractionReport> {
      const samples = 'finding' in plan ? plan : { job: plan, drawn: await sampler.run(plan) };
      const report = await conclude(each, samples, prove(each), sets !== undefined && keepSamples);
      const maxFailureRate = 'finding' in plan ? undefined : plan.sampling.maxFailureRate;
      judged.set(each, { case: each, report, maxFailureRate });
      return report;
    }

    async function finish(): Promise<VerifyReport> {
      for (const job of await sampler.settle()) {
        for (const each of job.cases) if (judged.has(each)) await run(each, job);
      }
      isFinished = true;
      const done = cases.flatMap((each) => judged.get(each) ?? []);
      if (link && compared) {
        const made = compared.list(sampler.drawnOf, judged);
        notices.push(...(await addShifts(done, made, link.fetchLive)));
      }
      const reports = done.map((each) => each.report);
      const report = reportOf(sender, reports, findings, notices);
      refuseIfNotRun(report);
      try {
        notices.push(...((await link?.publish(done, madeSets(), self)) ?? []));
      } catch (error) {
        throw error instanceof InputError ? new NotPublished(report, error) : error;
      }
      return report;
    }

    /** A failed sample must reach the broker even from a run that was cut short. */
    async function publishUnfinished(): Promise<void> {
      await sampler.settle();
      const made = madeSets();
      if (made.length > 0) await link?.publish([], made, self);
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
    return { checks, findings, finish, close };
  } catch (error) {
    await closeSenders();
    throw error;
  }
}
