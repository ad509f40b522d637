import { requestOf, resultRouteOf, type Route, routeKey } from '../../../model/route.ts';
import { TooCostly } from '../../../schema/budget.ts';
import { resolveSchema } from '../../../schema/resolve.ts';
import { withHidden } from '../../../schema/rules/hide.ts';
import { type CompiledRule, compileRule } from '../../../schema/rules/rules.ts';
import { Hidden, HIDDEN } from '../../../schema/rules/values.ts';
import { Cache } from '../../../support/cache.ts';
import { obtain } from '../../../support/lists.ts';
import { type Marks, optionsFor } from '../../../traffic/masking/masked-body.ts';
import type { RecordedMessage } from '../../../traffic/sources/parse-line.ts';
import { proposeRules } from './propose.ts';

/** Rules are proposed from so many distinct messages, and then held against all the others. */
const SAMPLE_SIZE = 300;
/** In characters: all samples together, the calls or replies that await their other half, and answered calls. */
const [MAX_SAMPLED, MAX_OPEN, MAX_ANSWERED] = [2 ** 25, 2 ** 23, 2 ** 17];
/** What a waiting body costs beside its text. */
const ENTRY_OVERHEAD = 100;

/** The body of the message that is being read. */
interface CurrentBody extends Marks {
  body: unknown;
  text: () => string;
}

/** A body for later. Text, since the inference of schemas changes the bodies that it gets. */
interface KeptBody extends Marks {
  text: string;
}

const keep = ({ text, redacted, masked }: CurrentBody): KeptBody => ({
  text: text(),
  redacted,
  masked,
});

const revive = ({ text, redacted, masked }: KeptBody): CurrentBody => ({
  body: JSON.parse(text),
  text: () => text,
  redacted,
  masked,
});

export interface MinedRule {
  rule: string;
  /** The recorded lines that met it. */
  support: number;
}

const ruleValueOf = (current: CurrentBody): unknown =>
  current.redacted?.length ? withHidden(current.body, optionsFor(current, {})) : current.body;

const keptValueOf = (kept: KeptBody | undefined): unknown =>
  kept ? ruleValueOf(revive(kept)) : HIDDEN;

interface SampleRow {
  self: KeptBody;
  request: KeptBody | undefined;
  count: number;
}

/** The rules about the messages of one route by themselves, or else about them and their requests. */
class RouteMiner {
  readonly #sample = new Map<string, SampleRow>();
  readonly #room: { left: number };
  #held = 0;
  #rules: (MinedRule & { compiled: CompiledRule })[] | undefined;

  constructor(room: { left: number }) {
    this.#room = room;
  }

  /** No rule is left, so further messages can tell nothing. */
  get isSpent(): boolean {
    return this.#rules?.length === 0;
  }

  add(self: CurrentBody, request?: KeptBody): void {
    if (this.isSpent) return;
    if (this.#rules) return this.#hold(ruleValueOf(self), keptValueOf(request), 1);
    const key = `${self.text()}\n${request?.text ?? ''}`;
    const row = obtain(this.#sample, key, () => ({ self: keep(self), request, count: 0 }));
    if (row.count++ > 0) return;
    this.#held += key.length;
    this.#room.left -= key.length;
    if (this.#sample.size >= SAMPLE_SIZE || this.#room.left < 0) this.rules();
  }

  /** Those that no message has broken so far. */
  rules(): MinedRule[] {
    if (this.#rules) return this.#rules;
    const rows = [...this.#sample.values()];
    const bodies = rows.map(({ self }) => keptValueOf(self));
    const requests = rows.map(({ request }) => keptValueOf(request));
    const anything = resolveSchema(true);
    this.#rules = proposed(bodies, rows[0]?.request && requests).map((rule) => ({
      rule,
      support: 0,
      compiled: compileRule({ rule }, anything),
    }));
    for (const [at, { count }] of rows.entries()) this.#hold(bodies[at], requests[at], count);
    this.#sample.clear();
    this.#room.left += this.#held;
    return this.#rules;
  }

  #hold(self: unknown, request: unknown, count: number): void {
    this.#rules = this.#rules?.filter((mined) => {
      const result = mined.compiled.evaluate(self, request);
      if (result === true) mined.support += count;
      return result === true || result instanceof Hidden;
    });
  }
}

function proposed(bodies: unknown[], requests: unknown[] | undefined): string[] {
  try {
    return proposeRules(bodies, requests);
  } catch (error) {
    // Messages that are too large to compare would fail any rule about them.
    if (error instanceof TooCostly) return [];
    throw error;
  }
}

const waitingBodies = (capacity: number): Cache<string, KeptBody> =>
  new Cache(capacity, ({ text }, key) => text.length + key.length + ENTRY_OVERHEAD);

interface MinedRoute {
  /** Stands for the route in the keys of its calls. */
  index: number;
  lines: number;
  alone: RouteMiner;
  paired: RouteMiner;
  isReply: boolean;
  /** The route of the results that belong to the same calls, which may be this one. */
  results?: MinedRoute;
}

/** Learns the rules of each route from messages as they stream by. */
export class MessageRuleMiner {
  readonly #room = { left: MAX_SAMPLED };
  readonly #routes = new Map<string, MinedRoute>();
  readonly #open = waitingBodies(MAX_OPEN);
  /** The other end may have recorded the reply too, so an answered call is kept a little longer. */
  readonly #answered = waitingBodies(MAX_ANSWERED);
  /** Replies that were read before their call. */
  readonly #early = waitingBodies(MAX_OPEN);

  add(message: RecordedMessage, text: () => string): void {
    const { body, redacted, masked, callId, conversationId = '' } = message;
    const route = this.#of(message);
    const results = (route.results ??= this.#of(resultRouteOf(requestOf(message) ?? message)));
    const isResult = route === results;
    route.lines++;
    const self = { text, redacted, masked, body };
    // An error's body is free text, so no rules are learnt from it.
    if (isResult || !route.isReply) route.alone.add(self);
    if (callId === undefined || results.paired.isSpent) return;

    const key = `${results.index} ${callId.length} ${callId}${conversationId}`;
    if (!route.isReply) {
      const [call, early] = [keep(self), this.#early.get(key)];
      (early ? this.#answered : this.#open).set(key, call);
      if (!early) return;
      results.paired.add(revive(early), call);
      this.#early.delete(key);
      this.#open.delete(key);
      return;
    }
    const call = this.#open.get(key) ?? this.#answered.get(key);
    if (call) {
      this.#open.delete(key);
      this.#answered.set(key, call);
      if (isResult) results.paired.add(self, call);
    } else if (isResult) this.#early.set(key, keep(self));
  }

  rulesOf(route: Route): MinedRule[] {
    const { paired, alone } = this.#of(route);
    return [...paired.rules(), ...alone.rules()];
  }

  linesOn(route: Route): number {
    return this.#of(route).lines;
  }

  #of(route: Route): MinedRoute {
    return obtain(this.#routes, routeKey(route), () => ({
      index: this.#routes.size,
      lines: 0,
      alone: new RouteMiner(this.#room),
      paired: new RouteMiner(this.#room),
      isReply: !!requestOf(route),
    }));
  }
}
