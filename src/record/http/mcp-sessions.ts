import { McpDecoder } from '../../wire/mcp.ts';
import { Recent } from '../../wire/recent.ts';

/** Finds the decoder for each HTTP exchange with one MCP server. */
export class McpSessions {
  readonly #sessions = new Recent<string, McpDecoder>();
  /** Holds what all connections share: the server's name, and calls that are not finished. */
  readonly #shared = new McpDecoder();
  #hasSeveralClients = false;

  get(session: string | undefined): McpDecoder | undefined {
    return session === undefined ? undefined : this.#sessions.get(session);
  }

  /** Without a session, each exchange is a connection of its own, for request ids repeat. */
  open(session: string | undefined): McpDecoder {
    const known = this.get(session);
    if (known) return known;
    const decoder = new McpDecoder(this.#shared);
    decoder.server = this.#shared.server;
    // Such a client gives its name once. Later calls are its own only while there is no other.
    if (!this.#hasSeveralClients) decoder.client = this.#shared.client;
    this.keep(session, decoder);
    return decoder;
  }

  keep(session: string | undefined, decoder: McpDecoder): void {
    if (session !== undefined) this.#sessions.set(session, decoder);
  }

  learnNames({ client, server }: McpDecoder): void {
    const shared = this.#shared;
    shared.server = server ?? shared.server;
    shared.client ??= client;
    if (client && client.name !== shared.client?.name) this.#hasSeveralClients = true;
  }
}
