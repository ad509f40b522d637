const GROUPS = ['0123456789', ' \u00a0', '-_.', '@', '+('];
const LETTERS = 26;

/** Five bits for each character: one value for each letter and group, and 0 for the rest. */
const ASCII_BITS = Uint8Array.from({ length: 256 }, (_, code) => {
  const character = String.fromCharCode(code);
  if (/[a-z]/i.test(character)) return code & 31;
  const group = GROUPS.findIndex((members) => members.includes(character));
  return group < 0 ? 0 : LETTERS + 1 + group;
});

const bitsOf = (code: number): number =>
  code < 256 ? (ASCII_BITS[code] as number) : 1 + (code % LETTERS);

const TWO_DIGITS = (bitsOf(0x30) << 5) | bitsOf(0x30);

const trigramAt = (text: string, index: number): number =>
  (bitsOf(text.charCodeAt(index)) << 10) |
  (bitsOf(text.charCodeAt(index + 1)) << 5) |
  bitsOf(text.charCodeAt(index + 2));

/** One trigram, or all that can follow from a sign of fewer than three characters. */
function trigramsOf(sign: string): number[] {
  const first = trigramAt(sign.padEnd(3, '\0'), 0);
  return Array.from({ length: 32 ** Math.max(0, 3 - sign.length) }, (_, rest) => first + rest);
}

/**
 * Regular expressions are too slow to run over every message. This index keeps three characters
 * as a number, and a table says which few rules can begin with them.
 */
export class SignIndex<Rule extends { signs: string }> {
  /** For each trigram, its place in `#lists`, or 0. */
  readonly #places = new Uint16Array(0x8000);
  readonly #lists: Rule[][] = [[]];

  constructor(rules: readonly Rule[]) {
    for (const rule of rules) {
      // Beyond ASCII, a capital letter has other bits than its small one.
      const signs = `${rule.signs}|${rule.signs.toUpperCase()}`.split('|');
      const capitalised = signs.map((sign) => sign.charAt(0) + sign.slice(1).toLowerCase());
      for (const trigram of new Set([...new Set([...signs, ...capitalised])].flatMap(trigramsOf))) {
        this.#places[trigram] ||= this.#lists.push([]) - 1;
        this.#lists[this.#places[trigram]]?.push(rule);
      }
    }
  }

  /** The first index from `start` on at which a sign may begin, or -1. None begins inside a number. */
  nextSign(text: string, start: number): number {
    const places = this.#places;
    for (let index = Math.max(0, start - 1), recent = 0; index < text.length; index++) {
      recent = ((recent << 5) | bitsOf(text.charCodeAt(index))) & 0xfffff;
      if (places[recent & 0x7fff] === 0 || index < start + 2) continue;
      if (recent >> 10 !== TWO_DIGITS) return index - 2;
    }
    return -1;
  }

  at(text: string, index: number): readonly Rule[] {
    return this.#lists[this.#places[trigramAt(text, index)] as number] as Rule[];
  }
}
