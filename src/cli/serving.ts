import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';
import { InvalidArgumentError } from 'commander';
import { fileError } from '../files/read-document.ts';

export function portNumber(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Give a port from 1 to 65535, or 0 for any free one.');
}

/** Starts `server`, and gives its URL. */
export async function listen(server: Server, host: string, port: number): Promise<string> {
  const name = host.includes(':') ? `[${host}]` : host;
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    throw fileError(`Cannot listen on ${name}:${port}`, error);
  });
  return `http://${name}:${(server.address() as AddressInfo).port}`;
}

/** Aborts when the process is first told to stop. The second time, the process ends at once. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  function stop(): void {
    process.off('SIGINT', stop).off('SIGTERM', stop);
    controller.abort();
  }
  process.on('SIGINT', stop).on('SIGTERM', stop);
  return controller.signal;
}
