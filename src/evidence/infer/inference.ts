import type { Route } from '../../finding/finding.ts';
import { InputError } from '../../finding/input-error.ts';
import type { JsonObject } from '../../finding/json.ts';
import { pointerKeys, valueAt } from '../../finding/pointer.ts';
import { type Budget, Observation, REDACTED } from './observation.ts';
import { type SchemaStyle, toSchema } from './to-schema.ts';

const MAX_ROUTES = 10_000;
const MAX_PLACES = 200_000;

export interface InferredRoute extends Route {
  messages: number;
  schema: JsonObject;
}

export interface ObservedMessage extends Route {
  body: unknown;
  redacted?: readonly string[];
}

function withRedactionsMarked(body: unknown, redacted: readonly string[]): unknown {
  for (const pointer of redacted) {
    const key = pointerKeys(pointer).at(-1);
    if (key === undefined) return REDACTED;
    const parent = valueAt(body, pointer.slice(0, pointer.lastIndexOf('/')));
    if (valueAt(body, pointer) !== undefined) Reflect.set(parent as object, key, REDACTED);
  }
  return body;
}

/** Learns a schema for each route from messages as they stream by. It may change their bodies. */
export class Inference {
  readonly #budget: Budget = { places: MAX_PLACES };
  readonly #byType = new Map<string, (Route & { root: Observation })[]>();
  #routes = 0;

  add({ from, to, type, body, redacted }: ObservedMessage): void {
    const routes = this.#byType.get(type) ?? [];
    let route = routes.find((each) => each.from === from && each.to === to);
    if (!route) {
      if (++this.#routes > MAX_ROUTES) {
        throw new InputError(`the recordings have more than the limit of ${MAX_ROUTES} routes`);
      }
      routes.push((route = { from, to, type, root: new Observation(this.#budget) }));
      this.#byType.set(type, routes);
    }
    route.root.add(redacted?.length ? withRedactionsMarked(body, redacted) : body);
  }

  /** The schemas, ordered by route. Call it once. */
  finish(style: SchemaStyle): InferredRoute[] {
    const name = ({ from, to, type }: Route): string => `${from}\0${to}\0${type}`;
    const $schema = 'https://json-schema.org/draft/2020-12/schema';
    return [...this.#byType.values()]
      .flat()
      .toSorted((a, b) => (name(a) < name(b) ? -1 : 1))
      .map(({ root, ...route }) => ({
        ...route,
        messages: root.seen,
        schema: { $schema, ...toSchema(root, style) },
      }));
  }
}
