import { Literal, LiteralTable } from './literal-table.ts';
import { byteAt, bytes, COMMA, parseSpan, REFUSED, skipSpace } from './memory.ts';
import { skipKey } from './syntax.ts';

export interface Field<ScanPlan> {
  key: string;
  plan: ScanPlan;
  /** Its mark, if it is one of the first required fields. */
  bit: number;
  /** For each further required field: the number of the last object that was seen to hold it. */
  seen: { object: number } | undefined;
}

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

  /** With no capacity, `fieldOf` must give the same for every key. */
  constructor(fieldOf: (key: string) => Field<ScanPlan>, capacity: number) {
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

  #learn(isFirst: boolean, start: number): Literal<Field<ScanPlan>> | undefined {
    const mark = skipSpace(start);
    if (!isFirst && byteAt(mark) !== COMMA) return undefined;
    const end = skipKey(skipSpace(mark + 1));
    if (end === REFUSED) return undefined;
    const passing = this.#passing;
    passing.length = end - start;
    if (this.#capacity === 0) return passing;
    const field = (passing.value = this.#fieldOf(parseSpan(mark + 1, end - 1) as string));
    const table = isFirst ? this.#first : this.#later;
    const hasRoom = table.literals.length < this.#capacity;
    return (hasRoom ? table.add(bytes.subarray(start, end), field) : undefined) ?? passing;
  }
}
