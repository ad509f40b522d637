import { isUtf8 } from 'node:buffer';
import type { Contract } from '../contract/types.ts';
import type { Route } from '../finding/finding.ts';
import { MAX_LINE_BYTES, parseLine } from '../traffic/read/parse-line.ts';
import { parseTime } from '../traffic/read/parse-time.ts';
import { type Chunk, linesOf, NEWLINE } from '../traffic/read/read-chunks.ts';
import { type Check, indexChecks } from './checks.ts';
import { filtersByTime, passesRoute, passesTime } from './filter.ts';
import { importContracts } from './import-contracts.ts';
import type { ReplayJob } from './job.ts';
import { Judge, type Judged, type OpenStream } from './judge.ts';
import { LineScanner } from './scan/line-scanner.ts';
import { bytes, REFUSED } from './scan/memory.ts';
import { Planner } from './scan/plan.ts';
import { addHistograms, histogramAt } from './tally/histogram.ts';
import { comparePlaces, type Place, streamOf, type StreamRow, widenWindow } from './tally/rows.ts';
import { Ledger, type Tally } from './tally/tally.ts';

const MAX_OPEN_STREAMS = 4096;
const RUN_BYTES = 256 * 1024;

const NO_TIME =
  'has no "time" that can be read without doubt, such as 2027-01-31T09:30:00Z, to filter by';

/** Checks lines and keeps their tally. */
export interface Engine {
  /** Checks whole lines, the first of which is at `first`, and gives their number. One call at a time. */
  feed(chunk: Chunk, first: Place): Promise<number>;
  /** What has been fed since the last call. */
  takeTally(): Tally;
}

function lineAfter({ order, file, line }: Place, lines: number): Place {
  return { order, file, line: line + lines };
}

/** Cuts a chunk after the last line that ends within RUN_BYTES, or after one longer line. */
function endOfRun(chunk: Buffer, start: number): number {
  if (chunk.length - start <= RUN_BYTES) return chunk.length;
  const end = chunk.lastIndexOf(NEWLINE, start + RUN_BYTES) + 1;
  return end > start ? end : chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
}

function newRow(stream: string, checks: Check[]): StreamRow {
  const reported = checks.filter(({ isSilent }) => !isSilent);
  const isExact = reported.some(({ contract }) => contract);
  const losses = isExact ? [] : reported.flatMap((check) => check.losses);
  const counts = { messages: 0, violations: 0, redacted: 0 };
  const first = { order: 0, file: '', line: 0 };
  return { stream, isChecked: reported.length > 0, ...counts, first, losses };
}

class LineEngine implements Engine {
  readonly #job: ReplayJob;
  readonly #checksOf: (route: Route) => Check[];
  readonly #needsTime: boolean;
  readonly #streams = new Map<string, OpenStream>();
  readonly #planner = new Planner();
  readonly #scanner = new LineScanner((route, side) => this.#open(route, side));
  #runs = 0;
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
    let { line } = first;
    for (let start = 0; start < chunk.length;) {
      const end = endOfRun(chunk, start);
      line += this.#checkRun(chunk.subarray(start, end), { ...first, line });
      start = end;
      if (this.#pending.length > 0) await Promise.all(this.#pending.splice(0));
      if (this.#streams.size > MAX_OPEN_STREAMS) this.#closeStreams();
    }
    return line - first.line;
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
    this.#scanner.forget();
  }

  #open({ from, to, type }: Route, side: string): OpenStream {
    const route = { from, to, type };
    const key = streamOf(route, side);
    let stream = this.#streams.get(key);
    if (!stream) {
      const passes = passesRoute(this.#job.filter, route);
      const checks = passes ? this.#checksOf(route) : [];
      const mustParse = checks.some(({ contract }) => contract) || (this.#job.drift && passes);
      const roots = checks.map(({ checkers }) => checkers.map(({ root }) => root));
      const plan = mustParse ? undefined : this.#planner.planOfChoices(roots);
      stream = { route, checks, row: passes ? newRow(key, checks) : undefined, plan, run: 0 };
      this.#streams.set(key, stream);
    }
    return stream;
  }

  /** Counts a message. False when it is not to be checked. */
  #admit(
    { row }: OpenStream,
    time: number | undefined,
    place: Place,
    isRedacted: boolean,
  ): boolean {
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
    if (isRedacted) row.redacted++;
    if (time === undefined) return true;
    widenWindow(row, time, time);
    if (timeline) row.timeline = addHistograms(row.timeline, histogramAt(time));
    return true;
  }

  /** Gives the number of lines. */
  #checkRun(run: Buffer, first: Place): number {
    // A run that is not all UTF-8 is rare, and the parser says which line is at fault.
    if (!this.#job.mapping && run.length <= MAX_LINE_BYTES && isUtf8(run)) {
      bytes.set(run);
      bytes[run.length] = NEWLINE;
      return this.#scanLines(run.length, first);
    }
    let lines = 0;
    for (const line of linesOf(run)) this.#parseLine(line, lineAfter(first, lines++));
    return lines;
  }

  #scanLines(end: number, first: Place): number {
    const scanner = this.#scanner;
    const run = ++this.#runs;
    let lines = 0;
    for (let start = 0; start < end; lines++) {
      let next = scanner.scan(start);
      const { stream } = scanner;
      if (next === REFUSED || stream === undefined) {
        next = bytes.indexOf(NEWLINE, start) + 1;
        this.#parseLine(bytes.subarray(start, next - 1), lineAfter(first, lines));
      } else if (scanner.isAccepted && stream.run === run && stream.row !== undefined) {
        stream.row.messages++;
        if (scanner.isRedacted) stream.row.redacted++;
      } else this.#takeScanned(stream, lineAfter(first, lines));
      start = next;
    }
    return lines;
  }

  #takeScanned(stream: OpenStream, place: Place): void {
    const scanner = this.#scanner;
    const time = this.#needsTime ? parseTime(scanner.time()) : undefined;
    if (!this.#admit(stream, time, place, scanner.isRedacted)) return;
    // Where times do not matter, the stream's further messages in this run only need counting.
    if (!this.#needsTime) stream.run = this.#runs;
    if (!scanner.isAccepted)
      this.#check(stream, { body: scanner.body(), redacted: [], place, time });
  }

  #parseLine(line: Buffer, place: Place): void {
    const message = parseLine(line, this.#job.mapping);
    if (!message) return;
    if ('reason' in message) return this.#ledger.addUnreadable(place, message.reason);
    const { body, redacted, side } = message;
    const stream = this.#open(message, side);
    const time = this.#needsTime ? parseTime(message.time) : undefined;
    if (!this.#admit(stream, time, place, redacted.length > 0)) return;
    this.#check(stream, { body, redacted, place, time });
  }

  #check(stream: OpenStream, message: Judged): void {
    const pending = this.#judge.judge(stream, message);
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
