import type { Finding } from '../model/finding.ts';
import { count } from '../support/text.ts';
import { requestOf, type Route } from '../model/route.ts';
import { withinMilliseconds } from '../model/check-conversation-rules.ts';
import type { ConversationRule } from '../model/rule.ts';
import { groupBy } from '../support/lists.ts';
import { pointerKeys } from '../support/pointer.ts';
import { fitsWildcards } from '../support/wildcards.ts';

/** A rule, and the agent that published it. It then concerns only that agent's messages. */
export type OwnedRule = ConversationRule & {
  agent?: string;
  /** It is only counted for the broker, and not reported. */
  isSilent?: boolean;
};

/** One keyword of a conversation rule. A rule with both `then` and `atMost` has two clauses. */
export interface RuleClause {
  index: number;
  keyword: 'then' | 'after' | 'atMost' | 'grounded';
  /** As it would stand in agent-pact.yaml. Findings and the broker know it by this. */
  text: string;
  /** The agents that published it. Undefined where it concerns all. */
  agents: string[] | undefined;
  isSilent: boolean;
  each: string[];
  /** The types of `then` or `after`. */
  partners: string[];
  within: string | undefined;
  withinMs: number;
  atMost: number;
  /** For `grounded`: its one pointer. */
  place: string;
  isByConversation: boolean;
  by: string[];
  /** The keys of `by`, or of `place`. */
  keys: string[][];
}

const listOf = (given: string | readonly string[] = []): string[] => [given].flat();

const written = (list: string[]): string =>
  list.length === 1 ? `${list[0]}` : `[${list.join(', ')}]`;

export function clausesOf(rules: readonly OwnedRule[]): RuleClause[] {
  const clauses = rules.flatMap((rule) => {
    const { agent, then, after, atMost } = rule;
    const [each, by] = [listOf(rule.each), listOf(rule.by ?? 'conversation')];
    const within = rule.within?.toString().replace(/\d$/, '$&s');
    function clause(
      keyword: RuleClause['keyword'],
      asked: string,
      place = '',
    ): Omit<RuleClause, 'index'> {
      const keys = keyword === 'grounded' ? ['conversation'] : by;
      const pointers = keys.filter((key) => key !== 'conversation');
      const grouping = pointers.length > 0 ? `, by: ${written(keys)}` : '';
      return {
        keyword,
        text: `{ each: ${written(each)}, ${keyword}: ${asked}${grouping} }`,
        agents: agent === undefined ? undefined : [agent],
        isSilent: !!rule.isSilent,
        each,
        partners: listOf(keyword === 'then' ? then : keyword === 'after' ? after : []),
        within,
        withinMs: within ? withinMilliseconds(within) : Infinity,
        atMost: atMost ?? 0,
        place,
        isByConversation: pointers.length < keys.length,
        by: pointers,
        keys: (keyword === 'grounded' ? [place] : pointers).map(pointerKeys),
      };
    }
    return [
      then ? clause('then', written(listOf(then)) + (within ? `, within: ${within}` : '')) : [],
      after ? clause('after', written(listOf(after))) : [],
      atMost === undefined ? [] : clause('atMost', `${atMost}`),
      listOf(rule.grounded).map((place) => clause('grounded', `[${place}]`, place)),
    ].flat();
  });
  return [...groupBy(clauses, ({ text }) => text).values()].map((alike, index) => ({
    ...(alike[0] as RuleClause),
    agents: alike.every(({ agents }) => agents)
      ? alike.flatMap(({ agents = [] }) => agents)
      : undefined,
    isSilent: alike.every(({ isSilent }) => isSilent),
    index,
  }));
}

/** `cancel_*` means the calls. Their replies are `cancel_*.result`, or `cancel_order.*`. */
const namesReplies = (glob: string): boolean => /\.(?:result|error|\*$)/.test(glob);

/** An HTTP error has its status in its type, and is still `T.error`. */
export const namesType = (glob: string, type: string): boolean =>
  fitsWildcards(glob, type) || fitsWildcards(glob, type.replace(/(?<=\.error)\.\d+$/, ''));

/** Whether the messages of a route are among the `each` of a clause. */
export function isJudgedBy({ each, agents }: RuleClause, route: Route): boolean {
  if (agents && !agents.includes(route.from) && !agents.includes(route.to)) return false;
  return each.some(
    (glob) => (!requestOf(route) || namesReplies(glob)) && namesType(glob, route.type),
  );
}

/** The finding of a message that does not meet it. */
export function breachOf(clause: RuleClause): Finding {
  const { partners, by, isByConversation, within, atMost, place, text: rule } = clause;
  const types = partners.join(' or ');
  const scope =
    (by.length > 0 ? ` with the same ${by.join(' and ')}` : '') +
    (isByConversation ? ' in its conversation' : '');
  const error = (code: Finding['code'], message: string, fix: string): Finding => ({
    code,
    severity: 'error',
    path: place,
    message,
    fix,
    rule,
  });
  if (clause.keyword === 'then') {
    const message = `is not followed by ${types}${scope}${within ? ` within ${within}` : ''}.`;
    return error(
      'never-followed',
      message,
      `Find out why ${types} is ${within ? 'late or ' : ''}not sent.`,
    );
  }
  if (clause.keyword === 'after')
    return error(
      'not-preceded',
      `comes after no ${types}${scope}.`,
      `Wait for ${types} before sending it.`,
    );
  if (clause.keyword === 'atMost') {
    const message = `is sent more than ${count(atMost, 'time')}${scope}.`;
    return error('too-many', message, 'Check what was already sent before sending it.');
  }
  const message = 'is empty, or occurs in no earlier message to its sender, so it may be made up.';
  return error('ungrounded', message, 'Have the sender ask for it or look it up.');
}
