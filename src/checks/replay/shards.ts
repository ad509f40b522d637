import { readJson } from '../../support/files/read-document.ts';
import { InputError } from '../../support/input-error.ts';
import { isObject } from '../../support/json.ts';
import { canonicalHash } from '../../support/canonical.ts';
import { fingerprintOf } from './fingerprint.ts';
import type { ReplayJob } from './job.ts';
import type { Shard } from './slices.ts';
import type { ReportScope } from './report/report.ts';
import type { Comparison } from './summaries.ts';
import { mergeTallies, type Tally } from './tally/tally.ts';

/** A tally, with all that it takes to report it once the contracts are out of reach. */
export interface TalliedRun {
  tally: Tally;
  scope: ReportScope;
  comparisons: Comparison[];
}

/** `shard` in the JSON report of one shard. */
interface ShardRecord extends Shard, TalliedRun {
  /** Equal for shards that checked the same recordings in the same way. */
  run: string;
  /** Of `tally`, so that a report that was edited is not merged. */
  checksum: string;
}

/** `sizes` are those of all the recordings, which decide where the shards meet. */
export async function toShardRecord(
  shard: Shard,
  tallied: TalliedRun,
  job: ReplayJob,
  sizes: unknown,
): Promise<ShardRecord> {
  const run = await fingerprintOf(job, [sizes, shard.count]);
  return { ...shard, run, checksum: canonicalHash(tallied.tally), ...tallied };
}

function readShardRecord(file: string): ShardRecord {
  const report = readJson(file);
  const record = isObject(report) ? report.shard : undefined;
  if (isObject(record) && record.scope && record.checksum === canonicalHash(record.tally)) {
    return record as unknown as ShardRecord;
  }
  throw new InputError(`${file}: is not a report as \`replay --shard i/n --json\` writes it`);
}

/** The outcome of the whole run. It refuses reports that are not each of its shards once. */
export function mergeShards(files: readonly string[]): TalliedRun {
  const records = files.map(readShardRecord);
  const [first] = records;
  if (!first) throw new InputError('Name the JSON reports of the shards to merge.');
  const fileOf = new Map<number, string>();
  for (const [position, { index, count, run }] of records.entries()) {
    const file = files[position] ?? '';
    if (run !== first.run) {
      throw new InputError(
        `${files[0]} and ${file} differ in their recordings, contracts, options or number of shards.`,
      );
    }
    const twin = fileOf.get(index);
    if (twin) throw new InputError(`${twin} and ${file} are both shard ${index}/${count}.`);
    fileOf.set(index, file);
  }
  for (let index = 1; index <= first.count; index++) {
    if (!fileOf.has(index))
      throw new InputError(`The report of shard ${index}/${first.count} is missing.`);
  }
  const { scope, comparisons } = first;
  return { scope, comparisons, tally: mergeTallies(records.map(({ tally }) => tally)) };
}
