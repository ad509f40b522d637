import { type Route, routeKey } from '../../model/route.ts';
import { drawFor } from '../../support/draw.ts';
import { UNIT_OVERHEAD, UnitSamples } from '../../support/unit-samples.ts';
import { markedBody } from '../../traffic/masking/marked-body.ts';
import type { Marks } from '../../traffic/masking/masked-body.ts';
import { type Observation, observed } from './measure.ts';

const MAX_ROUTES = 2000;
/** In characters, for the bodies and for the counts. */
const BUDGET = 12 * 2 ** 20;
/** Of one route in one conversation. */
const MAX_BODIES = 16;
/** Shorter ids, such as those of JSON-RPC, come again in every session. */
const UNIQUE_ID_LENGTH = 6;
/** Stands for all the types, or for all the agents. */
export const ANY = '*';

export interface SampledMessage extends Marks {
  body: unknown;
  side: string;
  callId?: string | undefined;
  conversationId?: string | undefined;
}

export interface SampledRoute extends Route {
  key: string;
  /** For a reply, the type of its call. */
  call?: string | undefined;
  /** How many messages each side recorded. */
  sides: Map<string, number>;
}

/** One side's record of one route. */
interface RouteSide {
  route: SampledRoute;
  side: string;
  /** The groups of counts that it belongs to. */
  groups: string[];
}

/** What counts are compared within: all that an agent sends, or the replies to some of its calls. */
export type CountGroup = [
  kind: 'mix' | 'error-rate',
  agent: string,
  callee?: string,
  call?: string,
];

/** Both ends record the same messages, so the end that saw most stands for them all. */
function isCounted({ route, side }: RouteSide): boolean {
  const named = [...route.sides].filter(([name]) => name !== '');
  return side === '' || side === named.reduce((a, b) => (b[1] > a[1] ? b : a))[0];
}

function groupsOf({ from, to, call }: SampledRoute): CountGroup[] {
  if (call === undefined) return [['mix', from]];
  return [
    ['error-rate', to, from, call],
    ['error-rate', to],
  ];
}

/** What is kept of one recording, whatever its size: a choice of conversations for each route. */
export class TrafficSample {
  readonly routes = new Map<string, SampledRoute>();
  messages = 0;
  /** Messages on routes past `MAX_ROUTES`. */
  beyondLimit = 0;
  readonly #isNew: boolean;
  readonly #recorded = new Map<string, RouteSide>();
  readonly #bodies = new UnitSamples(BUDGET, () => ({ seen: 0, texts: [] as string[] }));
  readonly #counts = new UnitSamples(BUDGET, () => new Map<RouteSide, number>());

  constructor(isNew: boolean) {
    this.#isNew = isNew;
  }

  add(route: Route, call: string | undefined, message: SampledMessage): void {
    const { body, redacted, masked, side, callId = '', conversationId } = message;
    this.messages++;
    const key = routeKey(route);
    const recorded = this.#recorded.get(key + side) ?? this.#open({ ...route, key, call }, side);
    if (!recorded) {
      this.beyondLimit++;
      return;
    }
    const { sides } = recorded.route;
    sides.set(side, (sides.get(side) ?? 0) + 1);

    const id =
      conversationId || (callId.length >= UNIQUE_ID_LENGTH ? callId : `\n${this.messages}`);
    for (const group of recorded.groups) {
      this.#counts.update(group, id, (held) => {
        const before = held.get(recorded) ?? 0;
        held.set(recorded, before + 1);
        return before === 0 ? UNIT_OVERHEAD : 0;
      });
    }
    this.#bodies.update(key + side, id, (held) => {
      // Each message of a long conversation is as likely to be kept as any other.
      const at = held.seen++ < MAX_BODIES ? held.seen - 1 : drawFor(held.seen + id) * held.seen;
      if (at >= MAX_BODIES) return 0;
      const replaced = held.texts[Math.floor(at)]?.length ?? -UNIT_OVERHEAD;
      const text = JSON.stringify({ body, redacted, masked });
      held.texts[Math.floor(at)] = text;
      return text.length - replaced;
    });
  }

  #open(about: Omit<SampledRoute, 'sides'>, side: string): RouteSide | undefined {
    const known = this.routes.get(about.key);
    const isFull = known ? this.#recorded.size >= 4 * MAX_ROUTES : this.routes.size >= MAX_ROUTES;
    if (isFull) return undefined;
    const route = known ?? { ...about, sides: new Map<string, number>() };
    const recorded = { route, side, groups: groupsOf(route).map((group) => JSON.stringify(group)) };
    this.routes.set(route.key, route);
    this.#recorded.set(route.key + side, recorded);
    return recorded;
  }

  /** The kept bodies of a route, as text, for each unit. */
  #textsOf(key: string): string[][] {
    return [...(this.routes.get(key)?.sides.keys() ?? [])]
      .filter((side) => isCounted(this.#recorded.get(key + side)!))
      .flatMap((side) => this.#bodies.of(key + side).map(({ texts }) => texts));
  }

  unitsOn(key: string): number {
    return this.#textsOf(key).length;
  }

  bodiesOn(key: string): Observation[] {
    return this.#textsOf(key).flatMap((texts) => {
      const unit = { isNew: this.#isNew };
      return texts.map((text) => {
        const message = JSON.parse(text) as SampledMessage;
        return observed(unit, markedBody(message.body, message));
      });
    });
  }

  get countGroups(): string[] {
    return this.#counts.names;
  }

  routesIn(group: string): Observation<SampledRoute>[] {
    return this.#counts.of(group).flatMap((held) => {
      const unit = { isNew: this.#isNew };
      return [...held]
        .filter(([recorded]) => isCounted(recorded))
        .map(([{ route }, times]) => ({ unit, value: route, times }));
    });
  }
}
