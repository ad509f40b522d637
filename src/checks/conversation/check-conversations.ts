import { checkConversationRules } from '../../model/check-conversation-rules.ts';
import { checkWaivers } from '../../model/check-waivers.ts';
import { errorsFirst, type Finding, isError } from '../../model/finding.ts';
import { formatFindings, formatRoute } from '../../model/format.ts';
import type { TrafficMessage } from '../../model/message.ts';
import type { Outcome } from '../../model/outcome.ts';
import { type Route, routeKey } from '../../model/route.ts';
import type { ConversationRule } from '../../model/rule.ts';
import { applyWaivers, type Waiver } from '../../model/waiver.ts';
import { groupBy, obtain } from '../../support/lists.ts';
import { refuseUnknownOptions, requireList } from '../../support/options.ts';
import { nameAt } from '../../support/shape.ts';
import { count, printable } from '../../support/text.ts';
import { parseTime } from '../../support/time.ts';
import { addBlankPartner, type BlankPartners } from './blank-partners.ts';
import { Edges, emptyStats } from './edges.ts';
import { digestOf, hashText, viewOf } from './hash.ts';
import { Judge } from './judge.ts';
import {
  describeRule,
  type VerdictRow,
  isUndecided,
  VerdictCounter,
  type RuleReport,
  totalOf,
} from './verdict-counter.ts';
import { type RouteTraits, traitsOf } from './route-traits.ts';
import { formatTimeline, type TimelineStep } from './timeline.ts';
import { groupByKey, isBlanked, type Turn } from './turn.ts';
import { checkOf, wordingOf } from './verdicts.ts';
import { clausesOf } from '../../contracts/conversation-rules.ts';
import { parseExactly, stringifyAsRead } from '../../support/numerals.ts';

export interface ConversationOptions {
  /** As under `conversations` in agent-pact.yaml. */
  rules?: readonly ConversationRule[];
  waivers?: readonly Waiver[];
  /** Timelines show the start of each body. */
  values?: boolean;
}

/** The messages of one route that share a finding. The timeline is that of the first. */
export interface ConversationFinding extends Route, Finding {
  count: number;
  timeline: TimelineStep[];
}

export interface ConversationReport {
  ok: boolean;
  outcome: Outcome;
  conversations: number;
  findings: ConversationFinding[];
  rules: RuleReport[];
}

type Message = Omit<TrafficMessage, 'side' | 'time'> & {
  side?: string | undefined;
  time?: unknown;
};

function turnsOf(
  messages: readonly Message[],
  traitsFor: (message: Message) => RouteTraits,
): Turn[] {
  const ofCall = new Map(
    messages.map(({ callId, conversationId }) => [conversationId && callId, conversationId]),
  );
  return messages.map((message, at) => {
    for (const key of ['from', 'to', 'type'] as const)
      nameAt(message?.[key], `/messages/${at}/${key}`);
    const { callId, conversationId, redacted = [], masked } = message;
    const text = stringifyAsRead(message.body) ?? 'null';
    const bytes = Buffer.from(text);
    let body: unknown;
    return {
      traits: traitsFor(message),
      time: parseTime(message.time) ?? NaN,
      order: 0,
      line: at + 1,
      // Messages without a conversationId form one conversation, as the messages of one test are.
      conversation: hashText(`:${conversationId || (callId && ofCall.get(callId)) || ''}`),
      call: hashText(callId?.toString()),
      digest: redacted.includes('') ? 0 : digestOf(viewOf(bytes), 0, bytes.length),
      isFiltered: false,
      marks: redacted.length > 0 ? { redacted, masked } : undefined,
      text: () => text,
      fields: () => (body ??= parseExactly(text)),
      partner: undefined,
      previousWithId: undefined,
    };
  });
}

const sideCounts = ({ traits, counts }: VerdictRow): Parameters<typeof totalOf>[0][number] => ({
  ...traits,
  counts,
});

/** Checks the messages of a test run. They are taken to be all that there were, so nothing is cut off. */
export function checkConversations(
  messages: readonly Message[],
  options: ConversationOptions = {},
): ConversationReport {
  requireList('The messages', messages);
  refuseUnknownOptions('checkConversations', options, ['rules', 'waivers', 'values']);
  const { rules: written = [], values } = options;
  checkConversationRules(written);
  const waivers = checkWaivers(options.waivers);
  const clauses = clausesOf(written);
  const traitsByRoute = new Map<string, RouteTraits>();
  const turns = turnsOf(messages, ({ side = '', ...route }) =>
    obtain(traitsByRoute, routeKey(route) + side, () => traitsOf(clauses, route, side)),
  );

  const counter = new VerdictCounter({ values });
  const edges = new Edges(
    { start: -Infinity, end: Infinity, losses: [], isSampled: false },
    emptyStats(),
  );
  const blankPartners: BlankPartners = new Map();
  const judge = new Judge(
    clauses,
    { edges, hasReplies: true, loosePairs: new Set(), blankPartners },
    { give: (...verdict) => counter.add(...verdict), noteWait() {}, passOn() {}, takeReply() {} },
  );
  const conversations = groupBy(turns, ({ conversation }) => conversation);
  for (const conversation of conversations.values()) judge.conversation(conversation);
  for (const clause of clauses.filter(({ isByConversation }) => !isByConversation)) {
    for (const { traits, marks, time } of turns)
      if (traits.isPartner[clause.index] && isBlanked(clause, marks))
        addBlankPartner(blankPartners, clause.index, time);
    const { groups, keyless } = groupByKey(turns, clause);
    for (const turn of keyless) counter.add(turn, checkOf(clause), 'incomplete', []);
    for (const alike of groups) judge.keyed(alike, clause);
  }

  const entries = counter.take();
  const broken = entries.filter(({ first }) => first).sort((a, b) => a.first!.line - b.first!.line);
  const findings = [
    ...groupBy(broken, ({ traits, check }) => `${traits.routeId} ${check}`).values(),
  ].flatMap((sides) => {
    const [{ traits, check, first }] = sides as [Required<VerdictRow>];
    const found = {
      ...traits.route,
      ...wordingOf(clauses, check),
      count: totalOf(sides.map(sideCounts)).broken,
      timeline: first.timeline,
    };
    return applyWaivers([found], traits.route, waivers);
  });
  const rules = clauses.map((clause) => ({
    rule: clause.text,
    ...totalOf(entries.filter(({ check }) => check === checkOf(clause)).map(sideCounts)),
  }));
  const isOpen = messages.length === 0 || rules.some(isUndecided);
  const outcome = findings.some(isError) ? 'broken' : isOpen ? 'undecided' : 'holds';
  return {
    ok: outcome === 'holds',
    outcome,
    conversations: conversations.size,
    findings: errorsFirst(findings),
    rules,
  };
}

/** The report as `replay` would print it, for the message of a failed test. */
export function formatConversationReport({
  findings,
  rules,
  outcome,
  conversations,
}: ConversationReport): string {
  const errors = findings.filter(isError);
  const verdict = { holds: 'Holds', broken: 'Broken', undecided: 'Undecided' }[outcome];
  return [
    ...findings.map((finding) =>
      [
        formatRoute(finding),
        formatFindings([finding]),
        `    ${count(finding.count, 'message')} [${finding.code}]`,
        ...formatTimeline(finding.timeline),
      ].join('\n'),
    ),
    ...(rules.length > 0 ? [rules.map((rule) => printable(describeRule(rule))).join('\n')] : []),
    `${verdict}: ${count(errors.length, 'error')} in ${count(conversations, 'conversation')}.`,
  ].join('\n\n');
}
