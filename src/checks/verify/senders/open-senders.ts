import { InputError } from '../../../support/input-error.ts';
import type { Interaction, Transport } from '../../../contracts/pact/model.ts';
import type { McpTarget } from '../mcp/mcp-sender.ts';
import type { VerifyOptions } from '../options.ts';
import type { Stock } from '../stock/stock.ts';
import { parseUrl } from '../../../support/http/client.ts';
import { below, type Endpoint } from './http.ts';
import type { Sender } from './sender.ts';
import { requireChoice } from '../../../support/options.ts';

interface SenderContext {
  agent: string;
  interactions: readonly Interaction[];
  stock: Stock;
  timeoutMs: number;
  /** Where a command runs. */
  cwd?: string;
}

function transportOf(interaction: Interaction | undefined): Transport | undefined {
  return interaction?.kind === 'call' ? interaction.transport : undefined;
}

/** Where a call of an msw pact goes, unless the address already leads there. */
function endpointOf({ url, headers }: Endpoint, path = ''): Endpoint {
  return { url: url.pathname.endsWith(path) ? url : below(url, path), headers };
}

function only(sender: Sender, serves: (interaction: Interaction) => boolean): Sender {
  return { ...sender, sourceFor: (each) => (serves(each) ? sender.sourceFor(each) : undefined) };
}

async function openMcp(
  server: McpTarget['server'],
  { call = [], callVariants: variants = false, mcpVersion: version }: VerifyOptions,
  { agent, interactions, timeoutMs }: SenderContext,
): Promise<Sender> {
  // Revisions are compared as text, so any other form would be taken for one of the newest.
  if (version !== undefined && !/^\d{4}-\d\d-\d\d$/.test(version)) {
    throw new InputError(`mcpVersion is ${version}. Give a revision's date, such as 2026-07-28.`);
  }
  if (variants && call.length === 0)
    throw new InputError('Variants go only to tools that may be called. Name them with --call.');
  const { mcpSender } = await import('../mcp/mcp-sender.ts');
  return mcpSender(agent, { server, call, variants, interactions, version, timeoutMs });
}

/** The senders at a URL. Without a protocol, each call takes the one that its pact records. */
async function sendersAt(
  endpoint: Endpoint,
  options: VerifyOptions,
  context: SenderContext,
): Promise<Sender[]> {
  const { protocol } = options;
  const senders: Sender[] = [];
  for (const each of ['a2a', 'mcp'] as const) {
    const serves = (one: Interaction): boolean => (protocol ?? transportOf(one)?.protocol) === each;
    const first = context.interactions.find(serves);
    if (!first && protocol !== each) continue;
    const isWholeAddress = protocol !== undefined && endpoint.url.pathname !== '/';
    const at = isWholeAddress ? endpoint : endpointOf(endpoint, transportOf(first)?.path);
    const sender =
      each === 'mcp'
        ? await openMcp({ endpoint: at }, options, context)
        : (await import('./a2a-sender.ts')).a2aSender(at);
    senders.push(only(sender, serves));
  }
  if (protocol === 'mcp' || protocol === 'a2a') return senders;
  const { urlSender } = await import('./url-sender.ts');
  return [...senders, urlSender(endpoint, context.stock, options.messagePath)];
}

/** The senders outside this process. For each interaction, the first that can answer it is asked. */
export async function openSenders(
  options: VerifyOptions,
  context: SenderContext,
): Promise<Sender[]> {
  const { command, url, transport, protocol } = options;
  requireChoice('protocol', protocol ?? 'pact', ['pact', 'mcp', 'a2a']);
  if (command?.trim() === '') throw new InputError('The command is empty.');
  if (transport) return [await openMcp({ transport }, options, context)];
  const recorded = new Set(context.interactions.map((each) => transportOf(each)?.protocol));
  const isMcp = protocol ? protocol === 'mcp' : recorded.size === 1 && recorded.has('mcp');
  if (isMcp && command !== undefined) {
    return [await openMcp({ command, cwd: context.cwd }, options, context)];
  }
  if (url === undefined && (protocol === 'mcp' || protocol === 'a2a')) {
    throw new InputError(
      protocol === 'mcp' ? 'An MCP server needs a command or a URL.' : 'An A2A agent needs a URL.',
    );
  }
  const senders: Sender[] = [];
  if (command !== undefined)
    senders.push((await import('./command-sender.ts')).commandSender(command, context.cwd));
  if (url === undefined) return senders;
  const endpoint = { url: parseUrl('The URL', url), headers: options.headers ?? {} };
  return [...senders, ...(await sendersAt(endpoint, options, context))];
}
