import { lookup } from 'node:dns';
import type { LookupFunction } from 'node:net';
import { openRequest } from '../../../support/http/client.ts';
import { messageOf } from '../../../support/input-error.ts';
import type { AllowList } from './allow-list.ts';
import type { OutgoingRequest } from './render.ts';

export const SEND_TIMEOUT_MS = 15_000;

interface DeliveryAttempt {
  success: boolean;
  status?: number;
  /** One line. It holds nothing of the response but its status. */
  log: string;
}

/** The address that is checked is the one that is connected to, so a name cannot change between. */
function checkedLookup(allowList: AllowList): LookupFunction {
  return (host, options, done) =>
    lookup(host, { ...options, all: true }, (error, addresses) => {
      if (error) return done(error, []);
      const permitted = addresses.filter(({ address }) => allowList.permits(host, address));
      const [first] = permitted;
      if (!first) return done(new Error(`${host} resolves to an address that is not allowed`), []);
      return options.all ? done(null, permitted) : done(null, first.address, first.family);
    });
}

/** Sends a request once, if the allow-list permits it now. Follows no redirect, and never rejects. */
export async function send(
  request: OutgoingRequest,
  allowList: AllowList,
): Promise<DeliveryAttempt> {
  const { method, headers, body } = request;
  try {
    const url = allowList.check(request);
    const response = await openRequest(url, {
      method,
      headers: { 'user-agent': 'agent-pact', ...headers },
      body,
      lookup: checkedLookup(allowList),
      signal: AbortSignal.timeout(SEND_TIMEOUT_MS),
    });
    const { statusCode: status = 0 } = response.destroy();
    const success = status >= 200 && status <= 206;
    return { success, status, log: `${method} ${url.origin} answered ${status}` };
  } catch (error) {
    return { success: false, log: `Not delivered: ${messageOf(error)}` };
  }
}
