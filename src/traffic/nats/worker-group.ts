import { canonicalHash } from '../../support/canonical.ts';
import type { TrafficSource } from '../sources/source.ts';
import { rangeSource, type SequenceSpan } from './ranges.ts';
import { SharedSchedule } from './shared-schedule.ts';
import { keepReading, type StreamSourceOptions, withStream } from './stream-source.ts';

/** What each worker of a group does. `Terms` and `Result` are JSON, since they go through NATS. */
export interface GroupWork<Terms, Result> {
  name: string;
  /** A hash of all that decides the results. A worker with another is refused. */
  fingerprint: string;
  /** What the group's first worker fixes for all, such as the time. */
  terms: Terms;
  /** Gives the function that reads one range of the stream. */
  prepare(agreed: Terms): Promise<(range: TrafficSource) => Promise<Result>>;
  /** Told of each result of this worker's that counts. */
  onOwnResult(result: Result): void;
  /** Called at the end with every result, whoever made it, and again if their delivery breaks off. */
  addUp(results: AsyncIterable<Result>): Promise<void>;
}

/**
 * Shares a stream with the other workers of a group, so that each range has exactly one result.
 * Gives the span that they have agreed on.
 */
export async function shareStream<Terms, Result>(
  options: StreamSourceOptions,
  work: GroupWork<Terms, Result>,
): Promise<SequenceSpan> {
  let agreed!: SequenceSpan;
  await withStream(options, async (session, span, { config, created }) => {
    const { name, fingerprint, terms } = work;
    // A stream that was made again under its old name holds other messages.
    const id = canonicalHash([config.name, created, name]).slice(0, 24);
    const schedule = new SharedSchedule<Terms, Result>(session, id);
    const readRange = await work.prepare(await schedule.join(name, { span, fingerprint, terms }));
    agreed = schedule.span;
    await keepReading(session, options, async (state) => {
      const assignment = await schedule.next(state);
      options.onBacklog?.(schedule.backlog(state));
      if (typeof assignment === 'string') return assignment === 'waiting';
      try {
        const result = await readRange(rangeSource(session, options.stream, assignment.range));
        if (await assignment.finish(result)) work.onOwnResult(result);
        return true;
      } finally {
        assignment.release();
      }
    });
    await keepReading(session, { ...options, followUntil: undefined }, () =>
      work.addUp(schedule.results()).then(() => false),
    );
  });
  return agreed;
}
