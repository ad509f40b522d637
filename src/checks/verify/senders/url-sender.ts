import type { IncomingMessage } from 'node:http';
import { isObject, type JsonObject, jsonOrText } from '../../../support/json.ts';
import type { HttpInteraction, Interaction } from '../../../contracts/pact/model.ts';
import { isCredentialName } from '../../../traffic/masking/credentials.ts';
import { pluginTransport, type Stock } from '../stock/stock.ts';
import { below, type Endpoint, askServer, successfulBody } from './http.ts';
import { Outage } from './outage.ts';
import { readBody } from './read-body.ts';
import { type Sender, SenderFault, type SampleSource } from './sender.ts';
import { throwIfTurnedAway, TurnedAway } from './turned-away.ts';
import { stringifyAsRead } from '../../../support/numerals.ts';

function metadataOf({ headers }: IncomingMessage): JsonObject | undefined {
  const header = headers['pact-message-metadata'] ?? headers.pact_message_metadata;
  if (typeof header !== 'string') return undefined;
  const metadata = jsonOrText(Buffer.from(header, 'base64').toString());
  if (isObject(metadata)) return metadata;
  throw new SenderFault('its Pact-Message-Metadata header is not a JSON object in Base64.');
}

/** Asks for a message as Pact's verifier does. */
function messageSource({ url, headers }: Endpoint, interaction: Interaction): SampleSource {
  const { description } = interaction;
  const metadata = interaction.kind === 'call' ? interaction.request.metadata : undefined;
  return {
    key: [description, metadata],
    async draw({ states, request: content, signal }) {
      const contents = { content, contentType: 'application/json', encoded: false };
      const request =
        interaction.origin === 'stock'
          ? interaction.source.request
          : metadata && { contents, metadata };
      const providerStates = states.map(({ name, params = {} }) => ({ name, params }));
      const body = stringifyAsRead({ description, providerStates, request });
      const response = await askServer(url, { headers, body, signal });
      const bytes = await successfulBody(response);
      return [{ bytes, metadata: metadataOf(response), headers: response.headers }];
    },
  };
}

function httpSource(endpoint: Endpoint, { http }: HttpInteraction): SampleSource {
  const url = below(endpoint.url, http.path);
  for (const [name, values] of Object.entries(http.query)) {
    for (const value of values) url.searchParams.append(name, value);
  }
  const { method } = http;
  // An interaction that expects a 401 is about a caller without credentials.
  const given = Object.entries(endpoint.headers).filter(
    ([name]) => http.status !== 401 || !isCredentialName(name),
  );
  const headers = { ...http.headers, ...Object.fromEntries(given) };
  return {
    key: http,
    hasEffects: true,
    async draw({ request, signal }) {
      const body = request === undefined ? undefined : stringifyAsRead(request);
      const response = await askServer(url, { method, headers, body, signal });
      const bytes = await readBody(response);
      if (response.statusCode !== http.status)
        throwIfTurnedAway(response.statusCode, response.headers);
      return [{ bytes, status: response.statusCode, headers: response.headers }];
    },
  };
}

function classicSource(endpoint: Endpoint, interaction: Interaction, stock: Stock): SampleSource {
  return {
    key: interaction.source,
    hasEffects: true,
    async draw({ signal }, stateValues) {
      try {
        return [{ findings: await stock.judgeProvider(interaction, endpoint, stateValues) }];
      } catch (error) {
        if (error instanceof TurnedAway || error instanceof Outage) throw error;
        // The stock verifier does not say when nothing listens there. This request does.
        (await askServer(endpoint.url, { method: 'OPTIONS', signal })).resume();
        throw error;
      }
    },
  };
}

/** A server: the base of HTTP interactions, and the place to ask for messages. */
export function urlSender(endpoint: Endpoint, stock: Stock, messagePath?: string): Sender {
  const url = messagePath === undefined ? endpoint.url : below(endpoint.url, messagePath);
  return {
    sourceFor(interaction) {
      const isClassic = interaction.kind === 'http' && interaction.origin === 'stock';
      if (isClassic || pluginTransport(interaction))
        return classicSource(endpoint, interaction, stock);
      if (interaction.kind === 'http') return httpSource(endpoint, interaction);
      return messageSource({ ...endpoint, url }, interaction);
    },
  };
}
