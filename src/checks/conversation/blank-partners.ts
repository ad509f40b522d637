import type { RuleClause } from '../../contracts/conversation-rules.ts';

/**
 * By the index of a clause that goes across conversations: the times of the first and the last of its
 * `then` or `after` messages whose key is redacted.
 */
export type BlankPartners = Map<number, { start: number; end: number }>;

/** A message without a time may have come at any. */
export function addBlankPartner(blanks: BlankPartners, index: number, time: number): void {
  const { start = Infinity, end = -Infinity } = blanks.get(index) ?? {};
  blanks.set(
    index,
    Number.isNaN(time)
      ? { start: -Infinity, end: Infinity }
      : { start: Math.min(start, time), end: Math.max(end, time) },
  );
}

/** Whether one of them may be the partner of the message at `time`, which may be NaN. */
export function mayHaveBlankPartner(
  blanks: BlankPartners,
  clause: RuleClause,
  time: number,
): boolean {
  const span = blanks.get(clause.index);
  if (!span) return false;
  if (clause.keyword === 'after') return !(span.start > time);
  return !(span.end < time || span.start > time + clause.withinMs);
}
