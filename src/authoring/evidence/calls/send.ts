import { askServer } from '../../../checks/verify/senders/http.ts';
import { readBody } from '../../../checks/verify/senders/read-body.ts';
import { SenderFault } from '../../../checks/verify/senders/sender.ts';
import {
  followRedirects,
  type HttpReply,
  type HttpRequest,
  RedirectError,
} from '../../../support/http/client.ts';
import { SAFE_METHODS } from '../reference/types.ts';

export type ProbeRequest = HttpRequest & { url: URL; method: string };

/**
 * Makes one call. A safe one follows redirects within its origin, unless it expects the redirect.
 * Throws a SenderFault when there is no reply to judge.
 */
export async function send(
  { url, ...request }: ProbeRequest,
  expected: number | undefined,
  timeout: number,
): Promise<HttpReply> {
  const signal = AbortSignal.timeout(timeout);
  async function sendTo(next: URL): Promise<HttpReply> {
    const response = await askServer(next, { ...request, signal });
    return {
      status: response.statusCode ?? 0,
      headers: response.headers,
      bytes: await readBody(response),
    };
  }
  try {
    const isSafe = SAFE_METHODS.includes(request.method);
    return await followRedirects(url, sendTo, (status) => !isSafe || status === expected);
  } catch (error) {
    if (signal.aborted) throw new SenderFault(`no whole answer came within ${timeout} ms.`);
    throw error instanceof RedirectError ? new SenderFault(error.message) : error;
  }
}
