import type { Finding, Route } from '../finding/finding.ts';
import { formatFindings, formatRoute } from '../finding/format.ts';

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
