import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';
import { fileError } from '../files/read-document.ts';

/** Starts `server`, and gives its URL. */
export async function listen(server: Server, host: string, port: number): Promise<string> {
  const name = host.includes(':') ? `[${host}]` : host;
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    throw fileError(`Cannot listen on ${name}:${port}`, error);
  });
  return `http://${name}:${(server.address() as AddressInfo).port}`;
}
