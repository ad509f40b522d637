import { contractFolders, type Folders, loadConfig } from '../config/load-config.ts';
import { checkWaivers } from '../finding/check-waivers.ts';
import { refuseUnknownOptions } from '../finding/unknown-options.ts';
import type { Waiver } from '../finding/waiver.ts';
import { readPublished } from '../pact/published-files.ts';
import { readPacts } from '../pact/read-pacts.ts';
import type { LogMapping } from '../traffic/read/log-mapping.ts';
import { toMoment } from './filter.ts';
import { expectationsOf, type ReplayJob } from './job.ts';
import { type ReplayReport, toReport } from './report/report.ts';
import { contractedRoutes } from './report/vanished.ts';
import { type ReadingOptions, tallyFiles } from './tally-files.ts';

type Names = string | readonly string[];

export interface ReplayOptions
  extends Partial<Folders>, Omit<ReadingOptions, 'shard'>, Pick<ReplayJob, 'values' | 'drift'> {
  /** The configuration file. By default agent-pact.yaml, if there is one. */
  config?: string;
  /** In place of those of the configuration. */
  waivers?: readonly Waiver[];
  /** In place of that of the configuration. */
  mapping?: LogMapping;
  from?: Names;
  to?: Names;
  type?: Names;
  since?: string | Date;
  until?: string | Date;
}

const OPTIONS: (keyof ReplayOptions)[] = [
  'pacts',
  'schemas',
  'config',
  'contracts',
  'waivers',
  'mapping',
  'from',
  'to',
  'type',
  'since',
  'until',
  'values',
  'drift',
  'threads',
  'onProgress',
];

const listOf = (names: Names | undefined): string[] => [names ?? []].flat();

export async function replay(paths: Names, options: ReplayOptions = {}): Promise<ReplayReport> {
  refuseUnknownOptions('replay', options, OPTIONS);
  checkWaivers(options.waivers);
  const { from, to, type, since, until, values, drift } = options;
  const config = await loadConfig(options.config);
  const folders = contractFolders(options, config);
  const job: ReplayJob = {
    expectations: readPacts(folders.pacts, { optional: !options.pacts }).flatMap(expectationsOf),
    published: await readPublished(folders.schemas, { optional: !options.schemas }),
    waivers: options.waivers ?? config.waivers,
    mapping: options.mapping ?? config.replay?.mapping,
    filter: {
      from: listOf(from),
      to: listOf(to),
      type: listOf(type),
      since: toMoment(since),
      until: toMoment(until),
    },
    values,
    drift,
  };
  return toReport(await tallyFiles(listOf(paths), job, options), contractedRoutes(job), drift);
}
