import { requestOf, resultType, type Route } from '../../../model/route.ts';
import { quoted } from '../../../support/shell.ts';
import type { LineLocation } from './doubts.ts';

interface CountedRoute extends Route {
  messages: number;
  first: LineLocation;
}

/** A route whose messages nothing checked. */
export interface UncoveredRoute extends CountedRoute {
  /** Gives it a contract, once FILE is the schema of what its receiver accepts. */
  command: string;
}

/** With `=`, a name that starts with a dash is not taken for an option. */
const option = (name: string, value: string): string =>
  `--${name}${value.startsWith('-') ? '=' : ' '}${quoted(value)}`;

/** The busiest first. */
export function uncoveredOf(
  routes: readonly (CountedRoute & { isChecked: boolean })[],
): UncoveredRoute[] {
  return routes
    .filter(({ isChecked }) => !isChecked)
    .sort((a, b) => b.messages - a.messages)
    .map(({ from, to, type, messages, first }) => {
      // A reply is expected together with its call.
      const call = requestOf({ from, to, type })?.type;
      const what =
        call && type === resultType(call)
          ? `${option('type', call)} --request-schema FILE`
          : option('type', type);
      const command = `agent-pact expect ${option('receiver', to)} ${option('sender', from)} ${what} --schema FILE`;
      return { from, to, type, messages, first, command };
    });
}

/** Without any message there is no share, and the run is undecided. */
export function lacksCoverage(report: {
  messages: number;
  coverage: number;
  minCoverage?: number | undefined;
}): boolean {
  return report.messages > 0 && report.coverage < (report.minCoverage ?? 0);
}
