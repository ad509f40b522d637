import { atRoot } from '../../../model/finding.ts';
import { InputError, within } from '../../../support/input-error.ts';
import { didYouMean } from '../../../support/resemblance.ts';
import type { Interaction } from '../../../contracts/pact/model.ts';
import type { PublishedSchema } from '../../../contracts/pact/published.ts';
import {
  type McpTool,
  NO_STRUCTURED_CONTENT,
  parseToolList,
} from '../../../protocols/mcp-tools.ts';
import { withoutHeaderSecrets } from '../header-secrets.ts';
import { TIMED_OUT, withTimeout } from '../timeout.ts';
import { takesAnyReply } from '../senders/any-reply.ts';
import type { Endpoint } from '../senders/http.ts';
import {
  type NoSampleSource,
  type Sender,
  SenderFault,
  type SampleSource,
} from '../senders/sender.ts';
import { type McpChannel, stdioChannel, transportChannel } from './channel.ts';
import { McpClient } from './client.ts';
import { httpChannel } from './http-channel.ts';
import type { McpTransport } from './transport.ts';
import { resultType } from '../../../model/route.ts';

export interface McpTarget {
  server: { command: string; cwd?: string } | { endpoint: Endpoint } | { transport: McpTransport };
  /** The tools that may be called. */
  call: readonly string[];
  /** The tools that pacts rely on. */
  expected: readonly string[];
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
function refuseUnknownCalls({ call, expected }: McpTarget, tools: Map<string, McpTool>): void {
  const known = new Set(['*', ...expected, ...tools.keys()]);
  const unknown = call.find((name) => !known.has(name));
  if (unknown === undefined) return;
  throw new InputError(`There is no tool ${unknown} to call.${didYouMean(unknown, tools.keys())}`);
}

function callSource(client: McpClient, tool: McpTool, interaction: Interaction): SampleSource {
  const takesText = tool.outputSchema === undefined && takesAnyReply(interaction);
  return {
    key: takesText,
    hasEffects: true,
    async draw({ request, signal }) {
      const answer = await client.callTool(tool, request, signal);
      if (answer?.kind === 'result') return [{ value: answer.body }];
      if (answer?.kind === 'text') return [{ findings: takesText ? [] : [NO_STRUCTURED_CONTENT] }];
      if (answer?.kind === 'error') throw new SenderFault(`the tool failed: ${answer.text}`);
      throw new SenderFault('the tool put its answer off, for more input or as a task.');
    },
  };
}

async function openChannel(server: McpTarget['server']): Promise<McpChannel> {
  if ('transport' in server) return transportChannel(server.transport);
  return 'command' in server
    ? stdioChannel(server.command, server.cwd)
    : httpChannel(server.endpoint);
}

/** An MCP server. Its tool list is its published schemas, and only the named tools are called. */
export async function mcpSender(agent: string, target: McpTarget): Promise<Sender> {
  const channel = await openChannel(target.server);
  const client = new McpClient(channel);
  let tools: Map<string, McpTool>;
  try {
    const listed = await withTimeout(target.timeoutMs, async (signal) => {
      await client.connect(signal, target.version);
      return client.listTools(signal);
    });
    if (listed === TIMED_OUT) throw new SenderFault(`no answer within ${target.timeoutMs} ms.`);
    tools = within(`the MCP server ${agent}`, () => parseToolList(listed));
    refuseUnknownCalls(target, tools);
  } catch (error) {
    await channel.close();
    if (!(error instanceof SenderFault)) throw error;
    const headers = 'endpoint' in target.server ? target.server.endpoint.headers : undefined;
    const reason = withoutHeaderSecrets(error.message, headers);
    throw new InputError(`cannot list the tools of the MCP server ${agent}: ${reason}`);
  }

  const called = new Set(target.call);
  return {
    schemas: [...tools.values()].flatMap((tool) => schemasOf(agent, tool)),
    sourceFor(interaction) {
      if (interaction.kind !== 'call') return undefined;
      const tool = tools.get(interaction.type);
      if (!tool) return missingTool(interaction, tools.keys());
      const mayCall = called.has('*') || called.has(tool.name);
      return mayCall ? callSource(client, tool, interaction) : notCalled(interaction);
    },
    close: () => channel.close(),
  };
}
