import pLimit from 'p-limit';
import type { Finding } from '../../../model/finding.ts';
import { isObject, type JsonObject } from '../../../support/json.ts';
import type { Interaction, Pact } from '../../../contracts/pact/model.ts';
import { asList, asObject } from '../../../protocols/fields.ts';
import type { Endpoint } from '../senders/http.ts';
import type { SenderReply } from '../senders/sender.ts';
import type { StockJob } from './job.ts';
import type { StockVerifier } from './stock-verifier.ts';
import { contentTypeIn } from '../../../contracts/pact/stock-part.ts';

/** The content type that the pact names for the message or the reply. */
function expectedContentType({ source }: Interaction): string | undefined {
  const [part] = [source.response ?? source].flat();
  if (!isObject(part)) return undefined;
  return [part.metadata, part.metaData, part.contents]
    .map(asObject)
    .map(contentTypeIn)
    .find(Boolean);
}

function toMessage(interaction: Interaction, reply: SenderReply): StockJob['message'] {
  const { value, metadata = {} } = reply;
  const contentType =
    contentTypeIn(metadata) ??
    contentTypeIn(reply.headers ?? {}) ??
    expectedContentType(interaction) ??
    'application/json';
  const isText = typeof value === 'string' && !contentType.includes('json');
  const bytes =
    reply.bytes ??
    (value instanceof Uint8Array
      ? value
      : Buffer.from(isText ? value : (JSON.stringify(value) ?? '')));
  return { bytes, contentType, metadata };
}

/** The transport, such as gRPC, that a plugin must speak to reach the provider. */
export function pluginTransport({
  origin,
  source: { transport },
}: Interaction): string | undefined {
  const isPlugins = typeof transport === 'string' && !/^(https?|message)$/.test(transport);
  return origin === 'stock' && isPlugins ? transport : undefined;
}

/** The stock verifier lets a given header replace the pact's only if both are spelled alike. */
function spelledAsIn(
  { source }: Interaction,
  given: Endpoint['headers'],
): { headers: Endpoint['headers']; contentTypeName: string } {
  const own = asObject(asObject(source.request).headers);
  const spell = (name: string): string =>
    Object.keys(own).find((each) => each.toLowerCase() === name.toLowerCase()) ??
    name.toLowerCase();
  const contentTypeName = spell('content-type');
  const headers = Object.fromEntries([
    ...(contentTypeName in own
      ? [[contentTypeName, [own[contentTypeName]].flat().join(', ')]]
      : []),
    ...Object.entries(given).map(([name, value]) => [spell(name), value]),
  ]) as Endpoint['headers'];
  return { headers, contentTypeName };
}

/** Has Pact's own verifier judge the interactions that have no schema. It starts on first use. */
export class Stock {
  readonly #pacts: readonly Pact[];
  // Each verification ends by shutting the plugins down, also under those that still need them.
  readonly #inTurn = pLimit(1);
  #verifier: Promise<StockVerifier> | undefined;

  constructor(pacts: readonly Pact[]) {
    this.#pacts = pacts;
  }

  /** Throws an InputError when it is not installed. */
  start({ description, consumer, stockReason }: Interaction): Promise<StockVerifier> {
    const why = `"${description}" in ${consumer}'s pact has no schema, as ${stockReason}.`;
    this.#verifier ??= import('./stock-verifier.ts').then((each) => each.startStockVerifier(why));
    return this.#verifier;
  }

  judgeMessage(of: Interaction, reply: SenderReply, stateValues: JsonObject): Promise<Finding[]> {
    return this.#judge(of, { message: toMessage(of, reply), stateValues });
  }

  judgeProvider(of: Interaction, at: Endpoint, stateValues: JsonObject): Promise<Finding[]> {
    const transport = pluginTransport(of);
    const provider = { url: at.url.href, ...spelledAsIn(of, at.headers), transport };
    return this.#judge(of, { provider, stateValues });
  }

  async close(): Promise<void> {
    (await this.#verifier?.catch(() => undefined))?.close();
  }

  async #judge(interaction: Interaction, job: Omit<StockJob, 'id' | 'pact'>): Promise<Finding[]> {
    const document = this.#pacts.find((pact) => pact.interactions.includes(interaction))?.document;
    const { interactions: _interactions, messages, ...rest } = document ?? {};
    const list = [messages].flat().includes(interaction.source) ? 'messages' : 'interactions';
    // A message that is already made needs no transport.
    const { transport: _transport, ...made } = interaction.source;
    // The stock verifier would pass a pending interaction that fails.
    const only = { ...(job.message ? made : interaction.source), pending: false };
    const task = { ...job, pact: { ...rest, [list]: [only] } };
    const run = async (): Promise<Finding[]> => (await this.start(interaction)).judge(task);
    return asList(asObject(rest.metadata).plugins).length > 0 ? this.#inTurn(run) : run();
  }
}
