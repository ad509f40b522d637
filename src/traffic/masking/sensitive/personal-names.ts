import { anyOf, type SensitiveKind } from './rule.ts';

const NUMBER = '(?: ?(?:number|num|no|nr|nummer))?s?(?: ?\\d)?';

/** The last words of a name, and what its value looks like if it is what the name says. */
const NAMES: [kind: SensitiveKind, name: string, value: RegExp][] = [
  [
    'phone',
    '\\w*phone|mobile|cell|tel|fax|whatsapp|msisdn|landline|telefon[eo]?|teléfono|téléphone|handy|contact(?= ?n)|caller id',
    /^(?!\d{4}-\d\d-\d\d)\+?(?:[ ()./-]{0,3}\d){7,15}(?: ?(?:x|ext\.?) ?\d{1,6})?$/,
  ],
  ['ssn', 'ssn|social(?: security)?|itin|tax ?(?:payer )?id', /^\d{2,3}[ .-]?\d\d[ .-]?\d{4}$/],
  ['card', '(?:credit|debit)? ?card|cc|pan', /^\d(?:[ .-]?\d){12,18}$/],
  ['iban', 'iban', /^[A-Z]{2}\d\d(?:[ -]?[A-Z\d]){11,30}$/i],
  ['secret', 'pin(?: ?code)?|(?:security|verification) ?code', /^\d{4,8}$/],
];

export const PERSONAL_NAME_SIGNS = 'phone|mobile|cell|tel|fax|ssn|social|card|pan|iban|pin';

const endingIn = (name: string): RegExp => new RegExp(`(?:^| )${anyOf(name)}${NUMBER}$`);
const PATTERNS = NAMES.map(([kind, name, value]) => ({ kind, name: endingIn(name), value }));

/** `homePhone`, `HOME_PHONE` and `Home phone:` all give "home phone". */
export const wordsOf = (name: string): string =>
  name
    .slice(-64)
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[^\p{L}\d]+/gu, ' ')
    .trim()
    .toLowerCase();

export function isPersonalName(name: string): boolean {
  const words = wordsOf(name);
  return PATTERNS.some((pattern) => pattern.name.test(words));
}

/** What a whole value is that only its field's name gives away, such as digits under `phone`. */
export function personalKindOf(name: string, value: string | number): SensitiveKind | undefined {
  const words = wordsOf(name);
  return PATTERNS.find((pattern) => pattern.name.test(words) && pattern.value.test(`${value}`))
    ?.kind;
}

const ID_NAME = endingIn(
  anyOf(
    '(?<!national |government )id|uuid|order|tracking|invoice|ref|reference|serial|sku|imei|po',
    'isbn|ean|upc|gtin|barcode|txn|version|timestamp|ts|nonce|seed|offset',
    // "For this booking 4111…" names no id, but "booking number" does.
    '(?:ticket|part|item|model|transaction|confirmation|booking|reservation|shipment|parcel|case|receipt|policy|claim|batch|job|order|tracking)(?= ?(?:n|code))',
  ) + '(?: ?code)?',
);

/** Whether a number after these words is an id, even if it passes for a card or a phone number. */
export function announcesId(line: string): boolean {
  if (/[,;!?] $|(?<!\bno|\bnr|\bref)\. $/i.test(line)) return false;
  const name = wordsOf(line.replace(/#:?\s*$/, ' number')).replace(/ (?:is|was)$/, '');
  return ID_NAME.test(name) && !isPersonalName(name) && !/\b(?:card|caller) id$/.test(name);
}
