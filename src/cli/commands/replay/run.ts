import type { Config } from '../../../config/config-schema.ts';
import { loadConfig } from '../../../config/load-config.ts';
import { InputError } from '../../../support/input-error.ts';
import type { Contract } from '../../../contracts/types.ts';
import type { ReplayJob } from '../../../checks/replay/job.ts';
import { scopeOf, toReport } from '../../../checks/replay/report/report.ts';
import { renderReport } from '../../../checks/replay/report/text.ts';
import type { TalliedRun } from '../../../checks/replay/shards.ts';
import { withShifts } from '../../../checks/replay/report/shifts.ts';
import { type Comparison, toSummaries } from '../../../checks/replay/summaries.ts';
import { type ReadingOptions, tallyFiles } from '../../../checks/replay/tally-files.ts';
import type { Tally } from '../../../checks/replay/tally/tally.ts';
import { refuseUnreadable } from '../../../traffic/sources/list-recordings.ts';
import { finishCheck } from '../../reports/finish-check.ts';
import { keepHeapSmall, tuneOptimiser } from '../../v8-flags.ts';
import { jobOf } from './job.ts';
import { toCheckReport, writeOutputs } from './outputs.ts';
import { progressLine } from './progress.ts';
import type { Publisher } from './publisher.ts';
import type { ReplayFlags } from './flags.ts';

type ReplayedRun = TalliedRun & { shard?: unknown; publisher?: Publisher | undefined };

async function tallyOf(
  paths: string[],
  job: ReplayJob,
  flags: ReplayFlags,
  onListed: ReadingOptions['onListed'],
  publisher: Publisher | undefined,
  contracts?: readonly Contract[],
): Promise<Tally> {
  // The code that explains a rare violation is not worth optimising.
  tuneOptimiser(400_000);
  if (flags.stream !== undefined || flags.follow) {
    return (await import('./watch.ts')).watch(paths, job, flags, publisher, contracts);
  }
  const { threads, shard } = flags;
  const progress = progressLine(flags.progress);
  try {
    return await tallyFiles(paths, job, {
      threads,
      shard,
      contracts,
      onListed,
      onProgress: progress.show,
    });
  } finally {
    progress.clear();
  }
}

/** Only a follower publishes as it goes. */
async function publisherOf(
  comparisons: readonly Comparison[],
  flags: ReplayFlags,
  config: Config,
): Promise<Publisher | undefined> {
  const { follow, publish, environment } = flags;
  if (!follow || !publish || environment === undefined) return undefined;
  const { publishSummaries, withReceiverVersion } = await import('./environment.ts');
  return (await import('./publisher.ts')).startPublisher((tally) => {
    const summaries = withReceiverVersion(toSummaries(tally, comparisons), flags);
    return publishSummaries(summaries, environment, flags, config);
  });
}

async function check(paths: string[], flags: ReplayFlags, config: Config): Promise<ReplayedRun> {
  if (paths.length === 0 && flags.stream === undefined) {
    throw new InputError('Name the recordings to replay: files, folders, or - for standard input.');
  }
  // A wrong path is told before anything is said about pacts.
  refuseUnreadable(paths);
  // The code that reads the schemas is not worth optimising, since it is not needed again.
  tuneOptimiser();
  const { job, comparisons } = await jobOf(flags, config);
  const publisher = await publisherOf(comparisons, flags, config);
  // Traffic that is wrong in ever new ways would else take 250 MB on four threads.
  keepHeapSmall();
  const shifted = flags.baseline
    ? await (
        await import('../../../checks/replay/baseline.ts')
      ).compareWithBaseline(paths, job, flags)
    : undefined;
  let sizes: unknown;
  const read = (contracts?: readonly Contract[]): Promise<Tally> =>
    tallyOf(
      paths,
      job,
      flags,
      (listed) => (sizes = listed.map(({ size }) => size)),
      publisher,
      contracts,
    );
  const tally =
    (flags.receiver ?? flags.pydantic ?? flags.command ?? flags.handler) === undefined
      ? await read()
      : await (await import('../../../checks/replay/own-code.ts')).withOwnCode(job, flags, read);
  const tallied = { tally, scope: { ...scopeOf(job), shifted }, comparisons };
  if (!flags.shard) return { ...tallied, publisher };
  const { toShardRecord } = await import('../../../checks/replay/shards.ts');
  const shard = await toShardRecord(flags.shard, tallied, job, sizes);
  // One shard cannot tell that a route or a reply is absent from them all.
  return { ...tallied, scope: { ...tallied.scope, contracted: [] }, shard };
}

export async function run(paths: string[], flags: ReplayFlags): Promise<void> {
  const { environment, publish } = flags;
  if (publish && environment === undefined) {
    throw new InputError('--publish needs --environment: where was this traffic recorded?');
  }
  if (flags.follow && (flags.shard || flags.merge)) {
    throw new InputError('--follow cannot be used with --shard or --merge.');
  }
  if (flags.failOnShift && !flags.baseline) {
    throw new InputError('--fail-on-shift needs --baseline: what is it to be compared with?');
  }
  const config = await loadConfig(flags);
  const { tally, scope, comparisons, shard, publisher }: ReplayedRun = flags.merge
    ? (await import('../../../checks/replay/shards.ts')).mergeShards(paths)
    : await check(paths, flags, config);
  if (publish && !scope.isSummarised) {
    throw new InputError('To publish what is merged, give --environment to the shards too.');
  }
  const report = toReport(tally, {
    ...scope,
    minCoverage: flags.shard ? undefined : flags.minCoverage,
  });
  const summaries = scope.isSummarised
    ? (await import('./environment.ts')).withReceiverVersion(toSummaries(tally, comparisons), flags)
    : undefined;
  try {
    await writeOutputs(report, tally, flags);
    await publisher?.finish();
    // The windows of a group's workers overlap, so only their total counts all of the traffic.
    if (publish && environment !== undefined && (!publisher || flags.group !== undefined)) {
      const { publishSummaries } = await import('./environment.ts');
      await publishSummaries(
        withShifts(summaries ?? [], report.shifts),
        environment,
        flags,
        config,
      );
    }
  } finally {
    // A long replay's findings are not lost because a file or the broker could not be reached.
    finishCheck(flags, toCheckReport(report), { ...report, summaries, shard }, () =>
      renderReport(report, summaries),
    );
  }
}
