import type { Folders } from '../../config/config-schema.ts';
import { loadConfig } from '../../config/load-config.ts';
import { isContract } from '../../contracts/is-contract.ts';
import { InputError } from '../../support/input-error.ts';
import { refuseUnknownOptions } from '../../support/options.ts';
import { checkConversationRules } from '../../model/check-conversation-rules.ts';
import type { ConversationRule } from '../../model/rule.ts';
import type { Waiver } from '../../model/waiver.ts';
import { readPublished } from '../../contracts/pact/published-files.ts';
import { readPacts } from '../../contracts/pact/read-pacts.ts';
import { type LogMappings, MAPPED_FIELDS } from '../../traffic/sources/log-mapping.ts';
import { type BaselineOptions, compareWithBaseline } from './baseline.ts';
import { type FilterOptions, toFilter } from './filter.ts';
import { expectationsOf, type ReplayJob } from './job.ts';
import { type ReplayReport, scopeOf, toReport } from './report/report.ts';
import { type ReadingOptions, tallyFiles } from './tally-files.ts';

export interface ReplayOptions
  extends
    Partial<Folders>,
    FilterOptions,
    BaselineOptions,
    Omit<ReadingOptions, 'shard' | 'onListed'>,
    Pick<ReplayJob, 'values' | 'drift'> {
  /** The configuration file. By default agent-pact.yaml, if there is one. */
  config?: string;
  /** Added to those of the configuration. */
  waivers?: readonly Waiver[];
  /** In place of that of the configuration. */
  mapping?: LogMappings;
  /** In place of those of the configuration. */
  conversations?: readonly ConversationRule[];
  /** No conversation reaches beyond the recordings, so none is cut off. */
  whole?: boolean;
  /** From 0 to 1. The outcome is broken when a smaller share of the messages has a contract. */
  minCoverage?: number;
}

const OPTIONS: (keyof ReplayOptions)[] = [
  'pacts',
  'schemas',
  'config',
  'contracts',
  'waivers',
  'mapping',
  'conversations',
  'whole',
  'from',
  'to',
  'type',
  'since',
  'until',
  'minCoverage',
  'values',
  'drift',
  'baseline',
  'failOnShift',
  'threads',
  'onProgress',
];

const MAPPING_SETTINGS = [...MAPPED_FIELDS, 'bodyIsJsonText', 'where'];

export async function replay(
  paths: string | readonly string[],
  options: ReplayOptions = {},
): Promise<ReplayReport> {
  refuseUnknownOptions('replay', options, OPTIONS);
  for (const mapping of [options.mapping].flat())
    refuseUnknownOptions("replay's mapping", mapping, MAPPING_SETTINGS);
  const { contracts = [], values, drift, minCoverage } = options;
  if (
    minCoverage !== undefined &&
    !(typeof minCoverage === 'number' && minCoverage >= 0 && minCoverage <= 1)
  ) {
    throw new InputError("replay's minCoverage must be a number from 0 to 1.");
  }
  if (!Array.isArray(contracts) || !contracts.every(isContract)) {
    throw new InputError("replay's contracts must be a list of what contract() returns.");
  }
  checkConversationRules(options.conversations ?? []);
  const config = await loadConfig(options);
  const job: ReplayJob = {
    expectations: readPacts(config.pacts, { optional: !options.pacts }).flatMap(expectationsOf),
    published: await readPublished(config.schemas, { optional: !options.schemas }),
    waivers: config.waivers,
    contractsModule: options.contracts ? undefined : config.contracts,
    mapping: options.mapping ?? config.replay?.mapping,
    names: config.replay?.names,
    conversations: options.conversations ?? config.conversations,
    isWhole: options.whole,
    isSampled: (config.record?.sample ?? 1) < 1,
    filter: toFilter(options),
    values,
    drift,
  };
  const shifted = await compareWithBaseline([paths].flat(), job, options);
  const tally = await tallyFiles([paths].flat(), job, options);
  return toReport(tally, { ...scopeOf(job), minCoverage, shifted });
}
