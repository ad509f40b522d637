import { loadConfig } from '../../../config/load-config.ts';
import { InputError } from '../../../finding/input-error.ts';
import type { ReplayJob } from '../../../replay/job.ts';
import { toReport } from '../../../replay/report/report.ts';
import { renderReport } from '../../../replay/report/text.ts';
import { contractedRoutes } from '../../../replay/report/vanished.ts';
import { tallyFiles } from '../../../replay/tally-files.ts';
import type { Tally } from '../../../replay/tally/tally.ts';
import { finish } from '../../output.ts';
import type { ReplayFlags } from './define.ts';
import { jobOf } from './job.ts';
import { progressLine } from './progress.ts';

async function tallyOf(paths: string[], job: ReplayJob, flags: ReplayFlags): Promise<Tally> {
  if (flags.stream !== undefined) {
    return (await import('./run-stream.ts')).runStream(flags.stream, job, flags);
  }
  if (paths.length === 0) {
    throw new InputError('Name the recordings to replay: files, folders, or - for standard input.');
  }
  const { threads, shard } = flags;
  const progress = progressLine(flags.progress);
  try {
    return await tallyFiles(paths, job, { threads, shard, onProgress: progress.show });
  } finally {
    progress.clear();
  }
}

export async function runReplay(paths: string[], flags: ReplayFlags): Promise<void> {
  const job = await jobOf(flags, await loadConfig(flags.config));
  const tally = await tallyOf(paths, job, flags);
  const report = toReport(tally, flags.shard ? [] : contractedRoutes(job));
  finish(report.outcome, flags, report, () => renderReport(report));
}
