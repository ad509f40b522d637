import { contractFolders, loadConfig } from '../config/load-config.ts';
import { InputError } from '../finding/input-error.ts';
import { indexPublished } from '../pact/published.ts';
import type { Judged } from './broker/results.ts';
import { type Case, createCases } from './case.ts';
import { conclude } from './conclude.ts';
import { loadPacts } from './load-pacts.ts';
import type { VerifyOptions } from './options.ts';
import { schemasOfContracts } from './own-schemas.ts';
import { type Job, planJobs } from './plan.ts';
import { loadProver } from './prover.ts';
import { type InteractionReport, NotPublished, reportOf, type VerifyReport } from './report.ts';
import { createSampler } from './sampler.ts';
import { DEFAULT_CONCURRENCY, resolveSampling, wholeNumber } from './sampling.ts';
import { gatherSchemas } from './sender-schemas.ts';
import { functionSender } from './senders/function-sender.ts';
import { openSenders } from './senders/open-senders.ts';
import type { NoSource } from './senders/sender.ts';
import { readSends } from './sends.ts';
import { sectionNotices, withConfiguration } from './settings.ts';
import { createStates } from './states.ts';
import { createStock } from './stock/stock.ts';

/** One interaction, ready to be verified. */
export interface Check {
  case: Case;
  /** Whether its samples may be made while those of other such checks are. */
  isIndependent: boolean;
  run(): Promise<InteractionReport>;
}

/** A verification that is planned, and has made no sample yet. */
export interface Verification {
  checks: Check[];
  /** What is wrong before any check has run. */
  findings: VerifyReport['findings'];
  /** Reports on the checks that have run, and publishes if that was asked for. */
  finish(): Promise<VerifyReport>;
  close(): Promise<void>;
}

function isIndependent(plan: Job | NoSource): boolean {
  if ('finding' in plan) return true;
  const { interaction, source, concurrency } = plan;
  return interaction.states.length === 0 && !source.hasEffects && concurrency === undefined;
}

export async function planVerification(
  sender: string,
  given: VerifyOptions,
): Promise<Verification> {
  if (!sender || typeof sender !== 'string') throw new InputError('Name the sender to verify.');
  const config = await loadConfig(given.config);
  const options = withConfiguration(sender, given, config);
  const { waivers = [], headers } = options;
  const { timeoutMs } = resolveSampling(options);
  const concurrency = wholeNumber('concurrency', options.concurrency ?? DEFAULT_CONCURRENCY);
  const states = createStates(options);
  const sends = readSends(options.sends);
  const declaredOnly = (agent: string): boolean =>
    options.declaredOnly ?? config.senders?.[agent]?.declaredOnly === true;
  const fromContracts = schemasOfContracts(sender, sends.all);

  const { pacts, findings, link } = await loadPacts(sender, options, config);
  const interactions = pacts.flatMap((pact) => pact.interactions);
  const stock = createStock(pacts);
  const { keepSamples = true } = options;
  const sets = await link?.collectSamples({ ...config.record, keepSamples, headers });
  const onSample = sets?.add.bind(sets);
  const sampler = createSampler({ concurrency, states, stock, waivers, headers, onSample });
  const context = { agent: sender, interactions, stock, timeoutMs };
  const senders = [functionSender(sends), ...(await openSenders(options, context))];

  async function close(): Promise<void> {
    sampler.stop();
    await Promise.all([stock.close(), ...senders.map(async (each) => each.close?.())]);
  }

  try {
    const folder = contractFolders(options, config).schemas;
    const lister = senders.find((each) => each.schemas);
    const local = await gatherSchemas(sender, folder, fromContracts, lister, interactions);
    const schemas = local.schemas.length > 0 || !link ? local.schemas : await link.fetchSchemas();
    const published = indexPublished(schemas);
    const cases = createCases(pacts, published);
    const plans = planJobs(cases, { senders, sends, options });
    for (const [{ interaction }, plan] of plans) {
      if (interaction.origin === 'stock' && 'source' in plan) await stock.start(interaction);
    }
    const prove = await loadProver(cases, published, declaredOnly);

    const judged = new Map<Case, Judged>();
    async function run(each: Case, plan: Job | NoSource): Promise<InteractionReport> {
      const samples = 'finding' in plan ? plan : { job: plan, drawn: await sampler.run(plan) };
      const report = await conclude(each, samples, prove(each), waivers);
      const maxFailureRate = 'finding' in plan ? undefined : plan.sampling.maxFailureRate;
      judged.set(each, { case: each, report, maxFailureRate });
      return report;
    }

    async function finish(): Promise<VerifyReport> {
      const done = cases.flatMap((each) => judged.get(each) ?? []);
      const notices = [
        ...pacts.flatMap(({ fetched }) => fetched?.notices ?? []),
        ...local.notices,
        ...sectionNotices(sender, config),
      ];
      const report = reportOf(
        sender,
        done.map((each) => each.report),
        findings,
        notices,
      );
      try {
        const self = { schemas, waivers, declaredOnly: declaredOnly(sender) };
        const made = sets?.list(({ cases: [first], wanted }) => first?.tally.samples === wanted);
        notices.push(...((await link?.publish(done, made ?? [], self)) ?? []));
      } catch (error) {
        throw error instanceof InputError ? new NotPublished(report, error) : error;
      }
      return report;
    }

    const checks = [...plans].map(([each, plan]) => ({
      case: each,
      isIndependent: isIndependent(plan),
      run: () => run(each, plan),
    }));
    return { checks, findings, finish, close };
  } catch (error) {
    await close();
    throw error;
  }
}
