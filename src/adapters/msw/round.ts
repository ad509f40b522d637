import { ExpectationError } from '../../checks/expect/expectation-error.ts';
import type { Finding } from '../../model/finding.ts';
import type { Json } from '../../support/json.ts';
import { shareableText } from '../../traffic/masking/shareable.ts';
import type { Arrival, Expectation } from './expectation.ts';
import { printable } from '../../support/text.ts';
import { append } from '../../support/lists.ts';

interface Tried {
  expectation: Expectation;
  reply: Json;
  /** Which example the reply is, if it is one. */
  example?: number | undefined;
  /** Set when it answers only one of the expectation's requests, counted from 0. */
  turn?: number;
}

/** One run of the code under test, in which at most one expectation has a reply of its own. */
export class Round {
  readonly arrivals = new Map<Expectation, Arrival[]>();
  readonly problems: unknown[] = [];
  readonly #all: readonly Expectation[];
  readonly #tried: Tried | undefined;

  constructor(all: readonly Expectation[], tried?: Tried) {
    this.#all = all;
    this.#tried = tried;
  }

  replyOf(expectation: Expectation): Json | undefined {
    const tried = this.#tried;
    const arrivals = this.arrivals.get(expectation) ?? [];
    const turn = arrivals.length - 1;
    const isTried = expectation === tried?.expectation && turn === (tried.turn ?? turn);
    const { reply, example } = isTried ? tried : { reply: expectation.replies[0], example: 0 };
    if (reply === undefined || !expectation.fitted) return reply;
    try {
      return expectation.fitted.to(arrivals[turn]?.body ?? null, reply, example);
    } catch (error) {
      this.problems.push(error);
      return reply;
    }
  }

  /**
   * The expectation that a request meets: the first unused one that accepts it, or else the last
   * used one. If none does, the first one's findings fail the round.
   */
  async claim<Candidate extends Expectation>(
    candidates: readonly Candidate[],
    body: Json,
    further: (candidate: Candidate) => Finding[],
    arrival: (candidate: Candidate) => Omit<Arrival, 'body'>,
  ): Promise<Candidate | undefined> {
    const verdicts = await Promise.all(
      candidates.map(async (candidate) => {
        const options = { reader: candidate.route.to, values: true };
        const parsed = await candidate.request.receive(structuredClone(body), options);
        return {
          candidate,
          findings: [...further(candidate), ...(parsed.ok ? [] : parsed.findings)],
        };
      }),
    );
    const met = verdicts
      .filter(({ findings }) => findings.length === 0)
      .map((each) => each.candidate);
    const chosen = met.find((candidate) => !this.arrivals.has(candidate)) ?? met.at(-1);
    const [closest] = verdicts.toSorted((a, b) => a.findings.length - b.findings.length);
    if (chosen) {
      append(this.arrivals, chosen, { body, ...arrival(chosen) });
    } else if (closest) {
      const { route, label } = closest.candidate;
      const summary = `${route.from} made a request to ${label} that the contract refuses:`;
      this.problems.push(new ExpectationError(route, summary, closest.findings));
    }
    return chosen;
  }

  /** Fails the round for a request that nothing expects. */
  unexpected(request: Request, detail = ''): void {
    const { origin, pathname } = new URL(request.url);
    const made = shareableText(`${request.method} ${origin}${pathname}${detail && ` (${detail})`}`);
    const expected = [...new Set(this.#all.map(({ label }) => `  ${printable(label)}`))];
    const lines = [`Nothing expects the request ${printable(made)}. Expected are:`, ...expected];
    this.problems.push(new Error(lines.join('\n')));
  }

  refuseProblems(): void {
    if (this.problems.length > 0) throw this.problems[0];
  }

  /** A variant may end the code early, so in its round only its own call must be made. */
  refuseUnused(): void {
    const needed = this.#tried ? [this.#tried.expectation] : this.#all;
    const unused = needed.find((expectation) => !this.arrivals.has(expectation));
    if (!unused) return;
    const summary = `${unused.route.from} never made the request that it expects: ${printable(unused.label)}`;
    throw new ExpectationError(unused.route, summary, []);
  }
}

/** The answer to a request that has already failed the test. Clients do not retry a 400. */
export const refusal = (): Response =>
  Response.json({ error: 'agent-pact: this request meets no expectation' }, { status: 400 });
