import { once } from 'node:events';
import type { Config } from '../../../config/config-schema.ts';
import { loadConfig } from '../../../config/load-config.ts';
import { listen } from '../../../support/http/listen.ts';
import { InputError, messageOf } from '../../../support/input-error.ts';
import { readPacts } from '../../../contracts/pact/read-pacts.ts';
import { HttpObserver } from '../../../checks/record/http/observer.ts';
import { createProxy } from '../../../checks/record/http/proxy.ts';
import { routesOfPacts, routeTable } from '../../../checks/record/http/routes.ts';
import { note } from '../../output.ts';
import { stopSignal } from '../../serving.ts';
import { beginSession, type RecordFlags } from './session.ts';
import { count, printable } from '../../../support/text.ts';

interface HttpFlags extends RecordFlags {
  target: string;
  host: string;
  port: number;
  type?: string;
  route?: string[];
  pacts?: string;
}

function targetOf(text: string): URL {
  const target = URL.parse(text);
  if (!target || !/^https?:$/.test(target.protocol)) {
    throw new InputError('--target must be a URL such as http://127.0.0.1:8080.');
  }
  if (target.username || target.password) {
    throw new InputError("--target must hold no credentials: the clients' own are passed on.");
  }
  return target;
}

function splitRoute(text: string): [string, string] {
  const [, route, type] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (route && type) return [route, type.trim()];
  throw new InputError(`--route "${text}" is not like "POST /invoices/:id=billing.request".`);
}

function pactRoutes(flags: HttpFlags, config: Config): [string, string][] {
  try {
    const { pacts } = config;
    return routesOfPacts(readPacts(pacts, { optional: !flags.pacts }), flags.to);
  } catch (error) {
    // A folder that nobody named is no reason to keep traffic waiting.
    if (flags.pacts) throw error;
    note(`No route is named after a pact: ${printable(messageOf(error))}`);
    return [];
  }
}

export async function run(flags: HttpFlags): Promise<void> {
  const target = targetOf(flags.target);
  const config = await loadConfig(flags);
  const routes = routeTable([
    ...pactRoutes(flags, config),
    ...Object.entries(config.record?.routes ?? {}),
    ...(flags.route ?? []).map(splitRoute),
  ]);
  const session = await beginSession(flags, config);
  const observer = new HttpObserver(session.tap, { type: flags.type, routes });
  const proxy = createProxy(target, observer);
  const stopped = once(stopSignal(), 'abort');
  const url = await listen(proxy.server, flags.host, flags.port);
  process.stdout.write(`listening on ${url}${target.pathname.replace(/^\/$/, '')}\n`);
  await stopped;

  const calls = proxy.callsInFlight();
  if (calls > 0) note(`Waiting for ${count(calls, 'call')} in flight. A second signal ends that.`);
  await proxy.stop(stopSignal());
  observer.end();
  note((await session.end()).summary);
}
