import { routeKey } from '../../../model/route.ts';
import { groupBy, sum } from '../../../support/lists.ts';
import { count, printable } from '../../../support/text.ts';
import {
  describeRule,
  isUndecided,
  type RuleReport,
  totalOf,
} from '../../conversation/verdict-counter.ts';
import { PAIRING, parseRouteSide } from '../tally/rows.ts';
import type { Tally } from '../tally/tally.ts';

export interface ConversationsReport {
  /** How many there were, and how many of them the recording's start, its end or a gap has cut off. */
  seen: number;
  cutOff: number;
  rules: RuleReport[];
  /** The replies on which a rule reads `request`: those whose call was seen, and the others. */
  replies: { paired: number; unpaired: number };
  /** A rule could judge none of its messages, or some were past a limit. */
  isUndecided: boolean;
}

/** Undefined where the traffic has no conversation, and no rule asks for one. */
export function conversationsOf(
  tally: Tally,
  asked: readonly string[] = [],
): ConversationsReport | undefined {
  const rows = tally.rules
    .flat()
    .filter(({ isSilent }) => !isSilent)
    .map((row) => ({ ...row, ...parseRouteSide(row.routeSide) }));
  if (tally.conversations.seen + rows.length + asked.length === 0) return undefined;
  const byRule = groupBy(rows, ({ rule }) => rule);
  const rules = [...new Set([...asked, ...byRule.keys()])]
    .filter((rule) => rule !== PAIRING)
    .map((rule) => ({ rule, ...totalOf(byRule.get(rule) ?? []) }));
  const pairings = [
    ...groupBy(byRule.get(PAIRING) ?? [], ({ route }) => routeKey(route)).values(),
  ].map(totalOf);
  return {
    ...tally.conversations,
    rules,
    replies: {
      paired: sum(pairings, ({ holds }) => holds),
      unpaired: sum(
        pairings,
        ({ broken, cutOff, incomplete, pastLimit }) => broken + cutOff + incomplete + pastLimit,
      ),
    },
    isUndecided: [...rules, ...pairings].some(isUndecided),
  };
}

/** How many messages the rules have judged, at least. */
export const judgedBy = (report: ConversationsReport | undefined): number =>
  Math.max(0, ...(report?.rules ?? []).map(({ holds, broken }) => holds + broken));

export const RULES_HEADING = 'Conversation rules';

export const ruleLines = (report: ConversationsReport | undefined): string[] =>
  (report?.rules ?? []).map((rule) => printable(describeRule(rule)));

/** For the verdict. */
export function conversationClauses(report: ConversationsReport | undefined): string[] {
  if (!report) return [];
  const { cutOff, seen, rules, replies } = report;
  const undecided = rules.filter(isUndecided);
  const advice = undecided.some((rule) => rule.cutOff > 0)
    ? ' (if the recording holds whole conversations, give --whole)'
    : '';
  return [
    cutOff > 0 &&
      `the recording cuts off ${cutOff.toLocaleString('en')} of ${count(seen, 'conversation')}`,
    undecided.length > 0 &&
      `${count(undecided.length, 'conversation rule')} could not be judged${advice}`,
    replies.unpaired > 0 &&
      `the call of ${count(replies.unpaired, 'reply', 'replies')} was not seen`,
  ].filter((clause) => clause !== false);
}
