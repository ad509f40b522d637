import pLimit from 'p-limit';
import type { Finding } from '../../../model/finding.ts';
import { isObject, type JsonObject } from '../../../support/json.ts';
import type { Interaction, Pact } from '../../../contracts/pact/model.ts';
import { asList, asObject } from '../../../protocols/fields.ts';
import type { Endpoint } from '../senders/http.ts';
import type { SenderReply } from '../senders/sender.ts';
import type { StockJob } from './job.ts';
import type { StockVerifier } from './stock-verifier.ts';

/** Has Pact's own verifier judge the interactions that have no schema. It starts on first use. */
export interface Stock {
  /** Throws an InputError when it is not installed. */
  start(interaction: Interaction): Promise<StockVerifier>;
  judgeMessage(
    interaction: Interaction,
    reply: SenderReply,
    values: JsonObject,
  ): Promise<Finding[]>;
  judgeProvider(interaction: Interaction, at: Endpoint, values: JsonObject): Promise<Finding[]>;
  close(): Promise<void>;
}

/** The content type that the pact names for the message or the reply. */
function expectedContentType({ source }: Interaction): string | undefined {
  const [part] = [source.response ?? source].flat();
  if (!isObject(part)) return undefined;
  return [part.metadata, part.metaData, part.contents].map(contentTypeIn).find(Boolean);
}

function contentTypeIn(entries: unknown): string | undefined {
  const found = Object.entries(isObject(entries) ? entries : {}).find(([key]) =>
    /^content-?type$/i.test(key),
  );
  return typeof found?.[1] === 'string' ? found[1] : undefined;
}

function toMessage(interaction: Interaction, reply: SenderReply): StockJob['message'] {
  const { value, metadata = {} } = reply;
  const contentType =
    contentTypeIn(metadata) ??
    contentTypeIn(reply.headers) ??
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

export function createStock(pacts: readonly Pact[]): Stock {
  // Each verification ends by shutting the plugins down, also under those that still need them.
  const inTurn = pLimit(1);
  let verifier: Promise<StockVerifier> | undefined;
  const start: Stock['start'] = ({ description, consumer, stockReason }) =>
    (verifier ??= import('./stock-verifier.ts').then(({ startStockVerifier }) =>
      startStockVerifier(
        `"${description}" in ${consumer}'s pact has no schema, as ${stockReason}.`,
      ),
    ));

  async function judge(
    interaction: Interaction,
    job: Omit<StockJob, 'id' | 'pact'>,
  ): Promise<Finding[]> {
    const { document = {} } = pacts.find((pact) => pact.interactions.includes(interaction)) ?? {};
    const { interactions: _interactions, messages, ...rest } = document;
    const list = [messages].flat().includes(interaction.source) ? 'messages' : 'interactions';
    // A message that is already made needs no transport.
    const { transport: _transport, ...made } = interaction.source;
    // The stock verifier would pass a pending interaction that fails.
    const only = { ...(job.message ? made : interaction.source), pending: false };
    const pact = { ...rest, [list]: [only] };
    const run = async (): Promise<Finding[]> => (await start(interaction)).judge({ ...job, pact });
    return asList(asObject(document.metadata).plugins).length > 0 ? inTurn(run) : run();
  }

  return {
    start,
    judgeMessage: (interaction, reply, stateValues) =>
      judge(interaction, { message: toMessage(interaction, reply), stateValues }),
    judgeProvider: (interaction, { url, headers }, stateValues) =>
      judge(interaction, {
        provider: {
          url: url.href,
          ...spelledAsIn(interaction, headers),
          transport: pluginTransport(interaction),
        },
        stateValues,
      }),
    close: async () => (await verifier?.catch(() => undefined))?.close(),
  };
}
