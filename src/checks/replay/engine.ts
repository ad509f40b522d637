import { isUtf8 } from 'node:buffer';
import { andThen, type Eventually } from '../../support/eventually.ts';
import type { Contract } from '../../contracts/types.ts';
import { sum } from '../../support/lists.ts';
import { parseTime } from '../../support/time.ts';
import type { Outline } from '../../schema/diagnosis/outline.ts';
import { memoized } from '../../schema/nodes.ts';
import type { MessageSchema } from '../../schema/types.ts';
import { type Gap, gapOfUnread } from '../../traffic/gap.ts';
import {
  NEWLINE,
  type ParsedLine,
  parseLine,
  parseLines,
} from '../../traffic/sources/parse-line.ts';
import type { Chunk, LinePosition, LineReader } from '../../traffic/sources/source.ts';
import { type RouteCheck, indexChecks } from './route-checks.ts';
import { isNamedIn } from './contracted.ts';
import { filtersByTime, passesRoute, passesSpan } from './filter.ts';
import { importContracts } from '../../contracts/import-contracts.ts';
import type { ReplayJob } from './job.ts';
import { type MessageToJudge, OpenStream, type EngineContext } from './open-stream.ts';
import { envelopeOf } from './scan/envelope.ts';
import { LineScanner } from './scan/line-scanner.ts';
import { bytes, MAX_SCANNED_BYTES, REFUSED } from './scan/memory.ts';
import { ScanPlanner } from './scan/plan.ts';
import { streamOf, UNKNOWN_ROUTE } from './tally/rows.ts';
import { TallyBuilder, type Tally } from './tally/tally.ts';
import type { Route } from '../../model/route.ts';

/** How many streams stay open. Many do where the contracts name many routes, or routes recur. */
const [FEW_STREAMS, MANY_STREAMS] = [512, 4096];
/** After so many lines for each open stream have found no room, they make way for newer ones. */
const CROWDING = 16;
const RUN_BYTES = 256 * 1024;
const NOTHING_REDACTED: readonly string[] = [];

type Scanner = LineScanner<OpenStream>;

/** What is loaded only for the jobs that need it. */
type OptionalAids = Pick<EngineContext, 'sampler' | 'unprovedPlacesOf'>;

/** Checks lines and keeps their tally. */
export interface ReplayEngine extends LineReader {
  /** How many it has checked in all. */
  readonly lines: number;
  /** What has been fed since the last call. */
  takeTally(): Tally;
}

function lineAfter({ order, file, line }: LinePosition, lines: number): LinePosition {
  return { order, file, line: line + lines };
}

/** Cuts a chunk after the last line that ends within RUN_BYTES, or after one longer line. */
function endOfRun(chunk: Buffer, start: number): number {
  if (chunk.length - start <= RUN_BYTES) return chunk.length;
  const end = chunk.lastIndexOf(NEWLINE, start + RUN_BYTES) + 1;
  return end > start ? end : chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
}

/** The scanner's last line. Its body must be asked for before the next line is scanned. */
class ScannedMessage implements MessageToJudge {
  readonly isAccepted: boolean;
  readonly redacted: readonly string[];
  readonly masked: readonly string[] | undefined;
  readonly outline: Outline | undefined;
  readonly position: LinePosition;
  readonly time: number | undefined;
  readonly #scanner: Scanner;
  #body: unknown;

  constructor(scanner: Scanner, position: LinePosition, time: number | undefined) {
    this.#scanner = scanner;
    this.isAccepted = scanner.isAccepted;
    this.redacted = scanner.isRedacted ? scanner.redacted() : NOTHING_REDACTED;
    this.masked = scanner.masked;
    this.outline = scanner.outline();
    this.position = position;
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

class LineEngine implements ReplayEngine {
  lines = 0;
  readonly #context: EngineContext;
  readonly #checksOf: (route: Route) => RouteCheck[];
  readonly #needsTime: boolean;
  readonly #streams = new Map<string, OpenStream>();
  readonly #scanner: Scanner | undefined;
  readonly #pending: Promise<void>[] = [];
  #runs = 0;
  /** A further stream is opened for one line at a time. */
  #maxStreams: number;
  #crowdedLines = 0;

  constructor(job: ReplayJob, contracts: readonly Contract[], aids: OptionalAids) {
    const now = new Date(job.now ?? Date.now());
    this.#context = {
      job,
      now,
      builder: new TallyBuilder(),
      planner: new ScanPlanner(),
      isNamed: isNamedIn(job),
      ...aids,
    };
    this.#checksOf = indexChecks(job, contracts);
    const envelope = envelopeOf(job.mapping);
    this.#scanner =
      envelope && new LineScanner(envelope, (route, side) => this.#keep(this.#open(route, side)));
    const named = job.expectations.length + job.published.length;
    this.#maxStreams = named > FEW_STREAMS / 4 ? MANY_STREAMS : FEW_STREAMS;
    this.#needsTime =
      filtersByTime(job.filter) || !!(job.timeline || job.samples || job.isSummarised);
  }

  async feed(chunk: Chunk, first: LinePosition): Promise<number> {
    if ('reason' in chunk) {
      const { builder } = this.#context;
      if (chunk.isFile)
        builder.files.add({ file: first.file, reason: chunk.reason, isIgnored: false });
      else builder.addUnreadable(first, chunk.reason);
      return 1;
    }
    let lines = 0;
    for (let start = 0; start < chunk.length;) {
      const end = endOfRun(chunk, start);
      lines += this.#checkRun(chunk.subarray(start, end), lineAfter(first, lines));
      start = end;
      if (this.#pending.length > 0) await Promise.all(this.#pending.splice(0));
      if (this.#crowdedLines > CROWDING * this.#maxStreams) this.#makeRoom();
    }
    this.lines += lines;
    return lines;
  }

  takeTally(): Tally {
    this.#closeStreams();
    const tally = this.#context.builder.toTally();
    this.#context.builder = new TallyBuilder();
    return tally;
  }

  #makeRoom(): void {
    const messages = sum([...this.#streams.values()], ({ row }) => row.messages);
    this.#maxStreams = messages > this.#streams.size ? MANY_STREAMS : FEW_STREAMS;
    this.#closeStreams();
  }

  #closeStreams(): void {
    for (const stream of this.#streams.values()) stream.close();
    this.#streams.clear();
    this.#scanner?.forget();
    this.#crowdedLines = 0;
  }

  #open({ from, to, type }: Route, side: string): OpenStream {
    const route = { from, to, type };
    const key = streamOf(route, side);
    const known = this.#streams.get(key);
    if (known) return known;
    const checks = passesRoute(this.#context.job.filter, route) ? this.#checksOf(route) : undefined;
    return new OpenStream(key, route, checks, this.#context);
  }

  #keep(stream: OpenStream): OpenStream {
    this.#streams.set(stream.row.stream, stream);
    if (this.#scanner && this.#streams.size >= this.#maxStreams) this.#scanner.room = 0;
    return stream;
  }

  /** Gives the number of lines. */
  #checkRun(run: Buffer, first: LinePosition): number {
    // A run that is not all UTF-8 is rare, and the parser says which line is at fault.
    if (this.#scanner && run.length <= MAX_SCANNED_BYTES && isUtf8(run)) {
      bytes.set(run);
      bytes[run.length] = NEWLINE;
      return this.#scanLines(this.#scanner, run.length, first);
    }
    return parseLines(run, this.#context.job.mapping, (line, index) =>
      this.#takeParsed(line, lineAfter(first, index)),
    );
  }

  #scanLines(scanner: Scanner, end: number, first: LinePosition): number {
    const run = ++this.#runs;
    let lines = 0;
    for (let start = 0; start < end; lines++) {
      let next = scanner.scan(start);
      const { stream } = scanner;
      if (next === REFUSED) {
        next = bytes.indexOf(NEWLINE, start) + 1;
        const line = parseLine(bytes.subarray(start, next - 1), this.#context.job.mapping);
        this.#takeParsed(line, lineAfter(first, lines));
      } else if (scanner.isAccepted && stream?.countedRun === run) {
        stream.row.messages++;
        if (scanner.isRedacted) stream.row.redacted++;
        if (scanner.masked) stream.noteMasks(scanner.masked);
      } else if (stream) this.#takeScanned(scanner, stream, lineAfter(first, lines));
      start = next;
    }
    return lines;
  }

  #takeScanned(scanner: Scanner, stream: OpenStream, position: LinePosition): void {
    const time = this.#needsTime ? scanner.time() : undefined;
    if (!stream.admit(position, time, scanner.isRedacted)) return;
    if (scanner.masked) stream.noteMasks(scanner.masked);
    if (!this.#needsTime && !stream.needsBodies) stream.countedRun = this.#runs;
    if (scanner.isAccepted && !stream.needsBodies) return;
    const pending = stream.judge(new ScannedMessage(scanner, position, time));
    if (pending) this.#pending.push(pending);
  }

  #takeGap({ route, count, reason, ...span }: Gap, first: LinePosition): void {
    const { job, builder } = this.#context;
    const [start, end] = [parseTime(span.start), parseTime(span.end)];
    if (!passesRoute(job.filter, route ?? {}) || !passesSpan(job.filter, start, end)) return;
    builder.gaps.add({
      stream: streamOf(route ?? UNKNOWN_ROUTE, ''),
      reason,
      mayBeContracted:
        !route || this.#checksOf(route).some(({ isSilent, content }) => !isSilent || content),
      count,
      first,
      window: start === undefined || end === undefined ? undefined : { start, end },
    });
  }

  #takeParsed(message: ParsedLine, position: LinePosition): void {
    if (!message) return;
    if ('gap' in message) return this.#takeGap(message.gap, position);
    if ('reason' in message) return this.#context.builder.addUnreadable(position, message.reason);
    const { body, redacted, masked, side } = message;
    const stream = this.#open(message, side);
    const time = this.#needsTime ? parseTime(message.time) : undefined;
    const isAdmitted = stream.admit(position, time, redacted.length > 0);
    if (isAdmitted && masked) stream.noteMasks(masked);
    if (isAdmitted && redacted.includes('') && !masked?.includes('')) {
      stream.row.whollyRedacted++;
      const gap = gapOfUnread(message);
      if (gap) this.#takeGap(gap, position);
    }
    let pending: Eventually<void> = isAdmitted
      ? stream.judge({ body, redacted, masked, position, time })
      : undefined;
    const isKept = this.#streams.size < this.#maxStreams || this.#streams.has(stream.row.stream);
    if (isKept) this.#keep(stream);
    else pending = andThen(pending, () => stream.close());
    if (!isKept || this.#scanner?.room === 0) this.#crowdedLines++;
    if (pending) this.#pending.push(pending);
  }
}

/** `contracts` check their types on every route, beside those of the job's module. */
export async function createEngine(
  job: ReplayJob,
  contracts: readonly Contract[] = [],
): Promise<ReplayEngine> {
  const imported = job.contractsModule ? await importContracts(job.contractsModule) : [];
  const sampler = job.samples && (await import('./sample.ts')).createSampler(job.samples);
  const schemas = [...job.expectations.flatMap(({ choices }) => choices), ...job.published];
  const hasLosses = schemas.some(({ losses }) => losses?.length);
  const prover = hasLosses ? await import('../../schema/prove/unproved-places.ts') : undefined;
  const unprovedPlacesOf =
    prover &&
    memoized((expected: MessageSchema) => prover.unprovedPlacesOf(expected, 'the receiver'));
  return new LineEngine(job, [...contracts, ...imported], { sampler, unprovedPlacesOf });
}
