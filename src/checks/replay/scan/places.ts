// Counts what stands at each place of a body from its bytes, which must be valid JSON.

import type { MergedSchema } from '../../../schema/diagnosis/merged-schema.ts';
import { withInPlace } from '../../../schema/nodes.ts';
import { candidateBranches, withChoices } from '../../../schema/union-branch.ts';
import { unionTag } from '../../../schema/union-tag.ts';
import { isListed } from '../../../schema/values.ts';
import { obtain, sum } from '../../../support/lists.ts';
import { Literal, LiteralTable, standsAt } from './literal-table.ts';
import { Members } from './members.ts';
import {
  byteAt,
  bytes,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COMMA,
  LETTER_N,
  OPEN_BRACE,
  OPEN_BRACKET,
  parseSpan,
  REFUSED,
  skipSpace,
} from './memory.ts';
import { skipValue } from './syntax.ts';
import { taggedAt } from './values.ts';

const REMEMBERED_KEYS = 200;

/** How often a listed value or null came. Undefined stands for any other. */
interface ValueCount {
  value: unknown;
  count: number;
}

/** The objects or lists of one place that took the same branches of its unions. */
export interface ShapeCount {
  schema: MergedSchema;
  count: number;
  fields: Map<string, PlaceCount>;
  members: Members<PlaceCount> | undefined;
  items: PlaceCount | undefined;
}

export class PlaceCount {
  readonly schema: MergedSchema;
  readonly nulls: ValueCount = { value: null, count: 0 };
  readonly others: ValueCount = { value: undefined, count: 0 };
  /** Each spelling comes with the byte after it, so that no number starts another. */
  readonly listed = new LiteralTable<ValueCount>();
  /** Null where the branches depend on more than a tag. Undefined until one has come. */
  lists: ShapeCount | null | undefined = undefined;
  objects: ShapeCount | null | undefined = undefined;
  tag: { key: Literal<true>; words: LiteralTable<ShapeCount | null> } | undefined = undefined;
  /** The number of the last object that held it. */
  holder = 0;

  constructor(schema: MergedSchema) {
    this.schema = schema;
  }

  get values(): ValueCount[] {
    const listed = this.listed.literals.map(({ value }) => value);
    return [this.nulls, this.others, ...listed].filter(({ count }) => count > 0);
  }

  get shapes(): ShapeCount[] {
    const tagged = this.tag?.words.literals.map(({ value }) => value) ?? [];
    return [this.lists, this.objects, ...tagged].flatMap((shape) => (shape?.count ? shape : []));
  }

  get seen(): number {
    return sum([...this.values, ...this.shapes], ({ count }) => count);
  }
}

/** The shape of all values that are of the type of `sample`, and have its tag if it has one. */
function shapeOf(open: MergedSchema, sample: object, tags = new Set<string>()): ShapeCount | null {
  let isClear = true;
  const schema = withChoices(open, sample, (union) => {
    const [candidates, tag] = [candidateBranches(union, sample), unionTag(union)];
    if (tag && !Array.isArray(sample) && !Object.hasOwn(sample, tag.key)) tags.add(tag.key);
    isClear &&= candidates.length === 1 && tags.size === 0;
    return isClear ? candidates : [];
  });
  if (
    !isClear ||
    schema.parts.some((part) => part.condition ?? part.dependentSchemas ?? part.prefixItems)
  )
    return null;
  return { schema, count: 0, fields: new Map(), members: undefined, items: undefined };
}

function learnObjects(place: PlaceCount): void {
  const tags = new Set<string>();
  place.objects = shapeOf(place.schema, {}, tags);
  const [key] = tags;
  if (key === undefined) return;
  const spelling = Buffer.from(`${JSON.stringify(key)}:`);
  place.tag = { key: new Literal<true>(true, spelling), words: new LiteralTable() };
  const unions = withInPlace(place.schema.parts).flatMap(({ anyOf, oneOf }) => [anyOf, oneOf]);
  for (const word of new Set(unions.flatMap((union) => (union && unionTag(union)?.values) ?? []))) {
    if (typeof word !== 'string') continue;
    place.tag.words.add(Buffer.from(JSON.stringify(word)), shapeOf(place.schema, { [key]: word }));
  }
}

export class PlaceScanner {
  readonly root: PlaceCount;
  /** How many places it holds. */
  size = 0;
  readonly #maxDepth: number;
  /** What the body has shown so far. It counts only once all of the body has been read. */
  readonly #found: { count: number }[] = [];
  #founds = 0;
  #objects = 0;

  constructor(schema: MergedSchema, maxDepth: number) {
    this.root = new PlaceCount(schema);
    this.#maxDepth = maxDepth;
  }

  /** False, with nothing counted, for a body that has to be parsed. */
  count(start: number): boolean {
    this.#founds = 0;
    if (this.#value(this.root, start, 0) === REFUSED) return false;
    for (let at = 0; at < this.#founds; at++) (this.#found[at] as ValueCount).count++;
    return true;
  }

  #value(place: PlaceCount, start: number, depth: number): number {
    if (depth > this.#maxDepth) return REFUSED;
    const { schema } = place;
    const byte = byteAt(start);
    if ((byte === OPEN_BRACE || byte === OPEN_BRACKET) && !schema.isUnconstrained) {
      return byte === OPEN_BRACE
        ? this.#object(place, start, depth)
        : this.#list(place, start, depth);
    }
    if (schema.values === undefined) {
      this.#found[this.#founds++] = byte === LETTER_N ? place.nulls : place.others;
      return skipValue(start, 0);
    }
    const word = place.listed.find(start) ?? this.#learnValue(place, schema.values, start);
    if (word === undefined) return REFUSED;
    this.#found[this.#founds++] = word.value;
    return start + word.length - 1;
  }

  #learnValue(
    { listed }: PlaceCount,
    values: readonly unknown[],
    start: number,
  ): Literal<ValueCount> | undefined {
    const end = skipValue(start, 0);
    const value = parseSpan(start, end);
    this.size++;
    return isListed(values)(value)
      ? listed.add(bytes.subarray(start, end + 1), { value, count: 0 })
      : undefined;
  }

  #newPlace(schema: MergedSchema): PlaceCount {
    this.size++;
    return new PlaceCount(schema);
  }

  #list(place: PlaceCount, start: number, depth: number): number {
    if (place.lists === undefined) place.lists = shapeOf(place.schema, []);
    const shape = place.lists;
    if (shape === null) return REFUSED;
    this.#found[this.#founds++] = shape;
    const items = (shape.items ??= this.#newPlace(shape.schema.ofItem(0)));
    let at = skipSpace(start + 1);
    while (byteAt(at) !== CLOSE_BRACKET) {
      at = this.#value(items, at, depth + 1);
      if (at === REFUSED) return REFUSED;
      at = skipSpace(at);
      if (byteAt(at) === COMMA) at = skipSpace(at + 1);
    }
    return at + 1;
  }

  #membersOf({ schema, fields }: ShapeCount): Members<PlaceCount> {
    const placeOf = (key: string): PlaceCount =>
      obtain(fields, key, () => this.#newPlace(schema.ofKey(key)));
    return new Members(
      (key) => ({ key, plan: placeOf(key), bit: 0, seen: undefined }),
      REMEMBERED_KEYS,
    );
  }

  #object(place: PlaceCount, start: number, depth: number): number {
    if (place.objects === undefined) learnObjects(place);
    const shape = place.tag ? taggedAt(place.tag, start, 0) : place.objects;
    if (!shape) return REFUSED;
    this.#found[this.#founds++] = shape;
    const members = (shape.members ??= this.#membersOf(shape));
    const object = ++this.#objects;
    let at = start;
    let previous = members.opening;
    do {
      const likely = previous.likelyNext;
      const member = standsAt(likely, at) ? likely : members.after(previous, at);
      if (member === undefined) return skipSpace(at === start ? at + 1 : at) + 1;
      const field = member.value.plan;
      // Of a key that stands twice, the parser keeps only the second value.
      if (field.holder === object) return REFUSED;
      field.holder = object;
      at = this.#value(field, skipSpace(at + member.length), depth + 1);
      if (at === REFUSED) return REFUSED;
      previous = member;
    } while (byteAt(at) !== CLOSE_BRACE);
    return at + 1;
  }
}
