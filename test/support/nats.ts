import { folderWith } from './folder.ts';
import { startProgram } from './recording.ts';

/** Starts a nats-server with JetStream for one test. `again` starts it on the same port and store. */
export async function startNats(flags: string[] = [], port = '-1', store = folderWith()) {
  const args = ['-js', '-a', '127.0.0.1', '-p', port, '-sd', store, ...flags];
  const server = startProgram('nats-server', args);
  const chosen = await server.says(/client connections on 127\.0\.0\.1:(\d+)[^]*Server is ready/);
  return {
    url: `nats://127.0.0.1:${chosen}`,
    stop: server.stop,
    again: (): Promise<unknown> => startNats(flags, chosen, store),
  };
}
