import { Masked, REDACTED } from '../../traffic/masking/marked-body.ts';
import { PlaceCounter } from '../../traffic/places/place-counter.ts';
import type { InferenceBudget } from './budget.ts';
import { chooseTag } from './choose-tag.ts';
import {
  INFERRED_FORMATS,
  isDataKey,
  MAX_ENUM_VALUES,
  mayBeEnumValue,
  mayHoldEnum,
} from './vocabulary.ts';

type Fields = Record<string, unknown>;

const MAX_FIELDS = 1000;
const MAX_KINDS = 64;
const OBJECTS_BEFORE_CHOOSING_A_TAG = 128;

/** What has been seen at one place of a route's messages. Its size does not grow with the traffic. */
export class ObservedPlace extends PlaceCounter {
  booleans = 0;
  integers = 0;
  fractions = 0;
  strings = 0;
  arrays = 0;
  redacted = 0;
  /** Set where a limit was met, so that nothing can be said of the values. */
  isUnknown: boolean;
  /** The format of every string so far. */
  format: (typeof INFERRED_FORMATS)[number] | undefined;
  items: ObservedPlace | undefined;
  /** The field by whose value `kinds` is keyed. Without one there is one kind, under undefined. */
  tag: string | undefined;
  readonly kinds = new Map<unknown, ObjectKind>();

  readonly key: string;
  readonly #depth: number;
  readonly #budget: InferenceBudget;
  #waiting: Fields[] | undefined = [];

  constructor(budget: InferenceBudget, key = '', depth = 0) {
    super();
    this.key = key;
    this.#depth = depth;
    this.#budget = budget;
    this.isUnknown = !budget.takePlace(depth);
    this.values = key !== '' && mayHoldEnum(key) ? new Map() : undefined;
  }

  inner(key: string): ObservedPlace {
    return new ObservedPlace(this.#budget, key, this.#depth + 1);
  }

  add(value: unknown): void {
    if (value instanceof Masked) {
      this.values = undefined;
      return this.add(value.mask);
    }
    this.count(value);
    if (this.isUnknown || value === null) return;
    if (typeof value === 'string') {
      if (this.strings++ === 0) this.format = INFERRED_FORMATS.find(({ test }) => test(value));
      else if (this.format && !this.format.test(value)) this.format = undefined;
      if (this.values) this.#countMember(value, 1);
    } else if (typeof value === 'number') {
      if (Number.isInteger(value)) this.integers++;
      else if (Number.isFinite(value)) this.fractions++;
      else this.isUnknown = true;
      if (this.values) this.#countMember(value, 1);
    } else if (typeof value === 'boolean') this.booleans++;
    else if (Array.isArray(value)) {
      this.arrays++;
      for (const item of value) (this.items ??= this.inner(this.key)).add(item);
    } else if (value === REDACTED) this.redacted++;
    else if (!this.#waiting) this.#addObject(value as Fields);
    else {
      this.#budget.hold(this, value as Fields);
      if (this.#waiting.push(value as Fields) === OBJECTS_BEFORE_CHOOSING_A_TAG) this.settle();
    }
  }

  /** Takes in the objects that were held back to choose a tag from. Call it before reading. */
  settle(): void {
    const waiting = this.#waiting;
    if (!waiting?.length) return;
    this.#waiting = undefined;
    this.#budget.release(this);
    this.tag = chooseTag(waiting);
    for (const object of waiting) this.#addObject(object);
  }

  /** Gives up telling kinds of object apart, and returns them as one. */
  untag(): ObjectKind {
    const kinds = [...this.kinds.values()];
    const [whole = new ObjectKind(this)] = kinds;
    for (const kind of kinds.slice(1)) whole.absorb(kind);
    this.tag = undefined;
    this.kinds.clear();
    this.kinds.set(undefined, whole);
    return whole;
  }

  /** Adds all that `other` has seen, and uses it up. */
  absorb(other: ObservedPlace): void {
    this.#budget.freePlace();
    if (this.strings === 0) this.format = other.format;
    else if (other.strings > 0 && other.format !== this.format) this.format = undefined;
    for (const counter of COUNTERS) this[counter] += other[counter];
    this.isUnknown ||= other.isUnknown;
    if (!other.values) this.values = undefined;
    other.values?.forEach((times, value) => this.#countMember(value, times));
    if (other.items) (this.items ??= this.inner(this.key)).absorb(other.items);

    this.settle();
    other.settle();
    if (other.kinds.size === 0) return;
    this.#waiting = undefined;
    if (this.kinds.size === 0) this.tag = other.tag;
    else if (this.tag !== other.tag) for (const each of [this, other]) each.untag();
    for (const [value, kind] of other.kinds) this.#kindFor(value).absorb(kind);
  }

  /** Values are counted only while they could all be members of an enum. */
  #countMember(value: unknown, times: number): void {
    const { values, key } = this;
    const fits =
      values?.has(value) || (values && values.size < MAX_ENUM_VALUES && mayBeEnumValue(key, value));
    if (fits) this.countValue(value, times);
    else this.values = undefined;
  }

  #addObject(object: Fields): void {
    this.#kindFor(this.tag === undefined ? undefined : object[this.tag]).add(object);
  }

  #kindFor(value: unknown): ObjectKind {
    let kind = this.kinds.get(value);
    if (kind) return kind;
    const isTagValue =
      this.tag !== undefined && value !== undefined && mayBeEnumValue(this.tag, value);
    if (!isTagValue || this.kinds.size >= MAX_KINDS) return this.untag();
    this.kinds.set(value, (kind = new ObjectKind(this)));
    return kind;
  }
}

const COUNTERS = [
  'seen',
  'nulls',
  'booleans',
  'integers',
  'fractions',
  'strings',
  'arrays',
  'redacted',
] as const;

/** What has been seen of the objects of one kind. */
export class ObjectKind {
  seen = 0;
  readonly fields = new Map<string, ObservedPlace>();
  /** The values under keys that are data. */
  entries: ObservedPlace | undefined;
  #isRecord = false;
  readonly #owner: ObservedPlace;

  constructor(owner: ObservedPlace) {
    this.#owner = owner;
  }

  add(object: Fields): void {
    this.seen++;
    for (const key in object) (this.fields.get(key) ?? this.#placeFor(key)).add(object[key]);
  }

  absorb(other: ObjectKind): void {
    this.seen += other.seen;
    if (other.#isRecord) this.becomeRecord();
    if (other.entries) this.#allEntries().absorb(other.entries);
    for (const [key, field] of other.fields) {
      (this.fields.get(key) ?? this.#placeFor(key)).absorb(field);
    }
  }

  /** From now on every key is data. */
  becomeRecord(): void {
    this.#isRecord = true;
    for (const field of this.fields.values()) this.#allEntries().absorb(field);
    this.fields.clear();
  }

  #allEntries(): ObservedPlace {
    return (this.entries ??= this.#owner.inner(''));
  }

  #placeFor(key: string): ObservedPlace {
    if (this.fields.size >= MAX_FIELDS) this.becomeRecord();
    if (this.#isRecord || isDataKey(key)) return this.#allEntries();
    const field = this.#owner.inner(key);
    this.fields.set(key, field);
    return field;
  }
}
