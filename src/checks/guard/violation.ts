import type { Finding } from '../../model/finding.ts';
import { formatFindings, formatRoute } from '../../model/format.ts';
import type { Route } from '../../model/route.ts';

/** Which end of a route a guard stands at. */
export type GuardSide = 'sender' | 'receiver';

/** A message broke its contract. Its text and its JSON hold no value of the message. */
export class ContractViolation extends Error implements Route {
  override name = 'ContractViolation';
  readonly from: string;
  readonly to: string;
  readonly type: string;
  /** Which end caught it. */
  readonly side: GuardSide;
  readonly findings: readonly Finding[];
  readonly #body: unknown;
  readonly #thrown: unknown;

  constructor(
    route: Route,
    side: GuardSide,
    findings: readonly Finding[],
    body: unknown,
    thrown?: unknown,
  ) {
    super(`${formatRoute(route)}\n${formatFindings(findings)}`);
    this.#thrown = thrown;
    this.from = route.from;
    this.to = route.to;
    this.type = route.type;
    this.side = side;
    this.findings = findings;
    this.#body = body;
  }

  /** The message itself, for a dead-letter queue. Loggers do not see it. */
  get body(): unknown {
    return this.#body;
  }

  /** What a refinement, a transform or an upgrade threw. It may quote the message, so it is no `cause`. */
  get thrown(): unknown {
    return this.#thrown;
  }
}
