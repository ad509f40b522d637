import { InputError } from '../../../support/input-error.ts';
import { isObject, type Json, type JsonObject } from '../../../support/json.ts';
import { canonicalJson } from '../../../support/canonical.ts';
import type { HttpExchange, Interaction, Part } from '../model.ts';
import { COMMENT_FORMAT } from '../parse-pact.ts';
import { schemaNotes } from '../../../schema/extension.ts';
import { holdsZodRule } from '../../../schema/zod-rule/zod-rule.ts';
import { descriptionOf, type NewInteraction, partsOf } from './new-interaction.ts';
import { type StockView, stockView } from './stock-view.ts';
import { mapValues } from '../../../support/lists.ts';
import { memoized } from '../../../schema/nodes.ts';
import type { MessageSchema } from '../../../schema/types.ts';

const JSON_TYPE = 'application/json';

const unlessEmpty = (key: string, value: object): object =>
  Object.keys(value).length > 0 ? { [key]: value } : {};

function envelope(body: Json | undefined, contentType: Json = JSON_TYPE): JsonObject | undefined {
  return body === undefined ? undefined : { content: body, contentType, encoded: false };
}

const receivedView = ({ expected, examples }: Part): StockView =>
  expected ? stockView(expected, examples) : { body: undefined, rules: {} };

/** A stock verifier sends the request as it stands, so it is whole: a cut one could mean another thing. */
const sentView = ({ examples }: Part): StockView => ({ body: examples[0], rules: {} });

const rulesOf = ({ rules }: StockView): object =>
  unlessEmpty('matchingRules', unlessEmpty('body', rules));

function stockMessage({ metadata }: Part, view: StockView): object {
  return {
    contents: envelope(view.body),
    metadata: { contentType: JSON_TYPE, ...metadata },
    ...rulesOf(view),
  };
}

function stockHttp(http: HttpExchange, sent: StockView, received: StockView): object {
  const headers = (given: Record<string, string>): object =>
    unlessEmpty(
      'headers',
      mapValues(given, (value) => [value]),
    );
  const { method, path, query, status } = http;
  return {
    request: {
      method,
      path,
      ...unlessEmpty('query', query),
      ...headers(http.headers),
      body: envelope(sent.body),
    },
    response: {
      status,
      ...headers(http.responseHeaders),
      body: envelope(received.body),
      ...rulesOf(received),
    },
  };
}

/** What travels beside a schema. The examples are left out when stock tools see them whole. */
function details({ expected, examples }: Part, { body }: StockView): object {
  const isShown = typeof body === 'object' && canonicalJson(examples) === canonicalJson([body]);
  return {
    ...(expected && schemaNotes(expected)),
    ...(!isShown && unlessEmpty('examples', examples)),
  };
}

function kindFields(interaction: NewInteraction): [stock: object, comment: object] {
  if (interaction.kind === 'message') {
    const { message } = interaction;
    const view = receivedView(message);
    return [
      { type: 'Asynchronous/Messages', ...stockMessage(message, view) },
      { schema: message.expected?.schema, ...details(message, view) },
    ];
  }
  const { request, response } = interaction;
  const [sent, received] = [sentView(request), receivedView(response)];
  const comment = {
    request: request.expected?.schema,
    response: response.expected?.schema,
    ...unlessEmpty('requestDetails', details(request, sent)),
    ...unlessEmpty('responseDetails', details(response, received)),
  };
  if (interaction.kind === 'http') {
    return [{ type: 'Synchronous/HTTP', ...stockHttp(interaction.http, sent, received) }, comment];
  }
  const stock = {
    request: stockMessage(request, sent),
    response: [stockMessage(response, received)],
  };
  return [
    { type: 'Synchronous/Messages', ...stock },
    { ...comment, transport: interaction.transport },
  ];
}

/** A reader of format 1 would skip any rule, and pass what the receiver rejects. */
const hasRules = memoized(
  ({ schema, rules, failOnShift }: MessageSchema) =>
    !!(rules ?? failOnShift) || holdsZodRule(schema),
);

/** An interaction as Pact V4 has it, with our schemas in its comments. */
export function toV4(interaction: NewInteraction): JsonObject {
  const [stock, comment] = kindFields(interaction);
  const isNewer = partsOf(interaction).some(({ expected }) => expected && hasRules(expected));
  const format = isNewer ? COMMENT_FORMAT : 1;
  return {
    ...stock,
    description: descriptionOf(interaction),
    pending: false,
    ...unlessEmpty('providerStates', interaction.states),
    comments: { agentPact: { format, type: interaction.type, ...comment } },
  };
}

/** Another tool's interaction in V4's form. V3 messages differ only in their wrapping. */
export function sourceInV4(source: JsonObject, kind: Interaction['kind']): JsonObject {
  if (source.type !== undefined) return source;
  if (kind !== 'message') {
    throw new InputError(
      'holds HTTP interactions in a version before Pact V4. Have their tool write V4, or give agent-pact another folder.',
    );
  }
  const { contents, metaData, metadata = metaData ?? {}, ...rest } = source;
  const declared = isObject(metadata) ? (metadata.contentType ?? metadata['Content-Type']) : null;
  const wrapped = envelope(contents, declared ?? undefined);
  return {
    ...rest,
    type: 'Asynchronous/Messages',
    metadata,
    ...(wrapped && { contents: wrapped }),
  };
}
