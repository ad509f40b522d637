import { join } from 'node:path';
import { groupBy, obtain } from '../../support/lists.ts';
import type { Part } from '../../contracts/pact/model.ts';
import { writePublished } from '../../contracts/pact/published-files.ts';
import type { PublishedSchema } from '../../contracts/pact/published.ts';
import type { NewInteraction } from '../../contracts/pact/write/new-interaction.ts';
import { type Pair, savePact } from '../../contracts/pact/write/save-pact.ts';
import { exampleOf } from '../../schema/prove/example.ts';
import { checkerOf } from '../../schema/checker.ts';
import { schemaNotes } from '../../schema/extension.ts';
import { mended } from '../../schema/prove/mend.ts';
import type { MessageSchema } from '../../schema/types.ts';
import { resolveSchema } from '../../schema/resolve.ts';
import { ERROR_TYPE } from '../../protocols/message.ts';
import { writeViews } from '../generate/write-views.ts';
import { generateZod } from '../generate/zod/generate-zod.ts';
import type { InferredRoute } from './inference.ts';
import { pairKey, resultRouteOf, type Route, routeKey } from '../../model/route.ts';

const replyKey = (route: Route): string => routeKey(resultRouteOf(route));

/**
 * The routes that answer a call with its failure, which no test could make its callee send. A type
 * such as `job.error` is a message like any other where there is no call `job`.
 */
function failuresAmong(routes: readonly InferredRoute[]): Set<InferredRoute> {
  const known = new Set(routes.map(routeKey));
  return new Set(
    routes.filter(({ from, to, type }) => {
      const [, call, status] = ERROR_TYPE.exec(type) ?? [];
      if (call === undefined) return false;
      const asked = { from: to, to: from, type: call };
      return known.has(routeKey(asked)) || known.has(replyKey(asked)) || status !== undefined;
    }),
  );
}

const schemaOf = ({ schema, rules = [] }: InferredRoute): MessageSchema => ({
  schema,
  ...schemaNotes({ rules: rules.map((rule) => ({ rule })) }),
});

/** The routes as what their senders send. A type that goes to several receivers is narrowed to each. */
export function asPublished(routes: readonly InferredRoute[]): PublishedSchema[] {
  const alike = groupBy(routes, (route) => routeKey({ ...route, to: '' }));
  const failures = failuresAmong(routes);
  // Only the data that comes with an HTTP status is something that a callee can promise.
  const isPromised = (route: InferredRoute): boolean =>
    !failures.has(route) || (!route.type.endsWith('.error') && route.schema.type !== 'string');
  return routes.filter(isPromised).map((route) => {
    const { from, to, type } = route;
    const isOnly = alike.get(routeKey({ from, to: '', type }))?.length === 1;
    return {
      agent: from,
      direction: 'sends',
      type,
      ...schemaOf(route),
      ...(!isOnly && { peer: to }),
    };
  });
}

/** A route that its receiver can expect. A reply comes with the call that it answers. */
export interface ExpectedRoute {
  route: InferredRoute;
  call?: InferredRoute | undefined;
}

export function asExpected(routes: readonly InferredRoute[]): ExpectedRoute[] {
  const calls = new Map(routes.map((route) => [replyKey(route), route]));
  const failures = failuresAmong(routes);
  return routes
    .filter((route) => !failures.has(route))
    .map((route) => ({ route, call: calls.get(routeKey(route)) }));
}

/** Its example is made from the schema, so that no production value reaches a pact. */
function partOf(route: InferredRoute, request?: Part): Part {
  const expected = schemaOf(route);
  const made = exampleOf([resolveSchema(route.schema)]);
  const asked = request && { body: request.examples[0] };
  const example =
    made !== undefined && expected.rules
      ? mended(checkerOf(expected), made, { request: asked })
      : made;
  return { expected, examples: example === undefined ? [] : [example], metadata: {} };
}

function toInteraction(route: InferredRoute, reply: InferredRoute | undefined): NewInteraction {
  const { from, to, type } = route;
  if (!reply) return { kind: 'message', provider: from, type, states: [], message: partOf(route) };
  const request = partOf(route);
  const response = partOf(reply, request);
  return { kind: 'call', provider: to, type, states: [], request, response };
}

/** The routes as expectations. `T` with `T.result` coming back is one call, which its caller expects. */
function savePacts(folder: string, routes: readonly InferredRoute[]): string[] {
  const byKey = new Map(routes.map((route) => [routeKey(route), route]));
  const replyTo = (route: Route): InferredRoute | undefined => byKey.get(replyKey(route));
  const replies = new Set([...routes.map(replyTo), ...failuresAmong(routes)]);
  const pacts = new Map<string, [Pair, NewInteraction[]]>();
  for (const route of routes.filter((each) => !replies.has(each))) {
    const interaction = toInteraction(route, replyTo(route));
    const { kind, provider } = interaction;
    const consumer = kind === 'call' ? route.from : route.to;
    const [, interactions] = obtain(pacts, pairKey(consumer, provider), () => [
      { consumer, provider },
      [],
    ]);
    interactions.push(interaction);
  }
  return Array.from(pacts.values(), ([pair, all]) => savePact(folder, pair, 'command', all));
}

export type ContractFormat = 'json-schema' | 'zod' | 'pact';

/** Writes inferred routes in one format, and gives the files that it wrote. */
export function writeContracts(
  routes: InferredRoute[],
  format: ContractFormat,
  folder: string,
): string[] {
  // An empty package would replace what earlier traffic gave.
  if (routes.length === 0) return [];
  if (format === 'json-schema') return writePublished(folder, asPublished(routes));
  if (format === 'pact') return savePacts(folder, routes);
  const { files } = writeViews(folder, generateZod({ published: asPublished(routes) }));
  return files.map((file) => join(folder, file));
}
