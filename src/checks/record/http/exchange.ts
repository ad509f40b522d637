import type { EventSourceMessage } from 'eventsource-parser';
import { jsonOrText } from '../../../support/json.ts';
import { safely, type Tap } from '../../../traffic/sinks/tap.ts';
import type { Head } from './message-reader.ts';
import { isStream, StreamedBody, WholeBody } from './read-body.ts';

const MAX_EARLY_EVENTS = 10_000;
/** Streams also carry signs of life and end marks, as the name or the text of an event. */
const NO_MESSAGE =
  /^\s*\[?(?:done|end|close|open|connected|ping|pong|heartbeat|keep[-_ ]?alive)?\]?\s*$/i;

/** In place of the body of a request that was broken off. */
export const CUT = Symbol('cut');

/** What one protocol makes of the answer to a request. A body is JSON, text or Unread. */
export interface HttpCall {
  /** The body of a successful response, or one message of its stream. */
  onAnswer(body: unknown, response: Head): void;
  /** A successful response is over. */
  onEnd?(response: Head): void;
  /** The call failed: with a status from 300, or else without one. */
  onFailure(body: unknown, status?: number): void;
  /** The caller left a stream that had begun to answer. */
  onLeave?(reason: string): void;
  /** Sees each event of a stream first, and says whether it has dealt with it. */
  onEvent?(event: EventSourceMessage): boolean;
  /** Whether its stream may never end, with no answer still owed on it. By default, that of a GET. */
  isSubscription?(): boolean;
}

/** Reads one request and its response, and tells the call that `begin` makes of the request's body. */
export class Exchange {
  readonly method: string;
  readonly #tap: Tap;
  readonly #begin: (body: unknown) => HttpCall;
  readonly #requestBody: WholeBody;
  #call: HttpCall | undefined;
  /** An answer can come before the end of the request, which says what call it belongs to. */
  readonly #early: ((call: HttpCall) => void)[] = [];
  #response: Head | undefined;
  #responseBody: WholeBody | StreamedBody | undefined;
  #hasAnswered = false;

  constructor(request: Head, tap: Tap, begin: (body: unknown) => HttpCall) {
    this.method = request.method;
    this.#tap = tap;
    this.#begin = begin;
    this.#requestBody = new WholeBody(request);
  }

  get isSubscription(): boolean {
    if (!(this.#responseBody instanceof StreamedBody)) return false;
    return this.#call?.isSubscription?.() ?? this.method === 'GET';
  }

  readRequest(bytes: Buffer): void {
    this.#requestBody.write(bytes);
  }

  endRequest(): void {
    this.#open(this.#requestBody.read());
  }

  /** Half a request is no message, but its answer still counts. */
  cutRequest(): void {
    this.#open(CUT);
  }

  beginResponse(response: Head): void {
    this.#response = response;
    if (response.status >= 300 || !isStream(response)) {
      this.#responseBody = new WholeBody(response);
      return;
    }
    this.#responseBody = new StreamedBody(
      response,
      (event) => this.#tell((call) => this.#onEvent(call, event, response)),
      (unread) => this.#tell((call) => this.#answer(call, unread, response)),
    );
  }

  readResponse(bytes: Buffer): void {
    this.#responseBody?.write(bytes);
  }

  endResponse(): void {
    const [response, body] = [this.#response as Head, this.#responseBody];
    if (body instanceof StreamedBody) {
      return body.end(true, () => this.#tell((call) => call.onEnd?.(response)));
    }
    const read = body?.read();
    this.#tell((call) => {
      if (response.status >= 300) return call.onFailure(read ?? '', response.status);
      if (read !== undefined) call.onAnswer(read, response);
      call.onEnd?.(response);
    });
  }

  cutResponse(reason: string, isByCaller: boolean): void {
    const [response, body] = [this.#response, this.#responseBody];
    const status = response && response.status >= 300 ? response.status : undefined;
    const conclude = (): void =>
      this.#tell((call) => {
        // Leaving is how a caller ends a stream that has given it enough.
        const hasEnough = isByCaller && this.#hasAnswered;
        if (hasEnough) call.onLeave?.(reason);
        else call.onFailure(reason, status);
      });
    if (body instanceof StreamedBody) body.end(false, conclude);
    else conclude();
  }

  #onEvent(call: HttpCall, event: EventSourceMessage, response: Head): void {
    if (call.onEvent?.(event)) return;
    const body = jsonOrText(event.data);
    if (event.event === 'error') return call.onFailure(body);
    const isText = typeof body !== 'object';
    if (isText && (NO_MESSAGE.test(event.data) || NO_MESSAGE.test(event.event || 'message')))
      return;
    this.#answer(call, body, response);
  }

  #answer(call: HttpCall, body: unknown, response: Head): void {
    this.#hasAnswered = true;
    call.onAnswer(body, response);
  }

  #open(body: unknown): void {
    safely(this.#tap, () => (this.#call = this.#begin(body)));
    for (const step of this.#early.splice(0)) this.#tell(step);
  }

  #tell(step: (call: HttpCall) => void): void {
    const call = this.#call;
    if (call) safely(this.#tap, () => step(call));
    else if (this.#early.length < MAX_EARLY_EVENTS) this.#early.push(step);
    else this.#tap.onMissed('too many events came before the end of their request');
  }
}
