import type { Finding } from '../../model/finding.ts';
import type { Turn } from './turn.ts';
import { breachOf, type RuleClause } from '../../contracts/conversation-rules.ts';

/** `incomplete`: it lacks a value that the rule goes by, or that is redacted. */
export type Verdict = 'holds' | 'broken' | 'cutOff' | 'incomplete' | 'pastLimit';

export type Wording = Omit<Finding, 'group'>;

/** The checks that need no rule. A check is known by a number: these come first, then the clauses. */
export const BUILT_IN = {
  unanswered: 0,
  duplicate: 1,
  repeatedFailure: 2,
  handoffLoop: 3,
  /** That a reply's call was seen, where a rule reads `request`. */
  paired: 4,
} as const;

const BUILT_INS = Object.keys(BUILT_IN).length;

export const checkOf = ({ index }: RuleClause): number => BUILT_INS + index;
export const clauseAt = (clauses: readonly RuleClause[], check: number): RuleClause | undefined =>
  check < BUILT_INS ? undefined : clauses[check - BUILT_INS];

/** Takes what the checks decide. */
export interface VerdictSink {
  /** `turns` are those around it, and `related` is an earlier one that explains it. */
  give(turn: Turn, check: number, verdict: Verdict, turns: readonly Turn[], related?: Turn): void;
  /** Two messages of this check were so many milliseconds apart. */
  noteWait(check: number, wait: number): void;
}

const warning = (code: Finding['code'], message: string, fix: string): Wording => ({
  code,
  severity: 'warning',
  path: '',
  message,
  fix,
});

const WARNINGS: Wording[] = [
  warning(
    'unanswered-call',
    'is a call that was never answered.',
    'Answer every call, with an error if it fails.',
  ),
  warning(
    'duplicate-call',
    'was sent again with the same callId, or before the first was answered.',
    'Send it once, or make sure that running it twice does no harm.',
  ),
  warning(
    'repeated-failure',
    'repeats a call that had failed, unchanged, and fails again.',
    'Have the error say what to change, and limit the retries.',
  ),
  warning(
    'handoff-loop',
    'is handed back and forth between agents.',
    'Say which agent owns such a task, and limit the handoffs.',
  ),
  warning(
    'unpaired-reply',
    'answers a call that was not recorded, so the rules that read request were not checked.',
    'Record the calls too, with the same callId as their replies.',
  ),
];

export function wordingOf(clauses: readonly RuleClause[], check: number): Wording {
  const clause = clauseAt(clauses, check);
  return clause ? breachOf(clause) : (WARNINGS[check] as Wording);
}
