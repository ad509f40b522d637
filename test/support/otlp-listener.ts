import { join } from 'node:path';
import { CLI } from './cli.ts';
import { folderWith } from './folder.ts';
import { startProgram } from './recording.ts';

/** Runs `record otel --listen` on a free port, in an empty folder. */
export async function startListener(flags: string[] = [], env = {}) {
  const cwd = folderWith({});
  const args = [CLI, 'record', 'otel', '--listen', '--port', '0', ...flags];
  const listener = startProgram(process.execPath, args, cwd, { ...process.env, ...env });
  const url = await listener.says(/listening on (\S+)\n/);
  return { ...listener, url, cwd, dir: join(cwd, 'traffic') };
}
