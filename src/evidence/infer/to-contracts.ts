import { resultType } from '../../finding/finding.ts';
import type { Part } from '../../pact/model.ts';
import type { PublishedSchema } from '../../pact/published.ts';
import type { NewInteraction } from '../../pact/write/new-interaction.ts';
import { exampleOf } from '../../prove/example.ts';
import { resolveSchema } from '../../schema/resolve.ts';
import type { InferredRoute } from './inference.ts';

const keyOf = (...names: string[]): string => JSON.stringify(names);

/** The routes as what their senders send. A type that goes to several receivers is narrowed to each. */
export function asPublished(routes: readonly InferredRoute[]): PublishedSchema[] {
  const receivers = new Map<string, number>();
  for (const { from, type } of routes) {
    receivers.set(keyOf(from, type), (receivers.get(keyOf(from, type)) ?? 0) + 1);
  }
  return routes.map(({ from, to, type, schema }) => {
    const isOnly = receivers.get(keyOf(from, type)) === 1;
    return { agent: from, side: 'sends', type, schema, ...(!isOnly && { peer: to }) };
  });
}

/** Its example is made from the schema, so that no production value reaches a pact. */
function partOf({ schema }: InferredRoute): Part {
  const example = exampleOf([resolveSchema(schema)]);
  return { expected: { schema }, examples: example === undefined ? [] : [example], metadata: {} };
}

/** The routes as expectations. `T` with `T.result` coming back is one call, which its caller expects. */
export function asExpectations(
  routes: readonly InferredRoute[],
): { consumer: string; interaction: NewInteraction }[] {
  const byKey = new Map(routes.map((route) => [keyOf(route.from, route.to, route.type), route]));
  const replyTo = ({ from, to, type }: InferredRoute): InferredRoute | undefined =>
    byKey.get(keyOf(to, from, resultType(type)));
  const replies = new Set(routes.map(replyTo));
  return routes
    .filter((route) => !replies.has(route))
    .map((route) => {
      const { from, to, type } = route;
      const reply = replyTo(route);
      const interaction: NewInteraction = reply
        ? {
            kind: 'call',
            provider: to,
            type,
            states: [],
            request: partOf(route),
            response: partOf(reply),
          }
        : { kind: 'message', provider: from, type, states: [], message: partOf(route) };
      return { consumer: reply ? from : to, interaction };
    });
}
