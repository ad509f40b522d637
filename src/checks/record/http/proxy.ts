import { createServer, type Server } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { sum } from '../../../support/lists.ts';
import { Connection } from './connection.ts';
import type { HttpObserver } from './observer.ts';
import { targetAt } from './target.ts';

const LOOK_EVERY_MS = 100;
/** A stream that may never end is cut once it has been silent for so long, or else at the latest. */
const SILENT_STREAM_MS = 2000;
const BUSY_STREAM_MS = 20_000;

export interface RecordingProxy {
  server: Server;
  callsInFlight(): number;
  /** Takes no new connection, and resolves when the calls in flight are over or `cut` aborts. */
  stop(cut: AbortSignal): Promise<void>;
}

/** A server that passes every request on to `url`'s origin, unchanged, and lets `observer` watch. */
export function createProxy(url: URL, observer: HttpObserver): RecordingProxy {
  const target = targetAt(url);
  const connections = new Set<Connection>();
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const connection = new Connection(client, target, observer);
    connections.add(connection);
    client.on('close', () => connections.delete(connection));
  });
  const doing = (work: Connection['work']): Connection[] =>
    [...connections].filter((connection) => connection.work === work);

  async function stop(cut: AbortSignal): Promise<void> {
    server.close();
    for (const connection of connections) connection.windDown();
    let [lastCall, lastByte, bytes] = [performance.now(), performance.now(), 0];
    while (connections.size > 0 && !cut.aborted) {
      // A request that is on its way just now is still served.
      await sleep(LOOK_EVERY_MS);
      for (const connection of doing('none')) connection.close();
      const [now, passed] = [performance.now(), sum(doing('stream'), (each) => each.bytesPassed)];
      if (passed !== bytes) [lastByte, bytes] = [now, passed];
      if (doing('call').length > 0) lastCall = now;
      else if (doing('stream').length === 0) break;
      else if (now - lastByte > SILENT_STREAM_MS || now - lastCall > BUSY_STREAM_MS) break;
    }
    for (const connection of connections) connection.close();
  }
  return { server, callsInFlight: () => doing('call').length, stop };
}
