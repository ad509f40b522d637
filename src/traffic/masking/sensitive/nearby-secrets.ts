// No list of syntaxes is complete, so near a credential's name a word is judged by its looks alone.

import { endOf, type SensitiveSpan } from './rule.ts';
import { isHarmless, isPasswordName } from './secret-values.ts';

/** How far from the name a secret may end or begin, and how much of a word is judged. */
const [BEFORE, AFTER, LONGEST] = [48, 80, 200];

/** Escapes, markup and the next parameter of a query part two words as a space does. */
const GAP =
  /&quot;|&#x?\d\d;|&(?=[a-z][\w.-]{0,30}=)|%2[026]|%3[AD]|\\(?:u00|x)[\da-f]{2}|!\[CDATA\[/g;
const REST_OF_NAME = /^(?:@[^\s'"]*|[\w.?#-]+)/;
/** A line without a letter or a digit, such as a code fence, does not count. */
const END_OF_NEXT_LINE = /\n(?<=\n.*\w.*\r*\n)|$/;
const WORD = /[^\s"'`<>,;|\\\u0080-\uffff]{7,}/g;
/** What leads up to a value, such as `name=` or `call(`, and the value without closing marks. */
const CORE =
  /^((?:(?:[\w.-]{3,}|[$~]?[a-z]?)(?:[([{]|(?:=|:[-=]?)(?![/=]|$)))*\**)(.*?)[)\]}.:?*]*$/;
/** A path, a model's name, a version, a date and a UUID are joined from such parts. */
const PART =
  /^(?:[A-Z]*[a-z]+(?:[A-Z][a-z]+)*\d*|[A-Z\d]{0,19}[a-z]{0,4}|[a-z\d]{1,4}[A-Za-z]?|[\da-f]{1,19})$/;
const ID =
  /^(?:[a-z]{2,9}_[A-Za-z\d]{1,27}|[A-Z\d#]{1,19}|[\da-f]{1,19})$|^(?:chat)?cmpl-|:\/\/|^[\w.+-]+@[\w-]+\.\w/;
/** A commit or an id, unless something is said to be it. */
const LONG_ID = /^(?:[A-Z\d]{20,}|[\da-f]{20,31}|[\da-f]{40}|[a-z]{2,9}_[A-Za-z\d]{20,27})$/;
const AFTER_ID_NAME =
  /(?:(?:\b|_)(?:ids?|uuid|sha\d*|hash|etag|commit|trace|span|request|session|order|ticket|case|ref|reference|number|model|version|(?:user)?name)|(?<!val)id)(?: is)?\W{1,6}$/i;
const WORD_AND_DIGITS = /^(?!.{20})[A-Za-z][a-z]+(?:[A-Z][a-z]+){0,3}[-_]?\d+[a-z]*$/;
/** "hunter2" looks like "Windows10", but is not what something is in, on or for. */
const AFTER_PREPOSITION =
  /\b(?:in|on|at|of|for|by|via|and|use|using|the|an?|my|your|user|login|const|let|var|(?<!(?:set|change|update).*)to) $/i;

const blank = (gap: string): string => ' '.repeat(gap.length);

function looksChosen(word: string, before: string, isPassword: boolean): boolean {
  if (word.length < 7 || !/[A-Za-z]/.test(word) || AFTER_ID_NAME.test(before)) return false;
  if (LONG_ID.test(word)) return /(?:[=:]|\bis)\W{0,8}$/.test(before) && /\d/.test(word);
  if (ID.test(word) || isHarmless(word)) return false;
  if (WORD_AND_DIGITS.test(word)) return isPassword && !AFTER_PREPOSITION.test(before);
  const parts = word.split(/[-_./:+=()[\]]|@(?=[\da-z][\w-]*[./-])/);
  if (parts.length > 1 && parts.every((part) => PART.test(part))) return false;
  // Language and code change between small letters, capitals and digits less often than chance.
  const runs = word.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g)?.length ?? 0;
  if (runs > 3 + word.length / 4 || /\d[A-Za-z]+\d|[a-z]@[a-z]+$/i.test(word)) return true;
  return /\d/.test(word) && (/\w[!#$%&*@^]|[!$%&*^]\w/.test(word) || /[A-Za-z\d]{32}/.test(word));
}

/** Whatever looks like a secret near a credential's name, on its line or on the next. */
export function secretsNear(name: RegExpExecArray): SensitiveSpan[] {
  const { input: text, index, 0: label } = name;
  const isPassword = isPasswordName(label) && !/^pass$/i.test(label);
  const offset = Math.max(0, index - BEFORE - LONGEST);
  const head = text.slice(offset, index);
  // In Base64, the letters of a short name come together by chance.
  if (/^[\w+/-]{60}$/.test(head.slice(-60))) return [];
  const tail = text.slice(endOf(name), endOf(name) + AFTER + LONGEST);
  // Most sentences hold no word that is worth judging.
  if (!/[\d@]|[a-z][A-Z]/.test(head.slice(-2 * BEFORE) + tail.slice(0, 2 * AFTER))) return [];
  const around = (head + blank(label) + tail.replace(REST_OF_NAME, blank)).replace(GAP, blank);
  // The line above counts only if it is one word.
  const first = Math.max(head.search(/(?<=^|\n)(?:\S+\r*\n)?[^\n]*$/), head.length - BEFORE);
  const last = around.length - tail.length + tail.slice(0, AFTER).search(END_OF_NEXT_LINE);
  return [...around.matchAll(WORD)].flatMap((word): SensitiveSpan[] => {
    if (endOf(word) <= first || word.index >= last || endOf(word) === head.length) return [];
    const [, lead = '', core = ''] = CORE.exec(word[0]) ?? [];
    const start = offset + word.index + lead.length;
    if (!looksChosen(core, text.slice(Math.max(0, start - BEFORE), start), isPassword)) return [];
    const isCutOff = endOf(word) === around.length && tail.length === AFTER + LONGEST;
    const length = isCutOff ? text.slice(start).search(/[\s"'<\\]|$/) : core.length;
    return [{ start, end: start + length, kind: 'secret' }];
  });
}
