import { InputError } from '../../support/input-error.ts';
import { isObject, type Json, type JsonObject } from '../../support/json.ts';
import { isSchema } from '../../schema/keywords.ts';
import { readHttpExchange } from './http-exchange.ts';
import { liftMetadata, liftPart } from './lift/lift-part.ts';
import { NotLiftable } from './lift/not-liftable.ts';
import type { Interaction, Pact, Part, PartRole, ProviderState, Transport } from './model.ts';
import { listAt, nameAt, objectAt, wrongShape } from '../../support/shape.ts';
import { schemaNotesAt } from '../../schema/extension.ts';
import { readStockPart, type StockPart } from './stock-part.ts';

/** The version of `comments.agentPact` that is read and written. */
export const COMMENT_FORMAT = 2;

const KINDS = new Map<string, Interaction['kind']>([
  ['Asynchronous/Messages', 'message'],
  ['Synchronous/Messages', 'call'],
  ['Synchronous/HTTP', 'http'],
]);

function kindOf(source: JsonObject, pointer: string): Interaction['kind'] {
  if (source.type === undefined) return 'request' in source ? 'http' : 'message';
  const kind = typeof source.type === 'string' && KINDS.get(source.type);
  if (kind) return kind;
  throw wrongShape(`${pointer}/type`, `one of ${[...KINDS.keys()].join(', ')}`);
}

function statesOf(source: JsonObject, pointer: string): ProviderState[] {
  const states = source.providerStates ?? source.providerState ?? source.provider_state;
  if (typeof states === 'string') return states === '' ? [] : [{ name: states }];
  return listAt(states, `${pointer}/providerStates`).map((state, index) => {
    const place = `${pointer}/providerStates/${index}`;
    const { name, params } = typeof state === 'string' ? { name: state } : objectAt(state, place);
    if (typeof name !== 'string') throw wrongShape(`${place}/name`, 'a string');
    const given = objectAt(params, `${place}/params`);
    return Object.keys(given).length > 0 ? { name, params: given } : { name };
  });
}

function shownPart({ body, metadata }: StockPart): Part {
  return { examples: body === undefined ? [] : [body], metadata };
}

/** A part whose schema stands in our comment. */
function ownPart(stock: StockPart, role: PartRole, comment: JsonObject, pointer: string): Part {
  const key = role === 'message' ? 'schema' : role;
  const schema = comment[key];
  if (!isSchema(schema)) throw wrongShape(`${pointer}/${key}`, 'a JSON Schema');
  const place = role === 'message' ? pointer : `${pointer}/${role}Details`;
  const details = role === 'message' ? comment : objectAt(comment[`${role}Details`], place);
  const examples = listAt(details.examples, `${place}/examples`);
  return {
    ...shownPart(stock),
    ...(examples.length > 0 && { examples }),
    expected: { schema, ...schemaNotesAt(details, place) },
    ...liftMetadata(stock),
  };
}

function ownComment(source: JsonObject, pointer: string): JsonObject | undefined {
  if (!isObject(source.comments) || source.comments.agentPact === undefined) return undefined;
  const comment = objectAt(source.comments.agentPact, pointer);
  if (comment.format === 1 || comment.format === COMMENT_FORMAT) return comment;
  throw new InputError(
    `${pointer}/format is ${JSON.stringify(comment.format)}, and this version of agent-pact reads formats up to ${COMMENT_FORMAT}`,
  );
}

function transportOf(comment: JsonObject | undefined): { transport?: Transport } {
  const { protocol, path } = isObject(comment?.transport) ? comment.transport : {};
  const isKnown = protocol === 'mcp' || protocol === 'a2a';
  return isKnown && typeof path === 'string' ? { transport: { protocol, path } } : {};
}

function refuseClassic(source: JsonObject, kind: Interaction['kind']): void {
  if (kind === 'http') throw new NotLiftable('it is a classic HTTP interaction');
  if (isObject(source.pluginConfiguration) && Object.keys(source.pluginConfiguration).length > 0) {
    throw new NotLiftable('it uses a plugin');
  }
  if (kind === 'call' && Array.isArray(source.response) && source.response.length !== 1) {
    throw new NotLiftable('it does not have exactly one reply');
  }
}

function parseInteraction(
  value: Json,
  pointer: string,
  names: Pick<Pact, 'consumer' | 'provider'>,
): Interaction {
  if (!isObject(value)) throw wrongShape(pointer, 'an object');
  const source = value;
  const kind = kindOf(source, pointer);
  const commentAt = `${pointer}/comments/agentPact`;
  const comment = ownComment(source, commentAt);
  const description = source.description;
  if (typeof description !== 'string') throw wrongShape(`${pointer}/description`, 'a string');
  const common = {
    ...names,
    description,
    type: comment ? nameAt(comment.type, `${commentAt}/type`) : description,
    states: statesOf(source, pointer),
    pending: source.pending === true,
    source,
  };

  function build(
    origin: Interaction['origin'],
    toPart: (s: StockPart, r: PartRole) => Part,
  ): Interaction {
    const part = (holder: JsonObject, role: PartRole, place: string): Part =>
      toPart(readStockPart(holder, place, source.type !== undefined), role);
    if (kind === 'message') {
      return { ...common, origin, kind, message: part(source, 'message', pointer) };
    }
    const sent = objectAt(source.request, `${pointer}/request`);
    const reply = objectAt([source.response].flat()[0], `${pointer}/response`);
    const request = part(sent, 'request', `${pointer}/request`);
    const response = part(reply, 'response', `${pointer}/response`);
    const call = { ...common, origin, request, response };
    return kind === 'call'
      ? { ...call, kind, ...transportOf(comment) }
      : { ...call, kind, http: readHttpExchange(sent, reply, pointer) };
  }

  try {
    if (comment) {
      return build('agent-pact', (stock, role) =>
        kind === 'http' && comment[role] === undefined
          ? shownPart(stock)
          : ownPart(stock, role, comment, commentAt),
      );
    }
    refuseClassic(source, kind);
    return build('lifted', (stock, role) => ({
      ...shownPart(stock),
      ...liftPart(stock, role === 'request'),
    }));
  } catch (error) {
    if (!(error instanceof NotLiftable)) throw error;
    if (comment) throw new InputError(`${pointer} cannot be read: ${error.message}`);
    return { ...build('stock', shownPart), stockReason: error.message };
  }
}

/** Reads a parsed V2, V3 or V4 pact. Throws an InputError that names the place of any fault. */
export function parsePact(value: unknown): Pact {
  if (!isObject(value) || !('consumer' in value || 'provider' in value)) {
    throw new InputError('is not a pact: it names no consumer and no provider');
  }
  const document = value as JsonObject;
  const names = {
    consumer: nameAt(objectAt(document.consumer, '/consumer').name, '/consumer/name'),
    provider: nameAt(objectAt(document.provider, '/provider').name, '/provider/name'),
  };
  const interactions = ['interactions', 'messages'].flatMap((key) =>
    listAt(document[key], `/${key}`).map((source, index) =>
      parseInteraction(source, `/${key}/${index}`, names),
    ),
  );
  return { ...names, interactions, document };
}
