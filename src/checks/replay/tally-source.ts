import pLimit from 'p-limit';
import type { Contract } from '../../contracts/types.ts';
import type { StreamSourceOptions } from '../../traffic/nats/stream-source.ts';
import type { Chunk, LinePosition, TrafficSource } from '../../traffic/sources/source.ts';
import { LiveJudge } from './conversations/live-judge.ts';
import { judgeStored } from './conversations/judge-stored.ts';
import { createEngine, type Purpose } from './engine.ts';
import { fingerprintOf } from './fingerprint.ts';
import type { ReplayJob } from './job.ts';
import { type Tally, TallyBuilder } from './tally/tally.ts';

/** Told of what each further stretch came to, which it may take over, and of all lines so far. */
export type OnTally = (tally: Tally, lines: number) => void;

const TICK_MS = 500;
/** A followed run that reads so much in a tick, of traffic that is so old, is still catching up. */
const [BUSY_BYTES, BEHIND_MS] = [2 ** 20, 60_000];

/** Remembers the names of a source's files. Those of a stream end in their order, and are too many to keep. */
function fileNames(): { add(position: LinePosition): void; fileOf: (order: number) => string } {
  const names = new Map<number, string>();
  let stem = '';
  return {
    add({ order, file }) {
      if (file.startsWith('nats:') && file.endsWith(`/${order}`))
        stem = file.slice(0, -`${order}`.length);
      else names.set(order, file);
    },
    fileOf: (order) => names.get(order) ?? `${stem}${order}`,
  };
}

/** Checks any source on this thread. Files are quicker by `tallyFiles`, which cuts them up. */
export async function tallySource(
  source: TrafficSource,
  job: ReplayJob,
  onTally: OnTally,
  { isFollowed = false, purpose = 'all' as Purpose, contracts = [] as readonly Contract[] } = {},
): Promise<Tally> {
  const engine = await createEngine(job, contracts);
  const { store } = engine;
  const total = new TallyBuilder();
  const files = fileNames();
  const liveJudge = isFollowed ? new LiveJudge(engine) : undefined;
  [engine.purpose, store.fileOf] = [purpose, files.fileOf];
  function checkpoint(): void {
    const tally = engine.takeTally();
    total.add(structuredClone(tally));
    onTally(tally, engine.lines);
  }
  // The engine does one thing at a time, and a tick may come while it waits for a validator.
  const inTurn = pLimit(1);
  let bytes = 0;
  async function tick(): Promise<void> {
    bytes = 0;
    if (!liveJudge?.tick(Date.now())) return;
    await engine.finishChecks();
    checkpoint();
  }
  async function feed(chunk: Chunk, first: LinePosition): Promise<number> {
    files.add(first);
    const lines = await engine.feed(chunk, first);
    const now = Date.now();
    bytes += 'reason' in chunk ? 0 : chunk.length;
    if (liveJudge && bytes > BUSY_BYTES && !(now - store.lastTime < BEHIND_MS))
      liveJudge.behindAt = now;
    liveJudge?.absorb(now);
    await engine.finishChecks();
    return lines;
  }
  const timer = liveJudge && setInterval(() => void inTurn(tick), TICK_MS);
  try {
    await source.read({
      feed: (chunk, first) => inTurn(feed, chunk, first),
      checkpoint: () => void inTurn(checkpoint),
    });
    clearInterval(timer);
    await inTurn(() => (liveJudge ? liveJudge.finish(Date.now()) : judgeStored(engine)));
    await engine.finishChecks();
    checkpoint();
    return total.toTally();
  } finally {
    clearInterval(timer);
    store.spool.close();
  }
}

/** Checks a share of a stream, and gives the tally of all the workers of the group `name`. */
export async function tallyInGroup(
  name: string,
  stream: StreamSourceOptions,
  job: ReplayJob,
  onTally: OnTally,
  contracts?: readonly Contract[],
): Promise<Tally> {
  const { shareStream } = await import('../../traffic/nats/worker-group.ts');
  const { firstSequence, lastSequence, followUntil } = stream;
  let total = new TallyBuilder();
  let lines = 0;
  let agreedJob = job;
  let conversations: Promise<Tally> | undefined;
  /** A conversation may lie in any of the ranges, so each worker reads them all for that. */
  async function readConversations(options: StreamSourceOptions): Promise<Tally> {
    const { streamSource } = await import('../../traffic/nats/stream-source.ts');
    const source = streamSource({ ...options, onBacklog: undefined });
    const isFollowed = !!options.followUntil;
    return tallySource(source, agreedJob, (tally) => isFollowed && onTally(tally, lines), {
      isFollowed,
      purpose: 'conversations',
    });
  }
  const span = await shareStream(stream, {
    name,
    fingerprint: await fingerprintOf(job, [firstSequence, lastSequence, !!followUntil]),
    terms: { now: job.now ?? Date.now(), filter: job.filter },
    async prepare(agreed) {
      const engine = await createEngine((agreedJob = { ...job, ...agreed }), contracts);
      engine.purpose = 'messages';
      return async (range) => {
        // Nothing of an attempt that broke off may count.
        engine.takeTally();
        await range.read(engine);
        lines = engine.lines;
        return engine.takeTally();
      };
    },
    onOwnResult(tally) {
      if (followUntil && tally.unsettled > 0 && !conversations) {
        conversations = readConversations(stream);
        // Its failure is thrown at the end.
        conversations.catch(() => {});
      }
      onTally(tally, lines);
    },
    async addUp(tallies) {
      total = new TallyBuilder();
      for await (const tally of tallies) total.add(tally);
    },
  });
  if (total.unsettled > 0)
    conversations ??= readConversations({
      ...stream,
      firstSequence: span.first,
      lastSequence: span.last,
      followUntil: undefined,
    });
  if (conversations) total.add(await conversations);
  return total.toTally();
}
