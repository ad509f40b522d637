import { createServer, type Server } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { listen } from '../../support/http/listen.ts';
import { refuseUnknownOptions } from '../../support/options.ts';
import { startScheduledTasks } from './scheduled-tasks.ts';
import { createAccess } from './http/access.ts';
import { createApp } from './http/app.ts';
import { closeQuietBroker, openQuietBroker } from './open-broker.ts';
import { type BrokerOptions, OPTION_NAMES, withDefaults } from './settings.ts';
import { createAllowList } from './webhooks/allow-list.ts';
import { startDispatcher } from './webhooks/dispatcher.ts';

/** Longer than most proxies keep a connection, so that they never reuse one as it closes. */
const KEEP_ALIVE_MS = 75_000;
const SHUTDOWN_GRACE_MS = 8000;
const IDLE_SWEEP_MS = 50;

export interface RunningBroker {
  url: string;
  /** Finishes the requests and deliveries under way, then lets go of the port and the database. */
  close: () => Promise<void>;
}

async function drain(server: Server): Promise<void> {
  const sweep = setInterval(() => server.closeIdleConnections(), IDLE_SWEEP_MS);
  const deadline = setTimeout(() => server.closeAllConnections(), SHUTDOWN_GRACE_MS);
  await new Promise((resolve) => server.close(resolve));
  clearInterval(sweep);
  clearTimeout(deadline);
}

/** Runs a broker in this process. Settings that are unsafe or wrong reject with an InputError. */
export async function startBroker(options: BrokerOptions = {}): Promise<RunningBroker> {
  refuseUnknownOptions('startBroker', options, OPTION_NAMES);
  const settings = withDefaults(options);
  const [access, allowList] = [createAccess(settings), createAllowList(settings)];
  const quiet = await openQuietBroker(settings);
  const dispatcher = startDispatcher(quiet.db, allowList, settings);
  const broker = { ...quiet, dispatcher };
  const app = createApp(broker, access);
  const stopScheduledTasks = startScheduledTasks(broker);
  const answer = getRequestListener(app.fetch);
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    void answer(request, response);
  });

  let closing: Promise<void> | undefined;
  async function shutDown(): Promise<void> {
    await Promise.all([drain(server), dispatcher.stop(), stopScheduledTasks()]);
    await closeQuietBroker(quiet);
  }
  const close = (): Promise<void> => (closing ??= shutDown());

  try {
    return { url: await listen(server, settings.host, settings.port), close };
  } catch (error) {
    await close();
    throw error;
  }
}
