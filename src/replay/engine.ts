import { isUtf8 } from 'node:buffer';
import type { Contract } from '../contract/types.ts';
import type { Route } from '../finding/finding.ts';
import type { Outline } from '../schema/diagnosis/outline.ts';
import { parseLine } from '../traffic/read/parse-line.ts';
import { parseTime } from '../finding/parse-time.ts';
import { type Chunk, linesOf, NEWLINE } from '../traffic/read/read-chunks.ts';
import { type Check, indexChecks } from './checks.ts';
import { filtersByTime, passesRoute } from './filter.ts';
import { importContracts } from './import-contracts.ts';
import type { ReplayJob } from './job.ts';
import { type Judged, OpenStream, type Setting } from './open-stream.ts';
import type { Sampler } from './sample.ts';
import { LineScanner } from './scan/line-scanner.ts';
import { bytes, MAX_SCANNED_BYTES, REFUSED } from './scan/memory.ts';
import { Planner } from './scan/plan.ts';
import { type Place, streamOf } from './tally/rows.ts';
import { Ledger, type Tally } from './tally/tally.ts';

const MAX_OPEN_STREAMS = 2048;
const MAX_NEW_STREAMS = 256;
const RUN_BYTES = 256 * 1024;
const NOTHING_REDACTED: readonly string[] = [];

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

/** The scanner's last line. Its body must be asked for before the next line is scanned. */
class ScannedMessage implements Judged {
  readonly redacted = NOTHING_REDACTED;
  readonly outline: Outline | undefined;
  readonly place: Place;
  readonly time: number | undefined;
  readonly #scanner: LineScanner<OpenStream>;
  #body: unknown;

  constructor(scanner: LineScanner<OpenStream>, place: Place, time: number | undefined) {
    this.#scanner = scanner;
    this.outline = scanner.outline();
    this.place = place;
    this.time = time;
  }

  get isParsed(): boolean {
    return this.#body !== undefined;
  }

  get body(): unknown {
    if (this.#body === undefined) this.#body = this.#scanner.body();
    return this.#body;
  }
}

class LineEngine implements Engine {
  readonly #setting: Setting;
  readonly #checksOf: (route: Route) => Check[];
  readonly #needsTime: boolean;
  readonly #streams = new Map<string, OpenStream>();
  readonly #scanner = new LineScanner((route, side) => this.#open(route, side));
  readonly #pending: Promise<void>[] = [];
  #runs = 0;
  #newStreams = 0;

  constructor(job: ReplayJob, contracts: readonly Contract[], sampler: Sampler | undefined) {
    const now = new Date(job.now ?? Date.now());
    this.#setting = { job, now, ledger: new Ledger(), planner: new Planner(), sampler };
    this.#checksOf = indexChecks(job, contracts);
    const isSummarised = job.expectations.some(({ content }) => content);
    this.#needsTime = filtersByTime(job.filter) || !!job.timeline || !!sampler || isSummarised;
  }

  async feed(chunk: Chunk, first: Place): Promise<number> {
    if ('reason' in chunk) {
      this.#setting.ledger.addUnreadable(first, chunk.reason);
      return 1;
    }
    let lines = 0;
    for (let start = 0; start < chunk.length;) {
      const end = endOfRun(chunk, start);
      lines += this.#checkRun(chunk.subarray(start, end), lineAfter(first, lines));
      start = end;
      if (this.#pending.length > 0) await Promise.all(this.#pending.splice(0));
      if (this.#streams.size > MAX_OPEN_STREAMS) this.#closeStreams();
    }
    return lines;
  }

  takeTally(): Tally {
    this.#closeStreams();
    const tally = this.#setting.ledger.toTally();
    this.#setting.ledger = new Ledger();
    return tally;
  }

  #closeStreams(): void {
    for (const stream of this.#streams.values()) stream.close();
    this.#streams.clear();
    this.#scanner.forget();
  }

  #open({ from, to, type }: Route, side: string): OpenStream {
    const route = { from, to, type };
    const key = streamOf(route, side);
    let stream = this.#streams.get(key);
    if (!stream) {
      this.#newStreams++;
      const checks = passesRoute(this.#setting.job.filter, route)
        ? this.#checksOf(route)
        : undefined;
      this.#streams.set(key, (stream = new OpenStream(key, route, checks, this.#setting)));
    }
    return stream;
  }

  /** Gives the number of lines. */
  #checkRun(run: Buffer, first: Place): number {
    // New routes may come so fast that the scanner would learn each of them for nothing.
    const isCrowded = this.#newStreams > MAX_NEW_STREAMS;
    this.#newStreams = 0;
    const isScannable = !this.#setting.job.mapping && !isCrowded;
    // A run that is not all UTF-8 is rare, and the parser says which line is at fault.
    if (isScannable && run.length <= MAX_SCANNED_BYTES && isUtf8(run)) {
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
      } else if (scanner.isAccepted && stream.countedRun === run) {
        stream.row.messages++;
        if (scanner.isRedacted) stream.row.redacted++;
      } else this.#takeScanned(stream, lineAfter(first, lines));
      start = next;
    }
    return lines;
  }

  #takeScanned(stream: OpenStream, place: Place): void {
    const scanner = this.#scanner;
    const time = this.#needsTime ? scanner.time() : undefined;
    if (!stream.admit(place, time, scanner.isRedacted)) return;
    if (!this.#needsTime) stream.countedRun = this.#runs;
    if (scanner.isAccepted) return;
    this.#judge(stream, new ScannedMessage(scanner, place, time));
  }

  #parseLine(line: Buffer, place: Place): void {
    const message = parseLine(line, this.#setting.job.mapping);
    if (!message) return;
    if ('reason' in message) return this.#setting.ledger.addUnreadable(place, message.reason);
    const { body, redacted, side } = message;
    const stream = this.#open(message, side);
    const time = this.#needsTime ? parseTime(message.time) : undefined;
    if (stream.admit(place, time, redacted.length > 0)) {
      this.#judge(stream, { body, redacted, place, time });
    }
  }

  #judge(stream: OpenStream, message: Judged): void {
    const pending = stream.judge(message);
    if (pending) this.#pending.push(pending);
  }
}

/** `contracts` check their types on every route, beside those of the job's module. */
export async function createEngine(
  job: ReplayJob,
  contracts: readonly Contract[] = [],
): Promise<Engine> {
  const imported = job.contractsModule ? await importContracts(job.contractsModule) : [];
  const sampler = job.samples && (await import('./sample.ts')).createSampler(job.samples);
  return new LineEngine(job, [...contracts, ...imported], sampler);
}
