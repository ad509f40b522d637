import type { TrafficMessage } from '../../../model/message.ts';
import { requestOf, resultType, type Route, routeKey } from '../../../model/route.ts';
import { resolveSchema } from '../../../schema/resolve.ts';
import { withHidden } from '../../../schema/rules/hide.ts';
import { type CompiledRule, compileRule } from '../../../schema/rules/rules.ts';
import { Hidden, HIDDEN } from '../../../schema/rules/values.ts';
import { Cache } from '../../../support/cache.ts';
import { obtain } from '../../../support/lists.ts';
import { type Marks, optionsFor } from '../../../traffic/masking/masked-body.ts';
import { proposeRules } from './propose.ts';
import { TooCostly } from '../../../schema/budget.ts';

/** Rules are proposed from so many distinct messages, and then held against all the others. */
const SAMPLE_SIZE = 300;
/** In characters of JSON: all samples together, and the calls and replies that await each other. */
const [MAX_SAMPLED, MAX_OPEN] = [2 ** 25, 2 ** 24];

/** A body as it was recorded. Text, since the inference of schemas changes the bodies that it gets. */
export interface KeptBody extends Marks {
  text: string;
}

export interface MinedRule {
  rule: string;
  /** The recorded lines that met it. */
  support: number;
}

function ruleValueOf(kept: KeptBody | undefined): unknown {
  if (!kept) return HIDDEN;
  const body: unknown = JSON.parse(kept.text);
  return kept.redacted?.length ? withHidden(body, optionsFor(kept, {})) : body;
}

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

  add(self: KeptBody, request?: KeptBody): void {
    if (this.#rules) return this.#hold({ self, request, count: 1 });
    const key = `${self.text}\n${request?.text ?? ''}`;
    const row = obtain(this.#sample, key, () => ({ self, request, count: 0 }));
    if (row.count++ > 0) return;
    this.#held += key.length;
    this.#room.left -= key.length;
    if (this.#sample.size >= SAMPLE_SIZE || this.#room.left < 0) this.rules();
  }

  /** Those that no message has broken so far. */
  rules(): MinedRule[] {
    if (this.#rules) return this.#rules;
    const rows = [...this.#sample.values()];
    const requests = rows[0]?.request && rows.map(({ request }) => ruleValueOf(request));
    const anything = resolveSchema(true);
    this.#rules = proposed(
      rows.map(({ self }) => ruleValueOf(self)),
      requests,
    ).map((rule) => ({
      rule,
      support: 0,
      compiled: compileRule({ rule }, anything),
    }));
    for (const row of rows) this.#hold(row);
    this.#sample.clear();
    this.#room.left += this.#held;
    return this.#rules;
  }

  #hold({ self, request, count }: SampleRow): void {
    if (!this.#rules?.length) return;
    const bodies = [ruleValueOf(self), ruleValueOf(request)] as const;
    this.#rules = this.#rules.filter((mined) => {
      const result = mined.compiled.evaluate(...bodies);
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

const waitingBodies = (): Cache<string, KeptBody> =>
  new Cache(MAX_OPEN, ({ text }, key) => text.length + key.length + 100);

/** Learns the rules of each route from messages as they stream by. */
export class MessageRuleMiner {
  readonly #room = { left: MAX_SAMPLED };
  readonly #miners = new Map<string, Record<'alone' | 'paired', RouteMiner>>();
  readonly #calls = waitingBodies();
  /** Replies that were read before their call. */
  readonly #early = waitingBodies();

  add(message: Omit<TrafficMessage, 'side' | 'time'>, body: KeptBody): void {
    const { from, to, type, callId, conversationId } = message;
    const asked = requestOf(message);
    // An error's body is free text, so no rules are learnt from it.
    if (asked && type !== resultType(asked.type)) return;
    this.#of(message).alone.add(body);
    if (callId === undefined) return;
    const reply = asked ? message : { from: to, to: from, type: resultType(type) };
    const key = JSON.stringify([routeKey(reply), callId, conversationId]);
    if (asked) {
      const call = this.#calls.get(key);
      if (call) this.#of(reply).paired.add(body, call);
      else this.#early.set(key, body);
      return;
    }
    this.#calls.set(key, body);
    const early = this.#early.get(key);
    if (early) this.#of(reply).paired.add(early, body);
    this.#early.delete(key);
  }

  rulesOf(route: Route): MinedRule[] {
    const miners = this.#miners.get(routeKey(route));
    return miners ? [...miners.paired.rules(), ...miners.alone.rules()] : [];
  }

  #of(route: Route): Record<'alone' | 'paired', RouteMiner> {
    return obtain(this.#miners, routeKey(route), () => ({
      alone: new RouteMiner(this.#room),
      paired: new RouteMiner(this.#room),
    }));
  }
}
