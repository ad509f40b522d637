import type { GuardOptions } from '../../checks/guard/guard.ts';
import type { Contracts } from '../options.ts';

export interface McpGuardOptions extends GuardOptions {
  /** The client's name in routes. The default is the name that it gives itself. */
  client?: string;
  /** The server's name in routes. The default is the name that it gives itself. */
  server?: string;
  /** Each stands in for the listed schemas of the tool that it names. */
  contracts?: Contracts;
  /** A `tools/list` result to hold calls against. By default the server is asked for its own. */
  toolList?: unknown;
}
