import type { Finding } from '../../model/finding.ts';
import { formatFindings, formatRoute } from '../../model/format.ts';
import type { Route } from '../../model/route.ts';

/** The receiver's own code, example or request does not meet the contract that it claims. */
export class ExpectationError extends Error {
  override name = 'ExpectationError';
  readonly route: Route;
  readonly findings: Finding[];

  constructor(route: Route, summary: string, findings: Finding[], options?: ErrorOptions) {
    super([formatRoute(route), summary, formatFindings(findings)].join('\n').trimEnd(), options);
    this.route = route;
    this.findings = findings;
  }
}
