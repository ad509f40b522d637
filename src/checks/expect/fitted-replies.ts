import type { Message } from '../../contracts/types.ts';
import { requestPlacesOf } from '../../contracts/unpaired.ts';
import type { Finding } from '../../model/finding.ts';
import type { Route } from '../../model/route.ts';
import { checkerOf } from '../../schema/checker.ts';
import { mended } from '../../schema/prove/mend.ts';
import type { Json } from '../../support/json.ts';
import { overTheWire } from './examples.ts';
import { ExpectationError } from './expectation-error.ts';
import type { GivenRequests } from './requests.ts';

/** An example of a reply, with the request that it answers. */
export interface AnsweredExample {
  body: Json;
  request: Json;
}

/**
 * Has a stand-in for a callee meet the rules about `request`. A given example must meet them for
 * its own request. Any other reply is changed to fit, as by repeating the id that was asked for.
 */
export class FittedReplies {
  /** By the index of the example, once it has answered a request. Empty without such rules. */
  readonly answers: (AnsweredExample | undefined)[] = [];
  readonly #route: Route;
  readonly #message: Message;
  readonly #replies: readonly Json[];
  readonly #given: readonly GivenRequests[] | undefined;

  /** `route` is that of the reply. `given` is absent if the one reply is made up. */
  constructor(
    route: Route,
    message: Message,
    replies: readonly Json[],
    given: readonly GivenRequests[] | undefined,
  ) {
    [this.#route, this.#message, this.#replies, this.#given] = [route, message, replies, given];
  }

  /** The examples as the pact is to show them. */
  get examples(): Json[] {
    return this.#replies.map((reply, index) =>
      this.#given ? reply : (this.answers[index]?.body ?? reply),
    );
  }

  /** `reply` itself if it fits. `example` is its index, if it is one. Throws if it cannot be made to fit. */
  to(request: Json, reply: Json, example?: number): Json {
    if (!requestPlacesOf(this.#message)) return reply;
    const isFirstUse = example !== undefined && !this.answers[example];
    const given = isFirstUse ? this.#given?.[example] : undefined;
    if (given) {
      const written = given.request ?? given.requests?.[0];
      const own = written === undefined ? request : overTheWire(written, 'A request');
      const findings = this.#findings(own, reply);
      const summary = `Example ${example! + 1} is no reply that the contract allows to its request:`;
      if (findings.length > 0) throw new ExpectationError(this.#route, summary, findings);
    }
    const body = mended(checkerOf(this.#message.accepted()), reply, { request: { body: request } });
    if (body === undefined) {
      const summary = `No reply that meets the rules could be made for a request of ${this.#route.to}. Give an example for each request:`;
      throw new ExpectationError(this.#route, summary, this.#findings(request, reply));
    }
    if (isFirstUse) this.answers[example] = { body, request };
    return body;
  }

  #findings(request: Json, reply: Json): Finding[] {
    const options = { reader: this.#route.to, values: true, request: { body: request } };
    return checkerOf(this.#message.accepted()).rules?.judge(reply, options).findings ?? [];
  }
}
