import type { StreamSourceOptions } from '../../traffic/nats/stream-source.ts';
import type { TrafficSource } from '../../traffic/sources/source.ts';
import { createEngine } from './engine.ts';
import { fingerprintOf } from './fingerprint.ts';
import type { ReplayJob } from './job.ts';
import { type Tally, TallyBuilder } from './tally/tally.ts';

/** Told of what each further stretch came to, which it may take over, and of all lines so far. */
export type OnTally = (tally: Tally, lines: number) => void;

/** Checks any source on this thread. Files are quicker by `tallyFiles`, which cuts them up. */
export async function tallySource(
  source: TrafficSource,
  job: ReplayJob,
  onTally: OnTally,
): Promise<Tally> {
  const engine = await createEngine(job);
  const total = new TallyBuilder();
  function checkpoint(): void {
    const tally = engine.takeTally();
    total.add(structuredClone(tally));
    onTally(tally, engine.lines);
  }
  await source.read({ feed: (chunk, first) => engine.feed(chunk, first), checkpoint });
  total.add(engine.takeTally());
  return total.toTally();
}

/** Checks a share of a stream, and gives the tally of all the workers of the group `name`. */
export async function tallyInGroup(
  name: string,
  stream: StreamSourceOptions,
  job: ReplayJob,
  onTally: OnTally,
): Promise<Tally> {
  const { shareStream } = await import('../../traffic/nats/worker-group.ts');
  const { firstSequence, lastSequence, followUntil } = stream;
  let total = new TallyBuilder();
  let lines = 0;
  await shareStream(stream, {
    name,
    fingerprint: await fingerprintOf(job, [firstSequence, lastSequence, !!followUntil]),
    terms: { now: job.now ?? Date.now(), filter: job.filter },
    async prepare(agreed) {
      const engine = await createEngine({ ...job, ...agreed });
      return async (range) => {
        // Nothing of an attempt that broke off may count.
        engine.takeTally();
        await range.read(engine);
        lines = engine.lines;
        return engine.takeTally();
      };
    },
    onOwnResult: (tally) => onTally(tally, lines),
    async addUp(tallies) {
      total = new TallyBuilder();
      for await (const tally of tallies) total.add(tally);
    },
  });
  return total.toTally();
}
