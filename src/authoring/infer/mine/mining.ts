import { misfitOf } from '../../../contracts/with-rules.ts';
import type { Finding } from '../../../model/finding.ts';
import { requestOf, routeKey } from '../../../model/route.ts';
import { resolveSchema } from '../../../schema/resolve.ts';
import { once } from '../../../support/eventually.ts';
import type { RecordedMessage } from '../../../traffic/sources/parse-line.ts';
import type { InferredRoute } from '../inference.ts';
import { ConversationRuleMiner, type MinedConversationRule } from './conversation-rules.ts';
import { MessageRuleMiner } from './message-rules.ts';

const MAX_RULES_OF_A_ROUTE = 12;

interface Mined {
  routes: InferredRoute[];
  conversations: MinedConversationRule[];
  findings: Finding[];
}

/** Proposes the rules that messages and conversations always met, and that are unlikely to be chance. */
export class Mining {
  readonly #ofMessages = new MessageRuleMiner();
  readonly #ofConversations = new ConversationRuleMiner();

  /** It reads the body at once, since the inference of schemas then changes it. */
  add(message: RecordedMessage): void {
    const text = once(() => JSON.stringify(message.body) ?? 'null');
    this.#ofMessages.add(message, text);
    this.#ofConversations.add(message, text);
  }

  /** The routes with their rules, each of which fits the schemas that were inferred. */
  finish(routes: readonly InferredRoute[]): Mined {
    const byKey = new Map(routes.map((route) => [routeKey(route), route]));
    const withRules = routes.map((route) => {
      const asked = requestOf(route);
      const call = asked && byKey.get(routeKey(asked));
      const request = call ? resolveSchema(call.schema) : 'none';
      const mined = this.#ofMessages
        .rulesOf(route)
        .filter(
          ({ rule, support }) =>
            support > 0 && !misfitOf({ rule }, { schema: route.schema }, request),
        )
        .slice(0, MAX_RULES_OF_A_ROUTE);
      // A message that both ends recorded counts once.
      const share = route.messages / this.#ofMessages.linesOn(route);
      const support = mined.map((each) => Math.round(each.support * share));
      return { ...route, rules: mined.map(({ rule }) => rule), support };
    });
    const { isPartial } = this.#ofConversations;
    const sampled: Finding = {
      code: 'inference-limit',
      severity: 'warning',
      path: '',
      message: 'The traffic is large, so the conversation rules rest on a part of it.',
      fix: 'Replay the traffic with them, to see whether all conversations meet them.',
    };
    return {
      routes: withRules,
      conversations: this.#ofConversations.finish(),
      findings: isPartial ? [sampled] : [],
    };
  }
}
