import { groupBy, obtain } from '../../support/lists.ts';
import type { Part } from '../../contracts/pact/model.ts';
import type { PublishedSchema } from '../../contracts/pact/published.ts';
import type { NewInteraction } from '../../contracts/pact/write/new-interaction.ts';
import type { Pair } from '../../contracts/pact/write/save-pact.ts';
import { exampleOf } from '../../schema/prove/example.ts';
import { resolveSchema } from '../../schema/resolve.ts';
import { ERROR_TYPE } from '../../protocols/message.ts';
import type { InferredRoute } from './inference.ts';
import { resultType } from '../../model/route.ts';

const keyOf = (...names: string[]): string => JSON.stringify(names);

/**
 * The routes that answer a call with its failure, which no test could make its callee send. A type
 * such as `job.error` is a message like any other where there is no call `job`.
 */
function failuresAmong(routes: readonly InferredRoute[]): Set<InferredRoute> {
  const known = new Set(routes.map(({ from, to, type }) => keyOf(from, to, type)));
  return new Set(
    routes.filter(({ from, to, type }) => {
      const [, call, status] = ERROR_TYPE.exec(type) ?? [];
      if (call === undefined) return false;
      const isCall =
        known.has(keyOf(to, from, call)) || known.has(keyOf(from, to, resultType(call)));
      return isCall || status !== undefined;
    }),
  );
}

/** The routes as what their senders send. A type that goes to several receivers is narrowed to each. */
export function asPublished(routes: readonly InferredRoute[]): PublishedSchema[] {
  const alike = groupBy(routes, ({ from, type }) => keyOf(from, type));
  const failures = failuresAmong(routes);
  // Only the data that comes with an HTTP status is something that a callee can promise.
  const isPromised = (route: InferredRoute): boolean =>
    !failures.has(route) || (!route.type.endsWith('.error') && route.schema.type !== 'string');
  return routes.filter(isPromised).map(({ from, to, type, schema }) => {
    const isOnly = alike.get(keyOf(from, type))?.length === 1;
    return { agent: from, direction: 'sends', type, schema, ...(!isOnly && { peer: to }) };
  });
}

/** Its example is made from the schema, so that no production value reaches a pact. */
function partOf({ schema }: InferredRoute): Part {
  const example = exampleOf([resolveSchema(schema)]);
  return { expected: { schema }, examples: example === undefined ? [] : [example], metadata: {} };
}

function toInteraction(route: InferredRoute, reply: InferredRoute | undefined): NewInteraction {
  const { from, to, type } = route;
  if (!reply) return { kind: 'message', provider: from, type, states: [], message: partOf(route) };
  const [request, response] = [partOf(route), partOf(reply)];
  return { kind: 'call', provider: to, type, states: [], request, response };
}

/** The routes as expectations. `T` with `T.result` coming back is one call, which its caller expects. */
export function asPacts(routes: readonly InferredRoute[]): [Pair, NewInteraction[]][] {
  const byKey = new Map(routes.map((route) => [keyOf(route.from, route.to, route.type), route]));
  const replyTo = ({ from, to, type }: InferredRoute): InferredRoute | undefined =>
    byKey.get(keyOf(to, from, resultType(type)));
  const replies = new Set([...routes.map(replyTo), ...failuresAmong(routes)]);
  const pacts = new Map<string, [Pair, NewInteraction[]]>();
  for (const route of routes.filter((each) => !replies.has(each))) {
    const interaction = toInteraction(route, replyTo(route));
    const { kind, provider } = interaction;
    const consumer = kind === 'call' ? route.from : route.to;
    const [, interactions] = obtain(pacts, keyOf(consumer, provider), () => [
      { consumer, provider },
      [],
    ]);
    interactions.push(interaction);
  }
  return [...pacts.values()];
}
