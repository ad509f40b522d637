// Each function takes the position of a value's first byte. It gives the position after the value
// if the validator would accept it and it holds no look-alike field, and otherwise REFUSED.

import { hasTimes, mayHoldLooseTime } from '../../../schema/diagnosis/times.ts';
import { isComposite, MAX_NESTING } from '../../../support/json.ts';
import { screenOf } from './alternatives.ts';
import { type Literal, type LiteralTable, standsAt } from './literal-table.ts';
import {
  byteAt,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COMMA,
  isPlain,
  LETTER_N,
  OPEN_BRACE,
  OPEN_BRACKET,
  holdsNumeral,
  parseSpan,
  QUOTE,
  REFUSED,
  skipSpace,
  SPACE,
} from './memory.ts';
import { type NumberRule, scanNumber } from './numbers.ts';
import { type ArrayRule, NO_WRAPPER, type ObjectRule, type ScanPlan, WRAPPER } from './plan.ts';
import { scanString, type StringRule } from './strings.ts';
import { skipKey, skipKeyword, skipString, skipValue } from './syntax.ts';
import { isSurelyUnique } from './unique-items.ts';
import { readsNumerals } from '../../../schema/as-written.ts';

const LETTER_T = 0x74;
const LONG_STRING = 4096;

/** Unions inside unions could otherwise be tried an exponential number of times. */
const MAX_RETRIES = 1000;
let retries = 0;

/** Each body has its own allowance. */
export const resetRetries = (): void => {
  retries = 0;
};

/** Where the object or list that was last refused at each depth starts. */
const refusedStarts = new Int32Array(MAX_NESTING + 1);

const refuse = (start: number, depth: number): number => {
  refusedStarts[depth] = start;
  return REFUSED;
};

/** A hint that scanning this value again would be in vain. It may stem from an earlier line. */
export const wasRefused = (start: number, depth: number): boolean => {
  return refusedStarts[depth] === start;
};

/** Parses just this value, for what the scanner cannot tell from its bytes. */
const askValidator = (plan: ScanPlan, start: number, depth: number): number => {
  const end = skipValue(start, depth);
  if (end === REFUSED) return REFUSED;
  const value = parseSpan(start, end);
  if (holdsNumeral(value, start, end) && plan.nodes.some(readsNumerals)) return REFUSED;
  const isSuspect =
    (isComposite(value) && plan.nodes.some((node) => screenOf(node)?.(value))) ||
    (plan.nodes.some(hasTimes) && mayHoldLooseTime(value));
  return !isSuspect && plan.allows(value) ? end : REFUSED;
};

const scanStrings = (plan: ScanPlan, start: number): number => {
  const rules = plan.strings === undefined ? plan.makeStrings() : plan.strings;
  if (rules === null) return askValidator(plan, start, 0);
  for (let index = 0; index < rules.length; index++) {
    const end = scanString(rules[index] as StringRule, start);
    if (end !== REFUSED) return end;
  }
  // Escapes and other scripts hide a string's length and letters. A long one is not parsed twice.
  const end = rules.length > 0 ? skipString(start) : REFUSED;
  const isUnclear = end !== REFUSED && end - start < LONG_STRING && !isPlain(start, end);
  return isUnclear ? askValidator(plan, start, 0) : REFUSED;
};

const scanNumbers = (plan: ScanPlan, start: number): number => {
  const rules = plan.numbers === undefined ? plan.makeNumbers() : plan.numbers;
  if (rules === null) return askValidator(plan, start, 0);
  for (let index = 0; index < rules.length; index++) {
    const end = scanNumber(rules[index] as NumberRule, start);
    if (end !== REFUSED) return end;
  }
  return REFUSED;
};

const scanKeyword = (plan: ScanPlan, start: number, letter: number): number => {
  const isAllowed =
    letter === LETTER_N
      ? (plan.allowsNull ??= plan.allows(null))
      : letter === LETTER_T
        ? (plan.allowsTrue ??= plan.allows(true))
        : (plan.allowsFalse ??= plan.allows(false));
  return isAllowed ? skipKeyword(start) : REFUSED;
};

const scanArray = (rule: ArrayRule, start: number, depth: number): number => {
  const { prefix, items } = rule;
  let at = skipSpace(start + 1);
  let count = 0;
  if (byteAt(at) !== CLOSE_BRACKET) {
    for (;;) {
      at = scanValue(count < prefix.length ? (prefix[count] as ScanPlan) : items, at, depth);
      if (at === REFUSED) return REFUSED;
      count++;
      at = skipSpace(at);
      if (byteAt(at) !== COMMA) break;
      at++;
    }
  }
  const fits = count >= rule.minItems && count <= rule.maxItems;
  return fits && byteAt(at) === CLOSE_BRACKET ? at + 1 : REFUSED;
};

const scanArrays = (plan: ScanPlan, start: number, depth: number): number => {
  const rules = plan.arrays === undefined ? plan.makeArrays() : plan.arrays;
  if (rules === null) return askValidator(plan, start, depth);
  for (let index = 0; index < rules.length && depth < MAX_NESTING; index++) {
    if (index > 0 && ++retries > MAX_RETRIES) break;
    const rule = rules[index] as ArrayRule;
    const end = scanArray(rule, start, depth + 1);
    if (end === REFUSED) continue;
    return !rule.isUnique || isSurelyUnique(start) ? end : askValidator(plan, start, depth);
  }
  return refuse(start, depth);
};

/** Numbers the objects that have more required fields than bits. */
let wideObjects = 0;

/** A key that stands twice is checked twice, so the one that JSON.parse keeps is checked too. */
const scanObject = (rule: ObjectRule, start: number, depth: number): number => {
  const { members } = rule;
  let previous = members.opening;
  let at = start;
  let bits = 0;
  let keys = 0;
  let firstKey = '';
  let lastKey = '';
  let unseen = rule.furtherRequired;
  const object = unseen > 0 ? ++wideObjects : 0;
  do {
    const likely = previous.likelyNext;
    const member = standsAt(likely, at) ? likely : members.after(previous, at);
    if (member === undefined) {
      at = skipSpace(at === start ? at + 1 : at);
      if (byteAt(at) === CLOSE_BRACE) break;
      return REFUSED;
    }
    const { plan, bit, seen } = member.value;
    bits |= bit;
    lastKey = member.value.key;
    if (keys++ === 0) firstKey = lastKey;
    // One that an inner object has marked goes uncounted, which only costs a refusal.
    if (seen !== undefined && seen.object < object) {
      seen.object = object;
      unseen--;
    }
    at = scanValue(plan, at + member.length, depth);
    if (at === REFUSED) return REFUSED;
    previous = member;
  } while (byteAt(at) !== CLOSE_BRACE);
  if (depth === 1 && bits < NO_WRAPPER && keys > 0) {
    // The body's fields may stand under a usual wrapper, or under its only key. An unread key is ''.
    if (bits >= WRAPPER || firstKey === lastKey || firstKey === '' || lastKey === '')
      return REFUSED;
  }
  if (keys < rule.minKeys || keys > rule.maxKeys) return REFUSED;
  return (bits & (WRAPPER - 1)) === rule.bits && unseen === 0 ? at + 1 : REFUSED;
};

/** Looks ahead for the tag of the object that starts here. */
export const taggedAt = <Word>(
  tag: { key: Literal<true>; words: LiteralTable<Word> },
  start: number,
  depth: number,
): Word | undefined => {
  for (let at = start; ;) {
    at = skipSpace(at + 1);
    if (standsAt(tag.key, at)) return tag.words.find(skipSpace(at + tag.key.length))?.value;
    at = skipKey(at);
    if (at !== REFUSED) at = skipValue(skipSpace(at), depth);
    if (at === REFUSED) return undefined;
    at = skipSpace(at);
    if (byteAt(at) !== COMMA) return undefined;
  }
};

/** The branches of an untagged union mostly rule each other out by an object's first key. */
const forbidsFirstKey = ({ members }: ObjectRule, start: number): boolean => {
  const likely = members.opening.likelyNext;
  const first = standsAt(likely, start) ? likely : members.after(members.opening, start);
  return first !== undefined && first.value.plan.isForbidding;
};

const scanObjects = (plan: ScanPlan, start: number, depth: number): number => {
  const all = plan.objects === undefined ? plan.makeObjects() : plan.objects;
  if (all === null) return askValidator(plan, start, depth);
  const rules = plan.tag === undefined ? all : (taggedAt(plan.tag, start, depth + 1)?.rules ?? all);
  for (let index = 0, tries = 0; index < rules.length && depth < MAX_NESTING; index++) {
    const rule = rules[index] as ObjectRule;
    if (index < rules.length - 1 && forbidsFirstKey(rule, start)) continue;
    if (tries++ > 0 && ++retries > MAX_RETRIES) break;
    const end = scanObject(rule, start, depth + 1);
    if (end !== REFUSED) return end;
  }
  return refuse(start, depth);
};

const scanByKind = (plan: ScanPlan, from: number, depth: number): number => {
  const start = skipSpace(from);
  if (plan.isFree) return skipValue(start, depth);
  const byte = byteAt(start);
  if (byte === OPEN_BRACE) return scanObjects(plan, start, depth);
  if (byte === OPEN_BRACKET) return scanArrays(plan, start, depth);
  if (byte === QUOTE) return scanStrings(plan, start);
  return byte < OPEN_BRACKET ? scanNumbers(plan, start) : scanKeyword(plan, start, byte);
};

/** Takes the commonest values at once. Spaces may come first. */
export const scanValue = (plan: ScanPlan, from: number, depth: number): number => {
  let start = from;
  let byte = byteAt(start);
  if (byte === SPACE) byte = byteAt(++start);
  let end = REFUSED;
  if (byte === QUOTE) {
    if (plan.string !== undefined) end = scanString(plan.string, start);
  } else if (byte < OPEN_BRACKET && plan.number !== undefined) end = scanNumber(plan.number, start);
  return end === REFUSED ? scanByKind(plan, start, depth) : end;
};

export const scanBody = (plan: ScanPlan, start: number): number => {
  resetRetries();
  try {
    return scanValue(plan, start, 0);
  } catch {
    // The validator gave up on some part. It will again, where that becomes a finding.
    return REFUSED;
  }
};
