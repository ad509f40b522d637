import { isUtf8 } from 'node:buffer';
import { andThen, type Eventually } from '../../support/eventually.ts';
import type { Contract } from '../../contracts/types.ts';
import { NEWLINE } from '../../support/lines.ts';
import { parseTime } from '../../support/time.ts';
import { memoized } from '../../schema/nodes.ts';
import type { MessageSchema } from '../../schema/types.ts';
import { type Gap, gapOfUnread } from '../../traffic/gap.ts';
import { type ParsedLine, parseLine, parseLines } from '../../traffic/sources/parse-line.ts';
import type { Chunk, LinePosition, LineReader } from '../../traffic/sources/source.ts';
import { type RouteCheck, indexChecks } from './route-checks.ts';
import { concerns } from '../conversation/route-traits.ts';
import { timeOf } from '../conversation/verdict-counter.ts';
import { VerdictCollector } from './conversations/verdict-collector.ts';
import { tallyVerdicts, tallyUnstored } from './conversations/tally-verdicts.ts';
import { LineToStore } from './conversations/lines.ts';
import { MessageStore } from './conversations/message-store.ts';
import { FLAG, type StoredTurn } from './conversations/records.ts';
import { checkReply } from './conversations/replies.ts';
import { addLoss } from './conversations/overview.ts';
import { isNamedIn } from './contracted.ts';
import { Definitions } from './definitions.ts';
import { type NamedRoute, namerOf } from './names.ts';
import { filtersByTime, passesRoute, passesSpan } from './filter.ts';
import { importContracts } from '../../contracts/import-contracts.ts';
import type { ReplayJob } from './job.ts';
import type { EngineContext } from './engine-context.ts';
import { OpenRoute } from './open-route.ts';
import { bytes, MAX_SCANNED_BYTES, REFUSED } from './scan/memory.ts';
import { ScanPlanner } from './scan/plan.ts';
import { comparePositions, parseRouteSide, routeSideOf, UNKNOWN_ROUTE } from './tally/rows.ts';
import { TallyBuilder, type Tally } from './tally/tally.ts';
import type { Route } from '../../model/route.ts';
import { OpenRoutes } from './open-routes.ts';
import { isSound, ScannedMessage, type Scanner } from './scanned-message.ts';

const RUN_BYTES = 256 * 1024;

/** What is loaded only for the jobs that need it. */
type OptionalAids = Pick<EngineContext, 'sampler' | 'unprovedPlacesOf'>;

function lineAfter({ order, file, line }: LinePosition, lines: number): LinePosition {
  return { order, file, line: line + lines, time: undefined };
}

/** Cuts a chunk after the last line that ends within RUN_BYTES, or after one longer line. */
function endOfRun(chunk: Buffer, start: number): number {
  if (chunk.length - start <= RUN_BYTES) return chunk.length;
  const end = chunk.lastIndexOf(NEWLINE, start + RUN_BYTES) + 1;
  return end > start ? end : chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
}

/**
 * What a reading is for. One for `messages` leaves all that needs several to one for `conversations`.
 * `context` is for another shard's part, which may hold the rest of this shard's conversations.
 */
export type Purpose = 'all' | 'messages' | 'conversations' | 'context';

/** Checks lines and keeps their tally. */
export class ReplayEngine implements LineReader {
  /** How many it has checked in all. */
  lines = 0;
  purpose: Purpose = 'all';
  readonly store: MessageStore;
  readonly collector: VerdictCollector;
  readonly #line = new LineToStore();
  readonly #context: EngineContext;
  readonly #checksOf: (route: Route) => RouteCheck[];
  readonly #named: (recorded: Route) => NamedRoute;
  readonly #needsTime: boolean;
  readonly #routes: OpenRoutes;
  readonly #pending: Promise<void>[] = [];
  /** Counts how often the reading has gone back. Until it does again, no line is earlier than the last. */
  #passes = 1;
  #lastRun: LinePosition | undefined;

  constructor(job: ReplayJob, contracts: readonly Contract[], aids: OptionalAids) {
    const now = new Date(job.now ?? Date.now());
    this.#context = {
      job,
      now,
      builder: new TallyBuilder(),
      planner: new ScanPlanner(),
      definitions: new Definitions(),
      isNamed: isNamedIn(job),
      ...aids,
    };
    this.#checksOf = indexChecks(job, contracts);
    this.store = new MessageStore(job, this.#checksOf);
    this.collector = new VerdictCollector(
      this.store,
      (reply, call) => this.#checkReply(reply, call),
      !!job.timeline,
    );
    this.#named = namerOf(job);
    this.#routes = new OpenRoutes(this.#context, this.#checksOf, this.#named);
    this.#needsTime =
      filtersByTime(job.filter) || !!(job.timeline || job.samples || job.isSummarised);
  }

  get job(): ReplayJob {
    return this.#context.job;
  }

  get builder(): TallyBuilder {
    return this.#context.builder;
  }

  get #checksMessages(): boolean {
    return this.purpose === 'all' || this.purpose === 'messages';
  }

  async feed(chunk: Chunk, first: LinePosition): Promise<number> {
    if ('reason' in chunk) {
      if (!this.#checksMessages) return 1;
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
      if (this.#pending.length > 0) await this.finishChecks();
      this.#routes.makeRoom();
    }
    if (this.#routes.scanner?.hasSampledLine) this.store.overview.isSampled = true;
    this.lines += lines;
    return lines;
  }

  /** Waits for the contracts' own validators. */
  async finishChecks(): Promise<void> {
    await Promise.all(this.#pending.splice(0));
  }

  /** What has been fed since the last call. */
  takeTally(): Tally {
    this.#routes.close();
    tallyVerdicts(this.store, this.collector, this.builder, this.job);
    const tally = this.#context.builder.toTally();
    this.#context.builder = new TallyBuilder();
    return tally;
  }

  /** Gives the number of lines. */
  #checkRun(run: Buffer, first: LinePosition): number {
    const { scanner } = this.#routes;
    // A run that is not all UTF-8 is rare, and the parser says which line is at fault.
    if (scanner && run.length <= MAX_SCANNED_BYTES && isUtf8(run)) {
      bytes.set(run);
      bytes[run.length] = NEWLINE;
      return this.#scanLines(scanner, run.length, first);
    }
    return parseLines(run, this.#context.job.mapping, (line, index) =>
      this.#takeParsed(line, lineAfter(first, index)),
    );
  }

  #scanLines(scanner: Scanner, end: number, first: LinePosition): number {
    if (this.#lastRun && comparePositions(first, this.#lastRun) <= 0) this.#passes++;
    const pass = this.#passes;
    const storesAll = this.store.clauses.length > 0 || !this.#checksMessages;
    let lines = 0;
    for (let start = 0; start < end; lines++) {
      let next = scanner.scan(start);
      const { open } = scanner;
      if (next === REFUSED) {
        next = bytes.indexOf(NEWLINE, start) + 1;
        const line = parseLine(bytes.subarray(start, next - 1), this.#context.job.mapping);
        for (const each of [line].flat()) this.#takeParsed(each, lineAfter(first, lines));
      } else if (
        open !== undefined &&
        (scanner.hasIds || storesAll || open.readsRequest) &&
        this.#storeLine(open, this.#line.ofScanner(scanner, first.order, first.line + lines))
      ) {
        // It is not checked here.
      } else if (open?.countedPass === pass && isSound(scanner, open)) {
        open.row.messages++;
        open.countDrift(scanner);
        if (scanner.isRedacted) open.row.redacted++;
        if (scanner.masked) open.noteMasks(scanner.masked);
      } else if (open) this.#takeScanned(scanner, open, lineAfter(first, lines));
      start = next;
    }
    this.#lastRun = lineAfter(first, lines - 1);
    return lines;
  }

  #takeScanned(scanner: Scanner, open: OpenRoute, position: LinePosition): void {
    position.time = scanner.time();
    const time = this.#needsTime ? position.time : undefined;
    if (!open.admit(position, time, scanner.isRedacted)) return;
    if (scanner.masked) open.noteMasks(scanner.masked);
    if (!this.#needsTime && !open.needsBodies && !open.needsTimes) open.countedPass = this.#passes;
    const isAccepted = isSound(scanner, open);
    if (isAccepted && !open.needsBodies) return open.countDrift(scanner);
    const pending = open.judge(new ScannedMessage(scanner, position, time, isAccepted));
    if (pending) this.#pending.push(pending);
  }

  /** Stores a message for the checks that need others too. True if it is not to be checked now. */
  #storeLine(open: OpenRoute, line: LineToStore): boolean {
    const { store, purpose, builder } = this;
    const { readsRequest } = open;
    const hasIds = line.call !== 0 || line.conversation !== 0;
    if (!hasIds && !readsRequest && store.clauses.length === 0) return !this.#checksMessages;
    const passes = open.passes(Number.isNaN(line.time) ? undefined : line.time);
    const isDeferred = readsRequest && passes && !line.isBlank;
    builder.unsettled++;
    if (purpose === 'messages') return isDeferred;
    open.traits ??= store.admitRoute(open.route, parseRouteSide(open.row.routeSide).side);
    if (!passes) line.flags |= FLAG.filtered;
    if (purpose === 'context') line.flags |= FLAG.foreign;
    if (isDeferred) line.flags |= FLAG.deferred;
    if (open.traits) store.add(open.traits, line);
    else if (purpose !== 'context') tallyUnstored(store, builder, readsRequest);
    return (isDeferred && !!open.traits) || !this.#checksMessages;
  }

  #checkReply(reply: StoredTurn, call: StoredTurn | undefined): void {
    const { traits, order, line } = reply;
    const open = this.#routes.ofStored(traits);
    const time = this.#needsTime && !Number.isNaN(reply.time) ? reply.time : undefined;
    const pending = checkReply(
      open,
      reply,
      call,
      { order, file: this.store.fileOf(order), line, time: timeOf(reply) },
      time,
    );
    if (pending) this.#pending.push(pending);
  }

  #takeGap({ route: recorded, count, reason, ...span }: Gap, first: LinePosition): void {
    const { route, ambiguity } = recorded ? this.#named(recorded) : {};
    const { job, builder } = this.#context;
    const [start, end] = [parseTime(span.start), parseTime(span.end)];
    addLoss(this.store.overview, { route, start: start ?? -Infinity, end: end ?? Infinity });
    if (!this.#checksMessages) return;
    if (!passesRoute(job.filter, route ?? {}) || !passesSpan(job.filter, start, end)) return;
    builder.gaps.add({
      routeSide: routeSideOf(route ?? UNKNOWN_ROUTE, ''),
      reason,
      mayBeContracted:
        !route ||
        !!ambiguity ||
        concerns(this.store.clauses, route) ||
        this.#checksOf(route).some(({ isSilent, content }) => !isSilent || content),
      count,
      first,
      window: start === undefined || end === undefined ? undefined : { start, end },
    });
  }

  #takeParsed(message: ParsedLine, position: LinePosition): void {
    if (!message) return;
    if ('gap' in message) return this.#takeGap(message.gap, position);
    if ('reason' in message && !this.#checksMessages) return;
    if ('isSkipped' in message) return this.#context.builder.addSkipped();
    if ('reason' in message) return this.#context.builder.addUnreadable(position, message.reason);
    const { body, redacted, masked, side } = message;
    let open = this.#routes.open(message, side);
    let key = open.row.routeSide;
    if (message.definition !== undefined && open.takesDefinitions)
      [open, key] = this.#routes.definedBy(open, message.definition);
    if (message.sampled) this.store.overview.isSampled = true;
    const mayBeStored =
      !!(message.callId || message.conversationId) ||
      this.store.clauses.length > 0 ||
      open.readsRequest;
    const known = (position.time = parseTime(message.time));
    const time = this.#needsTime ? known : undefined;
    const isLeft = mayBeStored
      ? this.#storeLine(open, this.#line.ofParser(message, position, known))
      : !this.#checksMessages;
    const isAdmitted = !isLeft && open.admit(position, time, redacted.length > 0);
    if (isAdmitted && masked) open.noteMasks(masked);
    if (redacted.includes('') && !masked?.includes('')) {
      if (isAdmitted) open.row.whollyRedacted++;
      const gap = gapOfUnread(message);
      if (gap && (isAdmitted || isLeft)) this.#takeGap(gap, position);
    }
    let pending: Eventually<void> = isAdmitted
      ? open.judge({ body, redacted, masked, position, time })
      : undefined;
    if (!this.#routes.keepIfRoom(open, key)) pending = andThen(pending, () => open.close());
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
  return new ReplayEngine(job, [...contracts, ...imported], { sampler, unprovedPlacesOf });
}
