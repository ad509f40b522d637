import type { Contract } from '../../contract/types.ts';
import type { GuardOptions } from '../../guard/guard.ts';

export interface McpGuardOptions extends GuardOptions {
  /** The client's name in routes. The default is the name that it gives itself. */
  client?: string;
  /** The server's name in routes. The default is the name that it gives itself. */
  server?: string;
  /** Each stands in for the listed schemas of the tool that has its type as name. */
  contracts?: readonly Contract[];
  /** A `tools/list` result to hold calls against. By default the server is asked for its own. */
  toolList?: unknown;
}
