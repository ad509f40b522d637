// Spans of one kind have the same attributes in the same order. They share the names, and all that
// follows from the names alone, so that a span needs nothing of its own but a list of values.

/** A tracer may put ids in names. So many are remembered, and then all are forgotten. */
const MAX_REMEMBERED_CHARACTERS = 2 ** 20;
/** What a name takes besides its text. */
const NAME_CHARACTERS = 50;

/** A sequence of names: those of `#before`, and then `last`. */
export class Names {
  static #empty = new Names(undefined, '');
  static #remembered = 0;

  readonly last: string;
  /** The sequence that this one was last extended to. */
  likelyNext: Names | undefined = undefined;
  readonly #before: Names | undefined;
  #longer: Map<string, Names> | undefined;
  #places: Map<string, number> | undefined;

  private constructor(before: Names | undefined, last: string) {
    this.#before = before;
    this.last = last;
  }

  static empty(): Names {
    if (Names.#remembered > MAX_REMEMBERED_CHARACTERS) {
      Names.#empty = new Names(undefined, '');
      Names.#remembered = 0;
    }
    return Names.#empty;
  }

  /** Where each name stands. Of one that stands twice, the later counts. */
  get places(): ReadonlyMap<string, number> {
    return (this.#places ??= Names.#placesIn(this));
  }

  static #placesIn(names: Names): Map<string, number> {
    const backwards = [];
    for (let each = names; each.#before; each = each.#before) backwards.push(each.last);
    Names.#remembered += backwards.length * NAME_CHARACTERS;
    return new Map(backwards.toReversed().map((name, place) => [name, place]));
  }

  followedBy(name: string): Names {
    if (this.likelyNext?.last === name) return this.likelyNext;
    this.#longer ??= new Map();
    let longer = this.#longer.get(name);
    if (!longer) {
      this.#longer.set(name, (longer = new Names(this, name)));
      Names.#remembered += name.length + NAME_CHARACTERS;
    }
    return (this.likelyNext = longer);
  }
}

/** Works something out once for all the spans that have the same names. */
export function byNames<Value extends object>(
  workOut: (names: ReadonlyMap<string, unknown>) => Value,
): (attributes: Attributes) => Value {
  const known = new WeakMap<Names, Value>();
  return ({ names }) => {
    let value = known.get(names);
    if (!value) known.set(names, (value = workOut(names.places)));
    return value;
  };
}

/** A text that is decoded only if it is asked for, as most never are. Its bytes must still be there. */
export class EncodedText {
  readonly #bytes: Buffer;
  readonly #start: number;
  readonly #end: number;

  constructor(bytes: Buffer, start: number, end: number) {
    this.#bytes = bytes;
    this.#start = start;
    this.#end = end;
  }

  toString(): string {
    return this.#bytes.toString(undefined, this.#start, this.#end);
  }
}

/** Plain JSON, under the names that a tracer gave. */
export class Attributes {
  names = Names.empty();
  readonly #values: unknown[] = [];

  /** Without the fields that are null or undefined. */
  static of(fields: Record<string, unknown>): Attributes {
    const attributes = new Attributes();
    for (const name in fields) {
      const value = fields[name];
      if (value !== undefined && value !== null) attributes.add(name, value);
    }
    return attributes;
  }

  add(name: string, value: unknown): void {
    this.names = this.names.followedBy(name);
    this.#values.push(value);
  }

  has(name: string): boolean {
    return this.names.places.has(name);
  }

  get(name: string): unknown {
    const place = this.names.places.get(name);
    if (place === undefined) return undefined;
    const value = this.#values[place];
    return value instanceof EncodedText ? (this.#values[place] = value.toString()) : value;
  }

  toObject(): Record<string, unknown> {
    return Object.fromEntries(
      Array.from(this.names.places.keys(), (name) => [name, this.get(name)]),
    );
  }
}
