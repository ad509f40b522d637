import { createHash } from 'node:crypto';
import { FORMATS } from '../../schema/formats.ts';
import { classOf, DIGITS, FOREIGN, LOWER, SYMBOLS, UPPER } from '../../schema/mask-classes.ts';
import { Cache } from '../../support/cache.ts';
import { once } from '../../support/eventually.ts';

/** Up to so many characters are permuted, since hashes of so few would collide. */
const MAX_PERMUTED = 12;
const ROUNDS = 4;
const MAX_TRIES = 200;
/** Beyond this, a text has the formats that its classes of characters give it. */
const MAX_FORMATTED_LENGTH = 256;
const MAX_KNOWN_MASKS = 1000;

/** Of two bytes and of three in UTF-8, so that the length in bytes stays too. */
const ACCENTED = 'àáâãäåæçèéêëìíîïðñòóôõöøùúûüýþ';
const KANA = 'あいうえおかきくけこさしすせそたちつてとなにぬねのはひふへほ';
const HEX_LETTERS = 'abcdef';

/** What says which kind of value follows, and gives nothing away: a scheme, or a JWT's header. */
const PREAMBLE =
  /^(?:(?:[Bb]earer|Basic) (?=\S)|[a-z][a-z\d+]{1,15}:\/\/|urn:uuid:|eyJ[\w-]+\.(?=[\w-]+\.[\w-]*$))/;
const HEX = /^[\da-f:.-]{8,}$/i;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const UUID_VERSION_PLACES = new Set([14, 19]);

/** In a date or a time: each part, with digits for it that are valid whatever the others are. */
const CLOCK_PARTS: [part: RegExp, digits: string[]][] = [
  [/^\d{4}-/g, ['2', '0', DIGITS, DIGITS]],
  [/(?<=^\d{4}-)\d\d/g, ['0', '123456789']],
  [/(?<=^\d{4}-\d\d-)\d\d/g, ['012', '12345678']],
  [/(?<=^|[Tt\s])\d\d:/g, ['01', DIGITS]],
  [/(?<=:)\d\d/g, ['012345', DIGITS]],
  [/(?<=:.*[+-])\d+/g, ['0', DIGITS, '0', '0']],
];
const CLOCK_FORMAT = /date|time/;

/** The characters that may stand in each place of the mask. Undefined where the character stays. */
type Alphabets = (string | undefined)[];

/** Other texts can only have formats that a mask keeps by keeping the classes of its characters. */
const MAY_HAVE_FORMAT = /^\d+[-.]|^P|:|^\w{8}-/;
const TEXT_FORMATS = [...FORMATS].filter(
  ([name, { appliesTo }]) => appliesTo === 'string' && name !== 'regex',
);

function formatsOf(text: string): string[] {
  if (text.length > MAX_FORMATTED_LENGTH || !MAY_HAVE_FORMAT.test(text)) return [];
  return TEXT_FORMATS.filter(([, { test }]) => test(text)).map(([name]) => name);
}

const hexAlphabet = (alphabet: string | undefined): string | undefined =>
  alphabet === LOWER ? HEX_LETTERS : alphabet === UPPER ? HEX_LETTERS.toUpperCase() : alphabet;

function alphabetsOf(text: string, formats: string[]): Alphabets {
  const isHex = HEX.test(text);
  const hasFewLetters = text.replace(/[A-Za-z\d]+/g, '').length * 2 > text.length;
  const alphabets = text.split('').map((unit) => {
    const alphabet = classOf(unit);
    if (alphabet === SYMBOLS) return hasFewLetters ? SYMBOLS : undefined;
    if (alphabet) return isHex ? hexAlphabet(alphabet) : alphabet;
    if (!FOREIGN.test(unit)) return undefined;
    return unit < '\u0800' ? ACCENTED : KANA;
  });
  const fix = (pattern: RegExp, inPlace: (index: number, offset: number) => Alphabets[0]): void => {
    for (let match; (match = pattern.exec(text));) {
      const { 0: found, index } = match;
      for (let at = 0; at < found.length; at++) alphabets[index + at] = inPlace(index + at, at);
    }
  };
  // One character in two units stays one character, and escapes stay escapes.
  fix(/[\u{10000}-\u{10ffff}]/gu, (_, at) => (at === 0 ? '\ud83d' : '\ude00\ude01\ude02\ude03'));
  fix(/\\u[\da-f]{4}|%[\da-f]{2}/gi, (index) =>
    /[\da-f]/i.test(text.charAt(index)) ? hexAlphabet(alphabets[index]) : undefined,
  );
  fix(/\\[\\nrtbf]/g, () => undefined);
  // A number neither gains nor loses a leading zero.
  fix(/^\d(?=[\d.])|(?<=^[+-])\d/g, (index) => (text[index] === '0' ? undefined : '123456789'));
  if (UUID.test(text)) for (const index of UUID_VERSION_PLACES) alphabets[index] = undefined;
  if (formats.includes('duration')) fix(/[A-Z]/g, () => undefined);
  if (formats.some((name) => name.startsWith('ipv') && text.includes('.'))) {
    fix(/\d\d/g, (_, at) => (at === 0 ? '123456789' : DIGITS));
    fix(/\d{3}/g, (_, at) => (at === 0 ? '1' : DIGITS));
  }
  if (formats.some((name) => CLOCK_FORMAT.test(name))) {
    fix(/[TZ]/gi, () => undefined);
    for (const [part, digits] of CLOCK_PARTS) fix(part, (_, at) => digits[at]);
  }
  return alphabets;
}

/** Replaces values by others of the same length and format. Equal values get equal masks. */
export class Masker {
  readonly #key: () => string;
  readonly #known = new Cache<string, string>(MAX_KNOWN_MASKS);

  /** The key is asked for when the first mask is made. */
  constructor(findKey: () => string) {
    this.#key = once(findKey);
  }

  text(text: string): string {
    let mask = this.#known.get(text);
    if (mask !== undefined) return mask;
    const preamble = PREAMBLE.exec(text)?.[0] ?? '';
    mask = this.#mask(preamble, text.slice(preamble.length));
    // The copy lets go of the long text that this one may be a slice of.
    if (text.length <= MAX_FORMATTED_LENGTH) this.#known.set(structuredClone(text), mask);
    return mask;
  }

  /** Keeps the sign, the number of digits, and whether it is whole. */
  number(value: number | bigint): number {
    const [digits = '', exponent = '0'] = String(value).split('e');
    const mask = Number(`${this.text(digits)}e${exponent}`);
    if (!Number.isFinite(mask)) return value < 0 ? -1e308 : 1e308;
    const hasLostFraction = Number.isInteger(mask) && !Number.isInteger(Number(value));
    return hasLostFraction ? mask + Math.sign(Number(value)) / 2 : mask;
  }

  #mask(preamble: string, text: string): string {
    const formats = formatsOf(text);
    const alphabets = alphabetsOf(text, formats);
    const wanted = preamble ? formatsOf(preamble + text).join() : formats.join();
    let mask = text;
    // Most masks have their text's formats at once. A wrong date may by chance become a right one.
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      mask = this.#scramble(mask, alphabets);
      if (formatsOf(preamble + mask).join() === wanted) break;
    }
    return preamble + mask;
  }

  #scramble(text: string, alphabets: Alphabets): string {
    const units = text.split('');
    const places = units.map((_, index) => index).filter((index) => alphabets[index]);
    const shift = (moved: number[], seed: string): void => {
      const noise = this.#noise(seed, moved.length * 2);
      moved.forEach((place, index) => {
        const alphabet = alphabets[place] as string;
        const from = Math.max(alphabet.indexOf(units[place] as string), 0);
        units[place] = alphabet.charAt((from + noise.readUInt16LE(index * 2)) % alphabet.length);
      });
    };
    if (places.length > MAX_PERMUTED) {
      shift(places, text);
      return units.join('');
    }
    // A Feistel network: each half in turn is shifted by a hash of all the rest.
    for (let round = 0; round < ROUNDS; round++) {
      const moved = places.filter((_, index) => index % 2 === round % 2);
      const rest = units.map((unit, index) => {
        const isRestorable = moved.includes(index) && alphabets[index]?.includes(unit);
        return isRestorable ? '\0' : unit;
      });
      shift(moved, `${round}${rest.join('')}`);
    }
    return units.join('');
  }

  /** SHAKE is a sponge, so a key in front of the text makes it a keyed hash of any length. */
  #noise(seed: string, outputLength: number): Buffer {
    const key = this.#key();
    const hash = createHash('shake256', { outputLength });
    return hash.update(`${key.length}:${key}${seed}`, 'utf16le').digest();
  }
}
