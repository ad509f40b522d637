import { atRoot, type Finding } from '../../../model/finding.ts';
import { InputError, within } from '../../../support/input-error.ts';
import { didYouMean } from '../../../support/resemblance.ts';
import type { Interaction } from '../../../contracts/pact/model.ts';
import type { PublishedSchema } from '../../../contracts/pact/published.ts';
import {
  type McpTool,
  NO_STRUCTURED_CONTENT,
  parseToolList,
} from '../../../protocols/mcp-tools.ts';
import { failureText, outcomeOf } from '../../../protocols/mcp.ts';
import { shareableText } from '../../../traffic/masking/shareable.ts';
import type { Variant } from '../../expect/variants.ts';
import { withoutHeaderSecrets } from '../header-secrets.ts';
import { TIMED_OUT, withTimeout } from '../timeout.ts';
import { takesAnyReply } from '../senders/any-reply.ts';
import type { Endpoint } from '../senders/http.ts';
import {
  type NoSampleSource,
  type Sender,
  SenderFault,
  type SenderReply,
  type SampleSource,
} from '../senders/sender.ts';
import { type McpChannel, stdioChannel, transportChannel } from './channel.ts';
import { McpClient } from './client.ts';
import { HttpChannel } from './http-channel.ts';
import { rejectedVariant, requestVariants } from './request-variants.ts';
import type { McpTransport } from './transport.ts';
import { resultType } from '../../../model/route.ts';
import { headerFault } from '../../../protocols/mcp-headers.ts';
import { BrokenProtocol, ProtocolLog } from './rpc-exchange.ts';

export interface McpTarget {
  server: { command: string; cwd?: string } | { endpoint: Endpoint } | { transport: McpTransport };
  /** The tools that may be called. */
  call: readonly string[];
  /** Whether they are also called with variants of the examples. */
  variants: boolean;
  interactions: readonly Interaction[];
  version: string | undefined;
  timeoutMs: number;
}

function schemasOf(agent: string, { name, inputSchema, outputSchema }: McpTool): PublishedSchema[] {
  const accepts: PublishedSchema = { agent, direction: 'accepts', type: name, schema: inputSchema };
  if (outputSchema === undefined) return [accepts];
  return [accepts, { agent, direction: 'sends', type: resultType(name), schema: outputSchema }];
}

function missingTool({ type, provider }: Interaction, listed: Iterable<string>): NoSampleSource {
  const fix = `Offer it again, or have its caller stop relying on it.${didYouMean(type, listed)}`;
  const finding = atRoot('missing-tool', `is for a tool that ${provider} does not list.`, fix);
  return { finding, outcome: 'broken' };
}

function notCalled({ type }: Interaction): NoSampleSource {
  const message = "was not checked: the tool's schemas do not settle it, and it was not called.";
  const fix = `Give the tool an outputSchema or, if calling it does no harm, pass --call ${type}.`;
  return { finding: atRoot('not-called', message, fix), outcome: 'provable' };
}

/** A mistyped name would leave its tool uncalled, to pass on the proof alone. */
function refuseUnknownCalls({ call, interactions }: McpTarget, tools: Map<string, McpTool>): void {
  const known = new Set(['*', ...interactions.map(({ type }) => type), ...tools.keys()]);
  const unknown = call.find((name) => !known.has(name));
  if (unknown === undefined) return;
  throw new InputError(`There is no tool ${unknown} to call.${didYouMean(unknown, tools.keys())}`);
}

function brokenProtocol(fault: string): Finding {
  const message = `cannot be relied on, as the server breaks the rules of MCP: ${shareableText(fault)}`;
  return atRoot(
    'broken-protocol',
    message,
    'Mend that in the server. Real clients refuse it, or report an error.',
  );
}

/** One connection to the server, and what the server has done wrong on it. */
interface Connection {
  client: McpClient;
  protocolLog: ProtocolLog;
}

function callSource(
  { client, protocolLog }: Connection,
  tool: McpTool,
  interaction: Interaction,
  variants: readonly Variant[],
): SampleSource {
  const takesText = tool.outputSchema === undefined && takesAnyReply(interaction);
  const variantOf = new Map(variants.map((each) => [JSON.stringify(each.body), each]));
  let hasExampleFailed = false;

  async function replyTo(request: unknown, signal: AbortSignal): Promise<SenderReply> {
    const response = await client.callTool(tool, request, signal);
    const fault = protocolLog.takeFault();
    if (fault) throw new BrokenProtocol(fault);
    const answer = outcomeOf(response);
    if (answer.kind === 'result') return { value: answer.body };
    if (answer.kind === 'text') return { findings: takesText ? [] : [NO_STRUCTURED_CONTENT] };
    const words = failureText(response);
    const variant = variantOf.get(JSON.stringify(request));
    // The examples go first. Where one fails, a variant's failure says nothing of what was changed.
    if (variant && !hasExampleFailed) return { findings: [rejectedVariant(variant, words)] };
    hasExampleFailed = true;
    throw new SenderFault(`the tool failed: ${words}`);
  }

  return {
    key: takesText,
    hasEffects: true,
    furtherRequests: variants.map(({ body }) => body),
    draw: async ({ request, signal }) => [
      await replyTo(request, signal).catch((error: unknown) => {
        if (error instanceof BrokenProtocol) return { findings: [brokenProtocol(error.message)] };
        throw error;
      }),
    ],
  };
}

async function openChannel(
  server: McpTarget['server'],
  protocolLog: ProtocolLog,
): Promise<McpChannel> {
  if ('transport' in server) return transportChannel(server.transport, protocolLog);
  return 'command' in server
    ? stdioChannel(server, protocolLog)
    : new HttpChannel(server.endpoint, protocolLog);
}

async function sourceOf(
  connection: Connection,
  target: McpTarget,
  tools: Map<string, McpTool>,
  interaction: Interaction,
): Promise<SampleSource | NoSampleSource> {
  const tool = tools.get(interaction.type);
  if (!tool) return missingTool(interaction, tools.keys());
  const sendsHeaders = connection.client.isStateless && 'endpoint' in target.server;
  const fault = sendsHeaders && headerFault(tool.inputSchema);
  if (fault) return { finding: brokenProtocol(fault), outcome: 'broken' };
  if (!target.call.some((name) => name === '*' || name === tool.name))
    return notCalled(interaction);
  const variants = target.variants ? await requestVariants(interaction, tool) : [];
  return callSource(connection, tool, interaction, variants);
}

/** An MCP server. Its tool list is its published schemas, and only the named tools are called. */
export async function mcpSender(agent: string, target: McpTarget): Promise<Sender> {
  const protocolLog = new ProtocolLog();
  const channel = await openChannel(target.server, protocolLog);
  const client = new McpClient(channel, protocolLog, target.version);
  const headers = 'endpoint' in target.server ? target.server.endpoint.headers : undefined;
  const close = (): Promise<void> => channel.close();
  /** No client can use any tool of a server that fails so early. */
  function unusable(fault: string): Sender {
    const finding = brokenProtocol(withoutHeaderSecrets(fault, headers));
    return {
      sourceFor: ({ kind }) => (kind === 'call' ? { finding, outcome: 'broken' } : undefined),
      close,
    };
  }

  try {
    const listed = await withTimeout(target.timeoutMs, ({ signal }) => client.listTools(signal));
    const fault = protocolLog.takeFault();
    if (listed === TIMED_OUT)
      throw new SenderFault(
        `no answer within ${target.timeoutMs} ms.${fault ? ` Before that, ${fault}` : ''}`,
      );
    if (fault) return unusable(fault);
    const tools = within(`the MCP server ${agent}`, () => parseToolList(listed));
    refuseUnknownCalls(target, tools);
    const sources = new Map<Interaction, SampleSource | NoSampleSource>();
    for (const each of target.interactions) {
      if (each.kind === 'call')
        sources.set(each, await sourceOf({ client, protocolLog }, target, tools, each));
    }
    return {
      schemas: [...tools.values()].flatMap((tool) => schemasOf(agent, tool)),
      notices: [...protocolLog.notices].map(
        (notice) => `${agent} bends the rules of MCP: ${notice}`,
      ),
      sourceFor: (interaction) => sources.get(interaction),
      close,
    };
  } catch (error) {
    if (error instanceof BrokenProtocol) return unusable(error.message);
    await close();
    if (!(error instanceof SenderFault)) throw error;
    const reason = withoutHeaderSecrets(error.message, headers);
    throw new InputError(`cannot list the tools of the MCP server ${agent}: ${reason}`);
  }
}
