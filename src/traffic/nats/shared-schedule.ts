import { gunzipSync, gzipSync } from 'node:zlib';
import type { Consumer, JsMsg, StreamState } from '@nats-io/jetstream';
import { InputError } from '../../support/input-error.ts';
import type { JetStreamSession } from './connect.ts';
import { ensureStream, OWN_SUBJECTS, REFUSED, unless } from './streams.ts';
import { nanoseconds, rangeFrom, type SequenceRange, type SequenceSpan } from './ranges.ts';

const LOG = 'AGENT_PACT_REPLAYS';
const SUBJECTS = `${OWN_SUBJECTS}replay`;
const KEPT_FOR = nanoseconds(7 * 24 * 3600 * 1000);
/** A range whose worker has been silent for this long goes to another. */
const SILENCE_MS = 5000;
const WAIT_MS = 1000;

const encode = (value: unknown): Buffer => gzipSync(JSON.stringify(value));
const decode = <Value>({ data }: { data: Uint8Array }): Value =>
  JSON.parse(gunzipSync(data).toString()) as Value;

/** What a group's first worker fixes, so that all its workers judge alike. */
interface GroupPlan<Terms> {
  span: SequenceSpan;
  fingerprint: string;
  terms: Terms;
}

interface RangeAssignment<Result> {
  range: SequenceRange;
  /** Hands in the result. False if another worker's came first, so that this one does not count. */
  finish(result: Result): Promise<boolean>;
  /** Stops holding the range. Without a result, it is handed out again. */
  release(): void;
}

/**
 * A group's workers share one stream of three kinds of entry: its plan, its ranges, and a result
 * for each range. Each is published only if its subject is as the worker last saw it, and JetStream
 * decides that atomically. So there is one plan, the ranges neither overlap nor leave a gap, and a
 * range that was checked twice, because its worker died or stalled, still has one result.
 */
export class SharedSchedule<Terms, Result> {
  readonly #session: JetStreamSession;
  readonly #id: string;
  span!: SequenceSpan;
  #ranges!: Consumer;
  #plannedUpTo = 0;

  /** `id` names the group's subjects and its consumer. */
  constructor(session: JetStreamSession, id: string) {
    this.#session = session;
    this.#id = id;
  }

  /** Gives the terms of the group's first worker. */
  async join(name: string, plan: GroupPlan<Terms>): Promise<Terms> {
    const { client, manager } = this.#session;
    await ensureStream(this.#session, {
      name: LOG,
      subjects: [`${SUBJECTS}.>`],
      max_age: KEPT_FOR,
    });
    await this.#append('plan', plan);
    const agreed = (await this.#latest<GroupPlan<Terms>>('plan'))?.value;
    if (agreed?.fingerprint !== plan.fingerprint) {
      throw new InputError(
        `The group "${name}" began with other contracts, options or another version of agent-pact.` +
          ' Give its workers the same, or give a new replay a new --group.',
      );
    }
    this.span = agreed.span;
    const info = await manager.consumers.add(LOG, {
      durable_name: this.#id,
      filter_subject: this.#subject('range'),
      ack_policy: 'explicit',
      ack_wait: nanoseconds(SILENCE_MS),
      inactive_threshold: KEPT_FOR,
    });
    this.#ranges = client.consumers.getConsumerFromInfo(info);
    return agreed.terms;
  }

  /** `waiting`: other workers are busy with the rest. `done`: all up to the end has its result. */
  async next(state: StreamState): Promise<RangeAssignment<Result> | 'waiting' | 'done'> {
    if (!(await this.#addRange(state))) {
      const { num_pending, num_ack_pending } = await this.#ranges.info();
      if (num_pending + num_ack_pending === 0) return 'done';
    }
    const message = await this.#ranges.next({ expires: WAIT_MS });
    return message ? this.#assign(message) : 'waiting';
  }

  /** How many of the stream's messages have not been handed out. */
  backlog(state: StreamState): number {
    return Math.max(0, (this.span.last ?? state.last_seq) - this.#plannedUpTo);
  }

  async *results(): AsyncGenerator<Result> {
    const filter_subjects = this.#subject('result.*');
    const results = await this.#session.client.consumers.get(LOG, { filter_subjects });
    let covered = 0;
    let left = (await results.info()).num_pending;
    for await (const message of left > 0 ? await results.consume({ max_messages: 32 }) : []) {
      const { first, last, result } = decode<SequenceRange & { result: Result }>(message);
      yield result;
      covered += last - first + 1;
      if (--left === 0) break;
    }
    const { first, last } = this.span;
    if (last === undefined || covered >= last - first + 1) return;
    throw new InputError(`Some results are no longer in the stream ${LOG}. Use a new --group.`);
  }

  #subject(kind: string): string {
    return `${SUBJECTS}.${this.#id}.${kind}`;
  }

  async #latest<Value>(kind: string): Promise<{ seq: number; value: Value } | undefined> {
    const query = { last_by_subj: this.#subject(kind) };
    const found = await unless(
      REFUSED.noMessage,
      this.#session.manager.streams.getMessage(LOG, query),
    );
    return found ? { seq: found.seq, value: decode<Value>(found) } : undefined;
  }

  /** False if the subject's last entry is no longer the one at `after`. 0 stands for none. */
  async #append(kind: string, value: unknown, after = 0): Promise<boolean> {
    const expect = { lastSubjectSequence: after };
    const publishing = this.#session.client.publish(this.#subject(kind), encode(value), { expect });
    return (await unless(REFUSED.wrongLastSequence, publishing)) !== undefined;
  }

  /** False when there is nothing left to make a range of. */
  async #addRange(state: StreamState): Promise<boolean> {
    for (;;) {
      const latest = await this.#latest<SequenceRange>('range');
      this.#plannedUpTo = latest?.value.last ?? this.span.first - 1;
      const range = rangeFrom(this.#plannedUpTo + 1, this.span, state);
      if (!range) return false;
      if (await this.#append('range', range, latest?.seq)) return true;
    }
  }

  #assign(message: JsMsg): RangeAssignment<Result> {
    const range = decode<SequenceRange>(message);
    const heartbeat = setInterval(() => message.working(), SILENCE_MS / 5);
    return {
      range,
      finish: async (result) => {
        const counts = await this.#append(`result.${range.first}`, { ...range, result });
        message.ack();
        return counts;
      },
      release: () => clearInterval(heartbeat),
    };
  }
}
