import { InputError, within } from '../support/input-error.ts';
import { isObject } from '../support/json.ts';
import { refuseUnknownOptions, requireList, wholeNumber, wrongOption } from '../support/options.ts';
import { isPointer } from '../support/setting-values.ts';
import type { ConversationRule } from './rule.ts';
import { parseDuration } from '../support/time.ts';

const KINDS = ['then', 'after', 'atMost', 'grounded'] as const;
const MAX_RULES = 1000;

/** A bare number is seconds, as on the command line. */
export function withinMilliseconds(time: string | number): number {
  const milliseconds = parseDuration(String(time), 's');
  if (milliseconds > 0) return milliseconds;
  throw wrongOption('within', time, 'a time such as 30s, 5m, 2h or 7d');
}

function requireTexts(
  name: string,
  value: unknown,
  wanted: string,
  fits: (text: string) => boolean,
): void {
  const texts = [value].flat();
  if (texts.length > 0 && texts.every((each) => typeof each === 'string' && fits(each))) return;
  throw wrongOption(name, JSON.stringify(value) ?? 'missing', wanted);
}

function checkRule(rule: ConversationRule): void {
  if (!isObject(rule))
    throw new InputError('A rule is an object with each, such as { each: charge, atMost: 1 }.');
  refuseUnknownOptions('A rule', rule, ['each', ...KINDS, 'within', 'by']);
  const { within: time, atMost, grounded, by, then } = rule as ConversationRule;
  const kinds = KINDS.filter((kind) => rule[kind] !== undefined);
  if (kinds.length === 0) throw new InputError(`A rule needs one of ${KINDS.join(', ')}.`);
  for (const name of ['each', 'then', 'after'] as const) {
    if (name === 'each' || rule[name] !== undefined)
      requireTexts(name, rule[name], 'a type, a glob or a list of them', Boolean);
  }
  if (time !== undefined && then === undefined) throw new InputError('within needs then.');
  if (time !== undefined) withinMilliseconds(time);
  if (atMost !== undefined) wholeNumber('atMost', atMost, 0);
  if (grounded !== undefined)
    requireTexts('grounded', grounded, 'JSON Pointers, such as [/orderId]', isPointer);
  if (by === undefined) return;
  const isKey = (each: string): boolean => each === 'conversation' || isPointer(each);
  requireTexts('by', by, 'conversation, a JSON Pointer such as /orderId, or a list of them', isKey);
  if (kinds[0] === 'grounded' && String(by) !== 'conversation')
    throw new InputError('grounded always goes by the conversation. Leave out by.');
}

/** Refuses a rule that would check less than its author believes. */
export function checkConversationRules(rules: readonly ConversationRule[]): void {
  requireList('The conversation rules', rules);
  wholeNumber('The number of conversation rules', rules.length, 0, MAX_RULES);
  for (const [index, rule] of rules.entries())
    within(`/conversations/${index}`, () => checkRule(rule));
}
