import { asObject } from '../../../protocols/fields.ts';
import { SenderFault } from './sender.ts';

/** `EX_TEMPFAIL`, with which a command says that it could not reach its model. */
export const OUTAGE_EXIT_STATUS = 75;

const NETWORK_CODE =
  /^(ECONN(ABORTED|REFUSED|RESET)|E(HOST|NET)(DOWN|UNREACH)|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|EPIPE|ERR_NETWORK|UND_ERR_(SOCKET|\w+_TIMEOUT))$/;
/** From the model vendors' clients, and from `AbortSignal.timeout`. */
const NETWORK_NAME = /^(APIConnection(Timeout)?Error|TimeoutError)$/;

/** The sender could not reach its model, or could not be reached. That is no sample. */
export class Outage extends SenderFault {
  /** How long the other side asked to be left alone. */
  readonly retryAfterMs: number | undefined;

  constructor(message: string, retryAfter?: unknown) {
    super(message);
    this.retryAfterMs = typeof retryAfter === 'string' ? toDelay(retryAfter) : undefined;
  }
}

/** `Retry-After` is seconds or a date. */
function toDelay(header: string): number | undefined {
  const ms = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return ms >= 0 ? ms : undefined;
}

/** What was thrown, and the errors that it wraps. A client that has retried keeps a `lastError`. */
export function errorsIn(thrown: unknown): Record<string, unknown>[] {
  const errors = new Set([asObject(thrown)]);
  for (const { cause, lastError } of errors) {
    for (const inner of [cause, lastError])
      if (inner instanceof Object) errors.add(asObject(inner));
  }
  return [...errors];
}

export const statusOf = ({ status, statusCode }: Record<string, unknown>): number =>
  Number(status) || Number(statusCode);

function isPassing(error: Record<string, unknown>): boolean {
  const status = statusOf(error);
  if (status === 408 || status === 429 || (status >= 500 && status < 600)) return true;
  const names = [error.name, error.constructor?.name];
  return (
    NETWORK_CODE.test(String(error.code)) ||
    names.some((name) => NETWORK_NAME.test(String(name))) ||
    // `fetch` gives its cause, which may as well be a mistyped address.
    (error.message === 'fetch failed' && error.cause === undefined)
  );
}

function retryAfterOf({ headers, responseHeaders, response }: Record<string, unknown>): unknown {
  const given = headers ?? responseHeaders ?? asObject(response).headers;
  return given instanceof Headers ? given.get('retry-after') : asObject(given)['retry-after'];
}

/** The outage that a thrown value tells of, if it does. `words` describe that value. */
export function outageIn(thrown: unknown, words: string): Outage | undefined {
  if (thrown instanceof Outage) return thrown;
  const error = errorsIn(thrown).find(isPassing);
  return error && new Outage(words, retryAfterOf(error));
}
