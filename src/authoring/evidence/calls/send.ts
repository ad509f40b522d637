import { openRequest } from '../../../checks/verify/senders/http.ts';
import { readBody } from '../../../checks/verify/senders/read-body.ts';
import { SenderFault } from '../../../checks/verify/senders/sender.ts';
import { bareMediaType, SAFE_METHODS } from '../reference/types.ts';

const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface Outgoing {
  url: URL;
  method: string;
  headers: Readonly<Record<string, string>>;
  body: string | undefined;
}

export interface Reply {
  status: number;
  mediaType: string;
  bytes: Buffer;
}

/**
 * Makes one call. A safe one follows redirects within its origin, unless it expects the redirect.
 * Throws a SenderFault when there is no reply to judge.
 */
export async function send(
  { url, ...request }: Outgoing,
  expected: number | undefined,
  timeout: number,
): Promise<Reply> {
  const signal = AbortSignal.timeout(timeout);
  try {
    for (let hops = 0, next = url; hops <= MAX_REDIRECTS; hops++) {
      const response = await openRequest(next, { ...request, signal });
      const bytes = await readBody(response);
      const { statusCode: status = 0, headers } = response;
      const isFollowed =
        REDIRECTS.includes(status) && status !== expected && SAFE_METHODS.includes(request.method);
      if (!isFollowed || headers.location === undefined) {
        return { status, mediaType: bareMediaType(headers['content-type'] ?? ''), bytes };
      }
      const target = URL.parse(headers.location, next.href);
      if (target?.origin !== url.origin) {
        throw new SenderFault('it was redirected to another origin, which is never followed.');
      }
      next = target;
    }
    throw new SenderFault(`it was redirected more than ${MAX_REDIRECTS} times.`);
  } catch (error) {
    throw signal.aborted ? new SenderFault(`no whole answer came within ${timeout} ms.`) : error;
  }
}
