import fc from 'fast-check';
import { BARE, ENCLOSED, HARMLESS, KEYED } from './sensitive-spellings.ts';

/** A text of prose, code or configuration, with a value in it that must not get out. */
export interface Planted {
  text: string;
  secret: string;
}

const DIGITS = '0123456789';
const LOWER = 'abcdefghijklmnopqrstuvwxyz';
const ALPHANUMERIC = LOWER + LOWER.toUpperCase() + DIGITS;

const drawn = (alphabet: string, minLength: number, maxLength = minLength) =>
  fc.noBias(fc.string({ unit: fc.constantFrom(...alphabet.split('')), minLength, maxLength }));

const joined = (...parts: (string | fc.Arbitrary<string>)[]) =>
  fc
    .tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part)))
    .map((texts) => texts.join(''));

/** Letters with a digit among them, so never a word. */
const random = (length: number) =>
  joined(drawn(LOWER, 1), drawn(DIGITS, 1), drawn(ALPHANUMERIC, length - 2));
const hex = (length: number) => drawn('0123456789abcdef', length);

const password = joined(random(5), drawn('!@#$%^&*/+?~_-', 0, 2), random(5), drawn('!#$', 0, 1));
const phrase = joined(random(5), drawn(' &;,:=()<>', 1, 3), random(5), ' ', random(4));

const shapedKey = fc.oneof(
  joined('sk-proj-', random(48)),
  joined('sk-ant-api03-', random(40), '-', random(52)),
  joined('pplx-', random(48)),
  joined('tvly-', random(32)),
  joined('lsv2_pt_', hex(32), '_', hex(10)),
  joined('pcsk_', random(6), '_', random(63)),
  joined('r8_', random(37)),
  joined('SG.', random(22), '.', random(43)),
  joined('ghp_', random(36)),
  joined('AIza', random(35)),
);

function withLuhnDigit(digits: string): string {
  const doubled = [0, 2, 4, 6, 8, 1, 3, 5, 7, 9];
  const sum = digits
    .split('')
    .toReversed()
    .reduce((total, digit, at) => total + (at % 2 ? +digit : doubled[+digit]!), 0);
  return digits + ((10 - (sum % 10)) % 10);
}

// 1314 is "DE" in the digits of ISO 7064.
const germanIban = (account: string) =>
  `DE${String(98n - (BigInt(`${account}131400`) % 97n)).padStart(2, '0')}${account}`;

const inFours = (value: fc.Arbitrary<string>, gaps: string[]) =>
  fc.tuple(value, fc.constantFrom(...gaps)).map(([text, gap]) => text.match(/.{1,4}/g)!.join(gap));

const digits = (length: number) => drawn('123456789', length);

export const personalData = fc.oneof(
  inFours(joined(fc.constantFrom('41', '52', '65'), digits(13)).map(withLuhnDigit), ['', ' ', '-']),
  inFours(digits(18).map(germanIban), ['', ' ']),
  joined('5', digits(2), '-', digits(2), '-', digits(4)),
  joined(drawn(LOWER, 6), '.', drawn(LOWER, 6), '@', drawn(LOWER, 6), '.com'),
  joined('+44 20 ', digits(4), ' ', digits(4)),
  joined('(4', digits(2), ') ', digits(3), '-', digits(4)),
);

const UNLABELLED = ['§', 'Try § instead.', 'Declined (§), sorry', 'run("§")', '- §', '| a | § |'];

const spelt = (spellings: string[], secrets: fc.Arbitrary<string>) =>
  fc
    .tuple(fc.noBias(fc.constantFrom(...spellings)), secrets)
    .map(([spelling, secret]) => ({ secret, text: spelling.replace('§', () => secret) }));

const filler = fc.array(fc.constantFrom(...HARMLESS), { maxLength: 2 });

export const planted: fc.Arbitrary<Planted> = fc
  .tuple(
    fc.oneof(
      spelt(ENCLOSED, fc.oneof(password, phrase)),
      spelt(BARE, password),
      spelt(KEYED, fc.oneof(random(32), hex(40))),
      spelt(UNLABELLED, fc.oneof(shapedKey, personalData)),
    ),
    filler,
    filler,
    fc.constantFrom(
      (text: string) => text,
      (text: string) => text.replaceAll('\n', '\r\n'),
      (text: string) => `The tool said ${JSON.stringify({ output: text })}`,
      (text: string) => JSON.stringify([{ content: text }]),
    ),
  )
  .map(([{ secret, text }, before, after, wrap]) => ({
    secret,
    text: wrap([...before, text, ...after].join('\n\n')),
  }));

const TELLING_LENGTH = 10;

/** The planted texts whose secret shows in `output`, wholly or with its first or last characters. */
export const leakedInto = (output: string, texts: Planted[]): Planted[] =>
  texts.filter(({ secret }) => {
    const own = secret.replace(/^(?:sk-proj-|sk-ant-api03-|lsv2_pt_|\+44 20 )/, '');
    return [own.slice(0, TELLING_LENGTH), own.slice(-TELLING_LENGTH)].some((part) =>
      output.includes(part),
    );
  });
