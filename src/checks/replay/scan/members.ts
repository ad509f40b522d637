import { ASCII } from '../../../schema/regex/automaton.ts';
import { foldName } from '../../../support/resemblance.ts';
import { Literal, LiteralTable } from './literal-table.ts';
import { BACKSLASH, byteAt, bytes, COMMA, parseSpan, QUOTE, REFUSED, skipSpace } from './memory.ts';
import { skipKey } from './syntax.ts';

export interface Field<ScanPlan> {
  key: string;
  plan: ScanPlan;
  /** Its mark, if it is one of the first required fields. */
  bit: number;
  /** For each further required field: the number of the last object that was seen to hold it. */
  seen: { object: number } | undefined;
}

/** For keys that are unlike all of `names`, even without case and separators. */
export interface Others<ScanPlan> {
  names: () => string[];
  field: Field<ScanPlan>;
}

/** What `foldName` makes of each ASCII character, and 0 where it drops one. */
const FOLDED = Uint8Array.from({ length: ASCII }, (_, code) =>
  foldName(String.fromCharCode(code)).charCodeAt(0),
);

const withLetter = (hash: number, code: number): number => (hash * 31 + code) & 0xffffff;

const hashOfName = (name: string): number => Buffer.from(foldName(name)).reduce(withLetter, 0);

/** `hashOfName` for the key that starts here. Undefined unless it is unescaped ASCII. */
const hashOfKey = (start: number): number | undefined => {
  let hash = 0;
  for (let at = start + 1, byte = byteAt(at); byte !== QUOTE; byte = byteAt(++at)) {
    if (byte >= ASCII || byte === BACKSLASH) return undefined;
    const code = FOLDED[byte] as number;
    if (code !== 0) hash = withLetter(hash, code);
  }
  return hash;
};

/**
 * The keys that objects of one rule have shown, as they were spelled: each with the brace or comma
 * before it and the colon after it. Any spacing or escaping then costs a single comparison.
 */
export class Members<ScanPlan> {
  /** Stands nowhere, and comes before the first key. */
  readonly opening: Literal<Field<ScanPlan>>;
  /** Carries the field and the length of a key that is not remembered. */
  readonly #passing: Literal<Field<ScanPlan>>;
  readonly #first = new LiteralTable<Field<ScanPlan>>();
  readonly #later = new LiteralTable<Field<ScanPlan>>();
  readonly #capacity: number;
  readonly #fieldOf: (key: string) => Field<ScanPlan>;
  readonly #others: Others<ScanPlan> | undefined;
  #isCrowded = false;
  #hashesOfNames: ReadonlySet<number> | undefined;

  /** With no capacity, `fieldOf` must give the same for every key. */
  constructor(
    fieldOf: (key: string) => Field<ScanPlan>,
    capacity: number,
    others?: Others<ScanPlan>,
  ) {
    this.#others = others;
    this.#fieldOf = fieldOf;
    this.#capacity = capacity;
    const any = fieldOf('');
    this.opening = new Literal(any);
    this.#passing = new Literal(any);
    this.#passing.likelyNext = new Literal(any);
  }

  /** The member that starts here. Undefined at the end of the object, and for what is no JSON. */
  after(previous: Literal<Field<ScanPlan>>, start: number): Literal<Field<ScanPlan>> | undefined {
    const isFirst = previous === this.opening;
    const known = (isFirst ? this.#first : this.#later).find(start);
    if (known === undefined) return this.#learn(isFirst, start);
    return (previous.likelyNext = known);
  }

  /** The key of the member that starts here. Its field has another if the key was not read. */
  keyOf(member: Literal<Field<ScanPlan>>, start: number): string {
    if (member !== this.#passing) return member.value.key;
    return parseSpan(skipSpace(start) + 1, start + member.length - 1) as string;
  }

  /** Whether keys are not remembered any more, and this one is like none that has a meaning. */
  isUnnamed(member: Literal<Field<ScanPlan>>, keyStart: number): boolean {
    if (member === this.#passing)
      return this.#capacity === 0 || member.value === this.#others?.field;
    return this.#isCrowded && this.#otherAt(keyStart) !== undefined;
  }

  /** The field for a key that need not be read, since it is like none that has a meaning. */
  #otherAt(start: number): Field<ScanPlan> | undefined {
    const others = this.#others;
    const hash = others && hashOfKey(start);
    if (!others || hash === undefined) return undefined;
    this.#hashesOfNames ??= new Set(others.names().map(hashOfName));
    return this.#hashesOfNames.has(hash) ? undefined : others.field;
  }

  #learn(isFirst: boolean, start: number): Literal<Field<ScanPlan>> | undefined {
    const mark = skipSpace(start);
    if (!isFirst && byteAt(mark) !== COMMA) return undefined;
    const key = skipSpace(mark + 1);
    const end = skipKey(key);
    if (end === REFUSED) return undefined;
    const passing = this.#passing;
    passing.length = end - start;
    if (this.#capacity === 0) return passing;
    const table = isFirst ? this.#first : this.#later;
    const hasRoom = table.literals.length < this.#capacity;
    this.#isCrowded ||= !hasRoom;
    const other = hasRoom ? undefined : this.#otherAt(key);
    const field = (passing.value = other ?? this.#fieldOf(parseSpan(key, end - 1) as string));
    return (hasRoom ? table.add(bytes.subarray(start, end), field) : undefined) ?? passing;
  }
}
