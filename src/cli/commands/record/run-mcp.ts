import { loadConfig } from '../../../config/load-config.ts';
import { proxyStdio } from '../../../checks/record/stdio-proxy.ts';
import { note } from '../../output.ts';
import { beginSession, summaryOf } from './session.ts';
import type { RecordFlags } from './flags.ts';

export async function runMcp(
  [command, ...args]: [string, ...string[]],
  flags: RecordFlags,
): Promise<void> {
  const session = await beginSession(flags, await loadConfig(flags));
  process.exitCode = await proxyStdio(command, args, session.tap);
  note(summaryOf(await session.end(), flags));
}
