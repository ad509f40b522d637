import type { StreamConfig, StreamInfo } from '@nats-io/jetstream';
import { InputError } from '../../support/input-error.ts';
import type { JetStreamSession } from './connect.ts';

/** Everything that agent-pact publishes is under this subject. */
export const OWN_SUBJECTS = 'agent-pact.';

/** JetStream's numbers for the refusals that are expected. */
export const REFUSED = { noMessage: 10037, noStream: 10059, wrongLastSequence: 10071 };

/** Undefined where JetStream refuses with `code`. */
export async function unless<Result>(
  code: number,
  request: Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await request;
  } catch (error) {
    if ((error as { code?: unknown }).code === code) return undefined;
    throw error;
  }
}

export function requireStreamName(name: string): string {
  if (/^[\w-]{1,128}$/.test(name)) return name;
  throw new InputError(`The stream's name "${name}" may hold only letters, digits, _ and -.`);
}

/** Creates a stream unless it exists. One that exists keeps the limits that its owner gave it. */
export async function ensureStream(
  { manager }: JetStreamSession,
  config: Partial<StreamConfig> & { name: string },
): Promise<StreamInfo> {
  const find = (): Promise<StreamInfo | undefined> =>
    unless(REFUSED.noStream, manager.streams.info(config.name));
  const known = await find();
  if (known) return known;
  try {
    return await manager.streams.add(config);
  } catch (error) {
    // Another process may have been creating it at this moment.
    const found = await find();
    if (!found) throw error;
    return found;
  }
}
