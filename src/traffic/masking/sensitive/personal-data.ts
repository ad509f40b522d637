import { IBAN_LENGTHS, isCardNumber, passesMod97 } from './checksums.ts';
import { announcesId, personalKindOf, wordsOf } from './personal-names.ts';
import {
  endOf,
  lineBefore,
  matchAt,
  type DetectionRule,
  type SensitiveKind,
  type SensitiveSpan,
  WORD_START,
} from './rule.ts';

const { raw } = String;
/** Models and word processors put typographic spaces and dashes into numbers. */
const GAP = raw`[ \u00a0\u202f\u2009.\u2010-\u2013-]`;
const DASH = raw`[\u2010-\u2013-]`;
const NUMBER_END = raw`(?![A-Za-wyz\d_]|x(?!\d{1,5}\b)|[.:-]\d|-[A-Za-z])`;

type NumberTest = (digits: string, written: string) => boolean;
const hasDigits =
  (least: number, most: number): NumberTest =>
  ({ length }) =>
    length >= least && length <= most;

/** Numbers that need no label. The first spelling that fits counts. */
const SPELLINGS: [kind: SensitiveKind, spelling: string, check?: NumberTest][] = [
  ['card', raw`\d{4}(${GAP}| - |  )\d{4}\1\d{4}\1\d{4}\1\d{3}`, isCardNumber],
  ['card', raw`\d{4}(${GAP}| - |  )(?:\d{4}\1\d{4}\1\d{1,4}|\d{6}\1\d{4,5})`, isCardNumber],
  // Other lengths are far more often ids or times than cards.
  ['card', raw`\d{14,16}|62\d{17}`, isCardNumber],
  ['ssn', raw`(?!000|666)\d{3}(${DASH}| )(?!00)\d\d\1(?!0000)\d{4}(?! \d)`],
  // +44 (0)20 7946 0958, but no amount or coordinate with a sign.
  [
    'phone',
    raw`(?!\+\d+\.\d{1,8}(?![\d.-]))(?:\+|\(\+(?=\d{1,3}\))|(?<!\d )00(?=\d{1,3} ))[1-9](?:(?:${GAP}|/|\)? ?\(|\)${GAP}?)?\d){7,15}`,
    (digits, written) => digits.length >= (/^\+\d+$/.test(written) ? 10 : 8),
  ],
  // (415) 555-2671, 1-800-555-0199, 415 555 2671
  ['phone', raw`(?:1${GAP}?)?\(\d{3}\)${GAP}?\d{3}${GAP}?\d{4}`],
  [
    'phone',
    raw`(?:1${GAP})?(?:\d{3}(${DASH}|\.)\d{3}\1|(?<!\d )[2-9]\d\d[ /]\d{3}[ -](?!\d{4} \d))\d{4}`,
  ],
  // 020 7946 0958, 06 12 34 56 78, (02) 9876 5432, 030/12345678, but no date.
  [
    'phone',
    raw`(?<!\d )(?![\d ]{0,9} 00 00|\d\d[./ -]\d\d[./ -]\d{4}|\d{5}-\d{4}\b)(?:0[1-9]\d{0,3}(?:${GAP}| ?/ ?)|\(0[1-9]\d{0,3}\) ?)\d{2,8}(?:${GAP}\d{2,5}){0,3}(?! \d{4})`,
    hasDigits(10, 12),
  ],
  // Brazil's (11) 91234-5678 and China's 138 1234 5678.
  ['phone', raw`\(\d\d\) ?\d{4,5}[ -]\d{4}|(?<!\d )1[3-9]\d([ -])\d{4}\1\d{4}(?! \d)`],
];
const NUMBERS = SPELLINGS.map(([kind, spelling, check]) => ({
  kind,
  pattern: new RegExp(`(?:${spelling})${NUMBER_END}`, 'y'),
  check,
}));

const ANY_NUMBER = new RegExp(
  raw`(?:\+|\((?=\+?\d{1,5}\))\+?)?\d(?:[ ()./-]{0,2}\d){6,18}${NUMBER_END}`,
  'y',
);
/** The words between a name and its number: "my phone *number is*", "order *#*". */
const FILLER = /(?: (?:is|was|s|it|now|at|on|to|me|us|him|her|them|back|value|b|strong|td)){1,4}$/;
const CALLING =
  /\b(?:(?:call|text|ring|reach|contact)(?:ed)?(?: \w+){0,2} (?:at|on):?|call|dial|(?:my|his|her) (?:new )?number(?: is|:)) $/i;

function readNumber({ input: text, index: start }: RegExpExecArray): SensitiveSpan[] {
  const found = (match: RegExpExecArray, kind: SensitiveKind): SensitiveSpan[] => [
    { start, end: endOf(match), kind },
  ];
  const line = lineBefore(text, start, 48);
  // A number that goes on from a word or a number, as in ORD-123 or 0.123, is a part of that.
  const isPart = /[A-Za-z\d][-_]$|\d\.$|[$€£]$/.test(line);
  for (const { kind, pattern, check } of isPart ? [] : NUMBERS) {
    const match = matchAt(pattern, text, start);
    if (match === null || check?.(match[0].replace(/\D/g, ''), match[0]) === false) continue;
    const isId = !match[0].startsWith('+') && announcesId(line);
    return isId ? [] : found(match, kind);
  }
  const number = matchAt(ANY_NUMBER, text, start);
  if (number === null) return [];
  const name = CALLING.test(line) ? 'phone' : wordsOf(line).replace(FILLER, '');
  const kind = personalKindOf(name, number[0]);
  return kind && !(isPart && kind === 'phone') ? found(number, kind) : [];
}

function readIban(match: RegExpExecArray): SensitiveSpan[] {
  const length = IBAN_LENGTHS.get(match[0].slice(0, 2).toUpperCase()) ?? 0;
  let [iban, end] = ['', match.index];
  for (const group of match[0].split(/[^A-Za-z\d]/)) {
    if (iban.length >= length) break;
    iban += group;
    end += group.length + 1;
  }
  const isIban = iban.length === length && passesMod97(iban);
  return isIban ? [{ start: match.index, end: end - 1, kind: 'iban' }] : [];
}

const LOCAL_PART = raw`[\p{Script=Latin}\p{Script=Cyrillic}\d](?:[\p{Script=Latin}\p{Script=Cyrillic}\d_.+-]|%2B|(?<=\p{L})['’](?=\p{L})){0,63}`;
const DOMAIN = raw`(?:[\p{Script=Latin}\d-]{1,63}\.){1,6}[A-Za-z]{2,24}(?![A-Za-z\d(])`;
/** A package's version, an image's density, an annotation, and git's login on any host. */
const NO_ADDRESS = /^git@|@odata\.|@v?\d+\.[\dx]|\.(?:png|jpe?g|gif|svg|webp|js|css|json|service)$/;
/** In a URL and after `ssh`, a name before a host is a login. */
const BEFORE_A_LOGIN =
  /:\/\/(?:[^\s/"]*|[^\s/":]*:(?!\d+\/)[^\s"]*)$|\b(?:ssh|scp|sftp|rsync)(?: -\w(?: [^\s-]\S*)?)* $/;

function readAddress(match: RegExpExecArray): SensitiveSpan[] {
  const { input: text } = match;
  const [start, end] = [match.indices?.[1]?.[0] ?? match.index, endOf(match)];
  if (NO_ADDRESS.test(text.slice(start, end))) return [];
  return BEFORE_A_LOGIN.test(lineBefore(text, start, 100)) ? [] : [{ start, end, kind: 'email' }];
}

export const PERSONAL_DATA: DetectionRule[] = [
  // ann [at] example [dot] com
  {
    signs: '[at]|(at)',
    pattern:
      /(?<=([\w.+-]{1,64}) ?)[[(]at[\])] ?[\w-]{1,63}(?:(?:\.| ?[[(]dot[\])] ?)[a-z]{2,24}){1,4}/diy,
    read: readAddress,
  },
  {
    signs: '000|00 |00-|0 0|0-0|0 (|0(0|+0|(+0',
    pattern: new RegExp(
      raw`(?=[+(]{0,2}\d(?:[^\w\s,:"]?\s?[(-]? ?\d){6})${WORD_START}(?!\d{4}-\d\d-\d\d(?!\d))`,
      'y',
    ),
    read: readNumber,
  },
  {
    signs: [...IBAN_LENGTHS.keys()].map((country) => `${country}0`).join('|'),
    pattern: new RegExp(raw`${WORD_START}[A-Za-z]{2}\d\d(?:[ \u00a0-]?[A-Za-z\d]){11,31}`, 'y'),
    read: readIban,
  },
  {
    signs: '@|%40',
    pattern: new RegExp(
      raw`(?=(?:@|%40)${DOMAIN})(?<=(?<!\\|\\u[\da-f]{0,3}|%\d?)(${LOCAL_PART}))(?:@|%40)${DOMAIN}`,
      'duy',
    ),
    read: readAddress,
  },
];
