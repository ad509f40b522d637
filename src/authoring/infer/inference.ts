import { InputError } from '../../support/input-error.ts';
import type { JsonObject } from '../../support/json.ts';
import { inTextOrder, obtain } from '../../support/lists.ts';
import { markedBody } from '../../traffic/masking/marked-body.ts';
import type { Marks } from '../../traffic/masking/masked-body.ts';
import { RouteLines } from '../recorded.ts';
import { InferenceBudget } from './budget.ts';
import { ObservedPlace } from './observed-place.ts';
import { type SchemaStyle, toSchema } from './to-schema.ts';
import { type Route, routeKey } from '../../model/route.ts';

const MAX_ROUTES = 10_000;

export interface InferredRoute extends Route {
  messages: number;
  schema: JsonObject;
  /** Where rules were asked for: expressions that all its messages met. */
  rules?: string[];
  /** For each of `rules`, the number of messages that met it. */
  support?: number[];
}

interface ObservedMessage extends Route, Marks {
  body: unknown;
  side?: string;
}

interface ObservedRoute extends Route {
  root: ObservedPlace;
  recorded: RouteLines;
}

/** Learns a schema for each route from messages as they stream by. It may change their bodies. */
export class Inference {
  readonly budget = new InferenceBudget();
  readonly #routes = new Map<string, ObservedRoute>();
  #last: ObservedRoute | undefined;

  add({ from, to, type, body, redacted, masked, side = '' }: ObservedMessage): void {
    let route = this.#last;
    if (route?.type !== type || route.from !== from || route.to !== to) {
      route = this.#last = this.#open({ from, to, type });
    }
    route.recorded.add(side);
    route.root.add(redacted?.length ? markedBody(body, { redacted, masked }) : body);
    this.budget.relieve();
  }

  /** The schemas, ordered by route. Call it once. */
  finish(style: SchemaStyle): InferredRoute[] {
    const $schema = 'https://json-schema.org/draft/2020-12/schema';
    return [...this.#routes.values()]
      .toSorted(
        (a, b) =>
          inTextOrder(a.from, b.from) || inTextOrder(a.to, b.to) || inTextOrder(a.type, b.type),
      )
      .map(({ root, recorded, ...route }) => {
        const { lines, messages } = recorded;
        const schema = { $schema, ...toSchema(root, { ...style, copies: lines / messages }) };
        return { ...route, messages, schema };
      });
  }

  #open(route: Route): ObservedRoute {
    return obtain(this.#routes, routeKey(route), () => {
      if (this.#routes.size === MAX_ROUTES) {
        throw new InputError(`the recordings have more than the limit of ${MAX_ROUTES} routes`);
      }
      return { ...route, root: new ObservedPlace(this.budget), recorded: new RouteLines() };
    });
  }
}
