import { loadConfig } from '../../../config/load-config.ts';
import { proxyStdio } from '../../../checks/record/stdio-proxy.ts';
import { conversationOfSession } from '../../../protocols/mcp-session.ts';
import { note } from '../../output.ts';
import { beginSession, type RecordFlags } from './session.ts';

export async function run(
  [command, ...args]: [string, ...string[]],
  flags: RecordFlags,
): Promise<void> {
  const config = await loadConfig(flags);
  const session = await beginSession(flags, config);
  // A run is one conversation. Sampling would keep all of that or nothing, so it goes by calls.
  const isWhole = (flags.sample ?? config.record?.sample ?? 1) === 1;
  const conversationId = isWhole ? conversationOfSession(crypto.randomUUID()) : undefined;
  process.exitCode = await proxyStdio(command, args, session.tap, conversationId);
  note((await session.end()).summary);
}
