import type { Contract } from '../contract/types.ts';
import type { Route } from '../finding/finding.ts';
import { parseLine } from '../traffic/read/parse-line.ts';
import { parseTime } from '../traffic/read/parse-time.ts';
import { type Chunk, linesOf } from '../traffic/read/read-chunks.ts';
import { type Check, indexChecks } from './checks.ts';
import { filtersByTime, passesRoute, passesTime } from './filter.ts';
import { importContracts } from './import-contracts.ts';
import type { ReplayJob } from './job.ts';
import { Judge, type OpenStream } from './judge.ts';
import { addHistograms, histogramAt } from './tally/histogram.ts';
import { comparePlaces, type Place, streamOf, type StreamRow, widenWindow } from './tally/rows.ts';
import { Ledger, type Tally } from './tally/tally.ts';

const MAX_OPEN_STREAMS = 4096;

const NO_TIME =
  'has no "time" that can be read without doubt, such as 2027-01-31T09:30:00Z, to filter by';

/** Checks lines and keeps their tally. */
export interface Engine {
  /** Checks whole lines, the first of which is at `first`, and gives their number. One call at a time. */
  feed(chunk: Chunk, first: Place): Promise<number>;
  /** What has been fed since the last call. */
  takeTally(): Tally;
}

function newRow(stream: string, checks: Check[], first: Place): StreamRow {
  const reported = checks.filter(({ isSilent }) => !isSilent);
  const isExact = reported.some(({ contract }) => contract);
  const losses = isExact ? [] : reported.flatMap((check) => check.losses);
  const counts = { messages: 0, violations: 0, redacted: 0 };
  return { stream, isChecked: reported.length > 0, ...counts, first, losses };
}

class LineEngine implements Engine {
  readonly #job: ReplayJob;
  readonly #checksOf: (route: Route) => Check[];
  readonly #needsTime: boolean;
  readonly #streams = new Map<string, OpenStream>();
  #ledger = new Ledger();
  #judge: Judge;
  #pending: Promise<void>[] = [];

  constructor(job: ReplayJob, contracts: readonly Contract[]) {
    this.#job = job;
    this.#checksOf = indexChecks(job, contracts);
    this.#judge = new Judge(job, this.#ledger, undefined);
    const isSummarised = job.expectations.some(({ content }) => content);
    this.#needsTime = filtersByTime(job.filter) || !!job.timeline || isSummarised;
  }

  async feed(chunk: Chunk, first: Place): Promise<number> {
    if ('reason' in chunk) {
      this.#ledger.addUnreadable(first, chunk.reason);
      return 1;
    }
    let lines = 0;
    for (const line of linesOf(chunk))
      this.#checkLine(line, { ...first, line: first.line + lines++ });
    await Promise.all(this.#pending.splice(0));
    if (this.#streams.size > MAX_OPEN_STREAMS) this.#closeStreams();
    return lines;
  }

  takeTally(): Tally {
    this.#closeStreams();
    const tally = this.#ledger.toTally();
    this.#ledger = new Ledger();
    this.#judge = new Judge(this.#job, this.#ledger, undefined);
    return tally;
  }

  #closeStreams(): void {
    for (const { row } of this.#streams.values()) if (row?.messages) this.#ledger.streams.add(row);
    this.#streams.clear();
  }

  #open({ from, to, type }: Route, side: string, first: Place): OpenStream {
    const route = { from, to, type };
    const key = streamOf(route, side);
    let stream = this.#streams.get(key);
    if (!stream) {
      const passes = passesRoute(this.#job.filter, route);
      const checks = passes ? this.#checksOf(route) : [];
      stream = { route, checks, row: passes ? newRow(key, checks, first) : undefined };
      this.#streams.set(key, stream);
    }
    return stream;
  }

  /** Counts a message. False when it is not to be checked. */
  #admit({ row }: OpenStream, time: number | undefined, place: Place): boolean {
    const { filter, timeline } = this.#job;
    if (row && time === undefined && filtersByTime(filter)) {
      this.#ledger.addUnreadable(place, NO_TIME);
      return false;
    }
    if (!row || (time !== undefined && !passesTime(filter, time))) {
      this.#ledger.filtered++;
      return false;
    }
    if (row.messages++ === 0 || comparePlaces(place, row.first) < 0) row.first = place;
    if (time === undefined) return true;
    widenWindow(row, time, time);
    if (timeline) row.timeline = addHistograms(row.timeline, histogramAt(time));
    return true;
  }

  #checkLine(line: Buffer, place: Place): void {
    const message = parseLine(line, this.#job.mapping);
    if (!message) return;
    if ('reason' in message) return this.#ledger.addUnreadable(place, message.reason);
    const stream = this.#open(message, message.side, place);
    const time = this.#needsTime ? parseTime(message.time) : undefined;
    if (!this.#admit(stream, time, place)) return;
    const { body, redacted } = message;
    if (stream.row && redacted.length > 0) stream.row.redacted++;
    const pending = this.#judge.judge(stream, { body, redacted, place, time });
    if (pending) this.#pending.push(pending);
  }
}

/** `contracts` check their types on every route, beside those of the job's module. */
export async function createEngine(
  job: ReplayJob,
  contracts: readonly Contract[] = [],
): Promise<Engine> {
  const imported = job.contractsModule ? await importContracts(job.contractsModule) : [];
  return new LineEngine(job, [...contracts, ...imported]);
}
