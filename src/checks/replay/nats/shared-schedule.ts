import { gunzipSync, gzipSync } from 'node:zlib';
import type { Consumer, JsMsg, StreamState } from '@nats-io/jetstream';
import { InputError } from '../../../support/input-error.ts';
import type { JetStreamSession } from '../../../traffic/nats/connect.ts';
import { ensureStream, OWN_SUBJECTS, REFUSED, unless } from '../../../traffic/nats/streams.ts';
import { TallyBuilder, type Tally } from '../tally/tally.ts';
import { type Checked, nanoseconds, type Range, rangeFrom } from './ranges.ts';
import type { Assignment, Plan, Schedule } from './schedule.ts';

const LOG = 'AGENT_PACT_REPLAYS';
const SUBJECTS = `${OWN_SUBJECTS}replay`;
const KEPT_FOR = nanoseconds(7 * 24 * 3600 * 1000);
/** A range whose worker has been silent for this long goes to another. */
const SILENCE_MS = 5000;
const WAIT_MS = 1000;

const encode = (value: unknown): Buffer => gzipSync(JSON.stringify(value));
const decode = <Value>({ data }: { data: Uint8Array }): Value =>
  JSON.parse(gunzipSync(data).toString()) as Value;

export interface Group {
  name: string;
  /** Names the group's subjects and its consumer. */
  id: string;
  /** A hash of all that decides the findings. */
  fingerprint: string;
}

/**
 * A group's workers share one stream of three kinds of entry: its plan, its ranges, and a result
 * for each range. Each is published only if its subject is as the worker last saw it, and JetStream
 * decides that atomically. So there is one plan, the ranges neither overlap nor leave a gap, and a
 * range that was checked twice, because its worker died or stalled, still has one result.
 */
class SharedSchedule implements Schedule {
  plan: Plan;
  readonly #streams: JetStreamSession;
  readonly #id: string;
  #ranges!: Consumer;
  #plannedUpTo = 0;

  constructor(streams: JetStreamSession, id: string, plan: Plan) {
    this.#streams = streams;
    this.#id = id;
    this.plan = plan;
  }

  async join({ name, fingerprint }: Group): Promise<void> {
    const { client, manager } = this.#streams;
    await ensureStream(this.#streams, {
      name: LOG,
      subjects: [`${SUBJECTS}.>`],
      max_age: KEPT_FOR,
    });
    await this.#append('plan', { ...this.plan, fingerprint });
    const agreed = (await this.#latest<Plan & { fingerprint: string }>('plan'))?.value;
    if (agreed?.fingerprint !== fingerprint) {
      throw new InputError(
        `The group "${name}" began with other contracts, options or another version of agent-pact.` +
          ' Give its workers the same, or give a new replay a new --group.',
      );
    }
    this.plan = agreed;
    const info = await manager.consumers.add(LOG, {
      durable_name: this.#id,
      filter_subject: this.#subject('range'),
      ack_policy: 'explicit',
      ack_wait: nanoseconds(SILENCE_MS),
      inactive_threshold: KEPT_FOR,
    });
    this.#ranges = client.consumers.getConsumerFromInfo(info);
  }

  async next(state: StreamState): Promise<Assignment | 'waiting' | 'done'> {
    if (!(await this.#addRange(state))) {
      const { num_pending, num_ack_pending } = await this.#ranges.info();
      if (num_pending + num_ack_pending === 0) return 'done';
    }
    const message = await this.#ranges.next({ expires: WAIT_MS });
    return message ? this.#assign(message) : 'waiting';
  }

  backlog(state: StreamState): number {
    return Math.max(0, (this.plan.last ?? state.last_seq) - this.#plannedUpTo);
  }

  async total(): Promise<Tally> {
    const builder = new TallyBuilder();
    const filter_subjects = this.#subject('result.*');
    const results = await this.#streams.client.consumers.get(LOG, { filter_subjects });
    let covered = 0;
    let left = (await results.info()).num_pending;
    for await (const message of left > 0 ? await results.consume({ max_messages: 32 }) : []) {
      const { first, last, tally } = decode<Checked>(message);
      builder.add(tally);
      covered += last - first + 1;
      if (--left === 0) break;
    }
    const { first, last } = this.plan;
    if (last === undefined || covered >= last - first + 1) return builder.toTally();
    throw new InputError(`Some results are no longer in the stream ${LOG}. Use a new --group.`);
  }

  #subject(kind: string): string {
    return `${SUBJECTS}.${this.#id}.${kind}`;
  }

  async #latest<Value>(kind: string): Promise<{ seq: number; value: Value } | undefined> {
    const query = { last_by_subj: this.#subject(kind) };
    const found = await unless(
      REFUSED.noMessage,
      this.#streams.manager.streams.getMessage(LOG, query),
    );
    return found ? { seq: found.seq, value: decode<Value>(found) } : undefined;
  }

  /** False if the subject's last entry is no longer the one at `after`. 0 stands for none. */
  async #append(kind: string, value: unknown, after = 0): Promise<boolean> {
    const expect = { lastSubjectSequence: after };
    const publishing = this.#streams.client.publish(this.#subject(kind), encode(value), { expect });
    return (await unless(REFUSED.wrongLastSequence, publishing)) !== undefined;
  }

  /** False when there is nothing left to make a range of. */
  async #addRange(state: StreamState): Promise<boolean> {
    for (;;) {
      const latest = await this.#latest<Range>('range');
      this.#plannedUpTo = latest?.value.last ?? this.plan.first - 1;
      const range = rangeFrom(this.#plannedUpTo + 1, this.plan.last ?? Infinity, state);
      if (!range) return false;
      if (await this.#append('range', range, latest?.seq)) return true;
    }
  }

  #assign(message: JsMsg): Assignment {
    const heartbeat = setInterval(() => message.working(), SILENCE_MS / 5);
    return {
      ...decode<Range>(message),
      finish: async (checked) => {
        const counts = await this.#append(`result.${checked.first}`, checked);
        clearInterval(heartbeat);
        message.ack();
        return counts;
      },
      abandon: () => clearInterval(heartbeat),
    };
  }
}

/** Joins a group. The plan of its first worker holds for all. */
export async function sharedSchedule(
  streams: JetStreamSession,
  group: Group,
  plan: Plan,
): Promise<Schedule> {
  const schedule = new SharedSchedule(streams, group.id, plan);
  await schedule.join(group);
  return schedule;
}
