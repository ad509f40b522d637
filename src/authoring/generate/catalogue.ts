import { isStandardSchema } from '../../contracts/library.ts';
import { isObject, type Json } from '../../support/json.ts';
import { groupBy, inTextOrder, obtain } from '../../support/lists.ts';
import { wrongShape } from '../../support/shape.ts';
import { refuseUnknownOptions } from '../../support/options.ts';
import { soundInteractions } from '../../contracts/pact/sound-interactions.ts';
import { directionsOf } from '../../contracts/pact/directions.ts';
import type { Pact } from '../../contracts/pact/model.ts';
import type { PublishedSchema } from '../../contracts/pact/published.ts';
import { canonicalHash } from '../../support/canonical.ts';
import { schemaNotes } from '../../schema/extension.ts';
import { isSchema } from '../../schema/keywords.ts';
import type { MessageSchema } from '../../schema/types.ts';
import { type Route, routeKey } from '../../model/route.ts';

/** What views are derived from. */
export interface ViewSources {
  pacts?: readonly Pact[];
  published?: readonly PublishedSchema[];
  /** Schemas that belong to no agent, by message type. */
  schemas?: readonly (MessageSchema & { type: string })[];
}

/** One agent's word on a schema. */
export interface SchemaClaim {
  agent: string;
  verb: 'sends' | 'accepts' | 'expects' | 'may send';
  peer?: string;
}

/** One distinct schema of a message type, with all who state it. */
export interface CatalogueEntry {
  type: string;
  expected: MessageSchema;
  hash: string;
  claims: SchemaClaim[];
  examples: Json[];
}

interface Catalogue {
  /** By type, in order. Within a type, published schemas stand before expectations. */
  entries: Map<string, CatalogueEntry[]>;
  routes: Route[];
}

/** Sources that were misread as none would have every generated file removed as obsolete. */
function checkSources(sources: ViewSources): void {
  if (!isObject(sources)) throw wrongShape('The sources', '{ pacts, published, schemas }');
  const readers = { pacts: 'readPacts()', published: 'await readPublished()' };
  refuseUnknownOptions('The sources', sources, [...Object.keys(readers), 'schemas']);
  for (const [name, reader] of Object.entries(readers)) {
    if (!Array.isArray(sources[name] ?? []))
      throw wrongShape(name, `the list that ${reader} gives`);
  }
  const { schemas = [] }: ViewSources = sources;
  const foreign = schemas.find(({ schema }) => !isSchema(schema) || isStandardSchema(schema));
  if (foreign) throw wrongShape(`The schema of ${foreign.type}`, 'a JSON Schema');
}

export function catalogueOf(sources: ViewSources): Catalogue {
  checkSources(sources);
  const { pacts = [], published = [], schemas = [] } = sources;
  const entries = new Map<string, CatalogueEntry>();
  const claimed = new Set<string>();
  const routes = new Map<string, Route>();
  const addRoute = ({ from, to, type }: Route): unknown =>
    routes.set(routeKey({ from, to, type }), { from, to, type });

  function add(
    type: string,
    given: MessageSchema,
    claim?: SchemaClaim,
    examples: Json[] = [],
  ): void {
    const expected = { schema: given.schema, ...schemaNotes(given) };
    const hash = canonicalHash(expected);
    const entry = obtain(entries, hash + type, () => ({
      type,
      expected,
      hash,
      claims: [],
      examples,
    }));
    if (entry.examples.length === 0) entry.examples = examples;
    const claimKey = JSON.stringify([hash, type, claim]);
    if (claim && !claimed.has(claimKey)) entry.claims.push(claim);
    claimed.add(claimKey);
  }

  for (const schema of schemas) add(schema.type, schema);
  for (const schema of published) {
    const { agent, direction, peer, type } = schema;
    add(type, schema, { agent, verb: direction, peer });
    if (peer === undefined) continue;
    addRoute(
      direction === 'sends' ? { from: agent, to: peer, type } : { from: peer, to: agent, type },
    );
  }
  for (const interaction of pacts.flatMap(soundInteractions)) {
    const { consumer, provider, kind, type } = interaction;
    const directions = directionsOf(interaction);
    for (const { route, role, expected, examples } of directions) {
      const verb = role === 'request' ? 'may send' : 'expects';
      add(route.type, expected, { agent: consumer, verb, peer: provider }, examples);
      addRoute(route);
    }
    if (directions.length > 0) continue;
    const [from, to] = kind === 'message' ? [provider, consumer] : [consumer, provider];
    addRoute({ from, to, type });
  }
  const sorted = [...entries.values()].toSorted((a, b) => inTextOrder(a.type, b.type));
  return {
    entries: groupBy(sorted, ({ type }) => type),
    routes: [...routes].toSorted(([a], [b]) => inTextOrder(a, b)).map(([, route]) => route),
  };
}
