import { loadConfig } from '../../../config/load-config.ts';
import { proxyStdio } from '../../../checks/record/stdio-proxy.ts';
import { note } from '../../output.ts';
import { beginSession, type RecordFlags } from './session.ts';

export async function run(
  [command, ...args]: [string, ...string[]],
  flags: RecordFlags,
): Promise<void> {
  const session = await beginSession(flags, await loadConfig(flags));
  process.exitCode = await proxyStdio(command, args, session.tap);
  note((await session.end()).summary);
}
