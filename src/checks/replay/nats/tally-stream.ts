import { setTimeout as sleep } from 'node:timers/promises';
import type { StreamInfo } from '@nats-io/jetstream';
import { InputError, messageOf } from '../../../support/input-error.ts';
import { canonicalHash } from '../../../support/canonical.ts';
import {
  connectJetStream,
  type NatsOptions,
  type JetStreamSession,
} from '../../../traffic/nats/connect.ts';
import { createEngine, type ReplayEngine } from '../engine.ts';
import { fingerprintOf } from '../fingerprint.ts';
import type { ReplayJob } from '../job.ts';
import type { Tally } from '../tally/tally.ts';
import { type Checked, checkRange, streamInfo } from './ranges.ts';
import { type Plan, type Schedule, soloSchedule } from './schedule.ts';
import { type Group, sharedSchedule } from './shared-schedule.ts';

const POLL_MS = 500;
const MAX_ATTEMPTS = 3;

interface StreamReplay extends NatsOptions {
  stream: string;
  /** By default, the stream's first and last message when the replay begins. */
  firstSequence?: number | undefined;
  lastSequence?: number | undefined;
  /** Goes on with new messages until this aborts. */
  followUntil?: AbortSignal | undefined;
  /** Workers that give the same name share the work, and each ends with the whole tally. */
  group?: string | undefined;
  /** Told of each result of this worker's that counts. */
  onChecked(checked: Checked): void;
  onBacklog(messages: number): void;
  onTrouble(reason: string): void;
}

async function groupOf(
  name: string,
  { config, created }: StreamInfo,
  job: ReplayJob,
  { firstSequence, lastSequence, followUntil }: StreamReplay,
): Promise<Group> {
  const fingerprint = await fingerprintOf(job, [firstSequence, lastSequence, !!followUntil]);
  // A stream that was made again under its old name holds other messages.
  return { name, id: canonicalHash([config.name, created, name]).slice(0, 24), fingerprint };
}

async function scheduleOf(
  streams: JetStreamSession,
  job: ReplayJob,
  replay: StreamReplay,
): Promise<Schedule> {
  const info = await streamInfo(streams, replay.stream);
  const { first_seq, last_seq } = info.state;
  const { firstSequence = Math.max(first_seq, 1), lastSequence = last_seq, group } = replay;
  if (lastSequence > last_seq) {
    throw new InputError(
      `The stream ${replay.stream} ends at ${last_seq}, before ${lastSequence}.`,
    );
  }
  const plan: Plan = {
    first: firstSequence,
    last: replay.followUntil ? undefined : lastSequence,
    now: job.now ?? Date.now(),
    since: job.filter.since,
    until: job.filter.until,
  };
  if (group === undefined) return soloSchedule(plan);
  return sharedSchedule(streams, await groupOf(group, info, job, replay), plan);
}

/** Checks one range. False when there is none left for anybody. */
async function step(
  streams: JetStreamSession,
  schedule: Schedule,
  engine: ReplayEngine,
  replay: StreamReplay,
): Promise<boolean> {
  const { state } = await streamInfo(streams, replay.stream);
  const assignment = await schedule.next(state);
  replay.onBacklog(schedule.backlog(state));
  if (typeof assignment === 'string') return assignment === 'waiting';
  try {
    const { first, last } = assignment;
    const checked = await checkRange(streams, replay.stream, { first, last }, engine);
    if (await assignment.finish(checked)) replay.onChecked(checked);
    return true;
  } catch (error) {
    assignment.abandon();
    throw error;
  }
}

async function work(
  streams: JetStreamSession,
  job: ReplayJob,
  replay: StreamReplay,
): Promise<Tally> {
  const schedule = await scheduleOf(streams, job, replay);
  const { now, since, until } = schedule.plan;
  const engine = await createEngine({ ...job, now, filter: { ...job.filter, since, until } });
  const { followUntil } = replay;
  for (let failures = 0; ;) {
    const isLastRound = followUntil?.aborted ?? true;
    try {
      const isBusy = await step(streams, schedule, engine, replay);
      failures = 0;
      if (followUntil ? isLastRound : !isBusy) return await schedule.total();
      if (isBusy) continue;
    } catch (error) {
      // A follower outlasts the server's restart.
      const isHopeless = error instanceof InputError || streams.connection.isClosed();
      if (isHopeless || (isLastRound && ++failures >= MAX_ATTEMPTS)) throw error;
      replay.onTrouble(messageOf(error));
    }
    await sleep(POLL_MS);
  }
}

/** Checks a JetStream stream whose messages hold lines of a recording. */
export async function tallyStream(job: ReplayJob, replay: StreamReplay): Promise<Tally> {
  const streams = await connectJetStream(replay);
  try {
    return await work(streams, job, replay);
  } catch (cause) {
    if (cause instanceof InputError) throw cause;
    throw new InputError(`Cannot read the stream ${replay.stream}: ${messageOf(cause)}`, { cause });
  } finally {
    await streams.connection.close();
  }
}
