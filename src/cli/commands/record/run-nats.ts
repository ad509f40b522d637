import { once } from 'node:events';
import { loadConfig } from '../../../config/load-config.ts';
import { InputError } from '../../../support/input-error.ts';
import { subjectTap } from '../../../traffic/nats/subject-tap.ts';
import { connectNats } from '../../../traffic/nats/connect.ts';
import { natsOptionsOf } from '../../nats-options.ts';
import { note } from '../../output.ts';
import { stopSignal } from '../../serving.ts';
import { beginSession, type RecordFlags } from './session.ts';
import { printable } from '../../../support/text.ts';

interface SubjectFlags extends RecordFlags {
  type?: string;
  replies?: boolean;
}

const GRACE_MS = 2000;

export async function run(patterns: string[], flags: SubjectFlags): Promise<void> {
  const session = await beginSession(flags, await loadConfig(flags));
  const subscribe = subjectTap({ patterns, type: flags.type, replies: flags.replies }, session.tap);
  const connection = await connectNats(natsOptionsOf(flags));
  let failure: Error | void;
  try {
    const stopped = once(stopSignal(), 'abort').then(() => {});
    await subscribe(connection);
    process.stdout.write(`listening to ${printable(patterns.join(' '))}\n`);
    failure = await Promise.race([stopped, connection.closed()]);
    // Takes in what the server has already sent.
    const grace = once(AbortSignal.timeout(GRACE_MS), 'abort');
    await Promise.race([connection.drain().catch(() => {}), grace]);
  } finally {
    await connection.close();
  }
  note((await session.end()).summary);
  if (failure) throw new InputError(`NATS closed the connection: ${failure.message}`);
}
