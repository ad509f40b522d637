import { isFieldName } from '../../support/field-name.ts';
import { isComposite, isObject } from '../../support/json.ts';
import { childPointer } from '../../support/pointer.ts';
import { MergedSchema } from '../../schema/diagnosis/merged-schema.ts';
import { memoized } from '../../schema/nodes.ts';
import type { SchemaNode } from '../../schema/types.ts';
import { unionTag } from '../../schema/union-tag.ts';
import { isListed } from '../../schema/values.ts';
import { withoutPersonalKeys } from '../../traffic/masking/personal-keys.ts';
import { type PlaceVariant, SchemaPlace } from '../../traffic/places/schema-place.ts';
import { type PlaceVisitor, walkPlaces } from '../../traffic/places/walk-places.ts';
import { type PlaceCount, PlaceScanner, type ShapeCount } from './scan/places.ts';
import type { BoundedTable } from './tally/bounded-table.ts';
import { clipPath, type DriftRow, type RouteSide } from './tally/rows.ts';
import { branchesTaken, withChoices } from '../../schema/union-branch.ts';

/** Recursive schemas have no end of places. Deeper ones are not counted. */
const MAX_DEPTH = 16;
const MAX_OPEN_PLACES = 20_000;

/** The fields of an object that may be absent or null. */
const optionalFields = memoized(({ fields, required }: MergedSchema): ReadonlySet<string> => {
  const optional = [...fields].filter(
    ([key, { types, isForbidding }]) =>
      !isForbidding && (!required.has(key) || types.includes('null')),
  );
  return new Set(optional.map(([key]) => key));
});

/** Counts what the messages of one route really hold. What they leave out costs nothing until `flush`. */
export class DriftCounter implements PlaceVisitor<number> {
  readonly #routeSide: RouteSide;
  readonly #table: BoundedTable<DriftRow>;
  #root: SchemaPlace;
  #scanner: PlaceScanner | undefined;

  constructor(routeSide: RouteSide, schema: SchemaNode, table: BoundedTable<DriftRow>) {
    this.#routeSide = routeSide;
    this.#table = table;
    this.#root = new SchemaPlace(MergedSchema.NONE.and(schema));
  }

  count(body: unknown): void {
    walkPlaces(this, this.#root, body, 0);
    if (this.#root.tree.size > MAX_OPEN_PLACES) this.flush();
  }

  /** Counts the scanner's body from its bytes, unless it has to be parsed. */
  countScanned(start: number): boolean {
    const scanner = (this.#scanner ??= new PlaceScanner(this.#root.schema, MAX_DEPTH));
    const isCounted = scanner.count(start);
    if (scanner.size > MAX_OPEN_PLACES) this.flush();
    return isCounted;
  }

  flush(): void {
    if (this.#scanner) this.#takeOver(this.#scanner.root, this.#root);
    this.#scanner = undefined;
    if (this.#root.seen > 0) this.#addPlace(this.#root);
    this.#root = new SchemaPlace(this.#root.schema);
  }

  enter(place: SchemaPlace, value: unknown, depth: number): PlaceVariant | undefined {
    const { schema, path } = place;
    place.count(value);
    if (depth > MAX_DEPTH) return undefined;
    if (!isComposite(value)) {
      if (schema.values) place.countValue(isListed(schema.values)(value) ? value : undefined);
      return undefined;
    }
    const chosen = withChoices(schema, value, (union) => {
      const taken = branchesTaken(union, value).slice(0, 1);
      const tag = taken.length === 0 && isObject(value) && unionTag(union);
      if (tag) this.#add('value', childPointer(path, tag.key), 1);
      return taken;
    });
    return place.variant(chosen);
  }

  below(depth: number): number {
    return depth + 1;
  }

  positionsOf(): number {
    return 0;
  }

  takesField({ schema }: PlaceVariant, key: string, field: MergedSchema, value: unknown): boolean {
    return !!field.values || isComposite(value) || optionalFields(schema).has(key);
  }

  takesEntry(wanted: MergedSchema): boolean {
    return !wanted.isUnconstrained && !wanted.isForbidding;
  }

  leave(variant: PlaceVariant, _: unknown, strays: string[]): void {
    for (const key of strays) this.#addStray(variant, key, 1);
  }

  #addStray({ schema: { fields }, place }: PlaceVariant, key: string, count: number): void {
    // An object that declares no field is a record, and its keys may be personal data.
    if (fields.size === 0) return;
    const path = childPointer(place.path, isFieldName(key, fields.keys()) ? key : '*');
    this.#add('undeclared', withoutPersonalKeys(path), count);
  }

  /** Adds what the scanner has counted at one place, and below it. */
  #takeOver(counted: PlaceCount, place: SchemaPlace): void {
    place.seen += counted.seen;
    for (const { value, count } of counted.values) {
      if (value === null) place.nulls += count;
      if (place.schema.values) place.countValue(value, count);
    }
    for (const shape of counted.shapes) this.#takeOverShape(shape, place.variant(shape.schema));
  }

  #takeOverShape({ schema, count, items, fields }: ShapeCount, variant: PlaceVariant): void {
    if (!items) variant.objects += count;
    else if (items.seen > 0) this.#takeOver(items, variant.entry(items.schema, '*'));
    for (const [key, field] of fields) {
      if (field.seen === 0) continue;
      if (schema.fields.has(key)) this.#takeOver(field, variant.field(key));
      else if (this.takesEntry(field.schema))
        this.#takeOver(field, variant.entry(field.schema, '*'));
      else this.#addStray(variant, key, field.seen);
    }
  }

  #addPlace({ path, schema, values, variants }: SchemaPlace): void {
    this.#addListed(path, schema.values);
    // Values that the schema does not list are counted together, under undefined.
    values?.forEach((amount, value) => this.#add('value', path, amount, JSON.stringify(value)));
    for (const variant of variants.values()) {
      if (variant.objects > 0) this.#addFields(variant);
      for (const inner of [...variant.fields.values(), ...variant.entries.values()])
        this.#addPlace(inner);
    }
  }

  #addFields({ place, schema, objects, fields }: PlaceVariant): void {
    for (const union of schema.parts.flatMap(({ anyOf, oneOf }) => [anyOf, oneOf])) {
      const tag = union && unionTag(union);
      if (tag) this.#addListed(childPointer(place.path, tag.key), tag.values);
    }
    for (const [key, { values }] of schema.fields) {
      const path = childPointer(place.path, key);
      this.#addListed(path, values);
      if (!optionalFields(schema).has(key)) continue;
      const { seen = 0, nulls = 0 } = fields.get(key) ?? {};
      this.#add('parent', path, objects);
      if (seen > nulls) this.#add('optional', path, seen - nulls);
      if (nulls > 0) this.#add('null', path, nulls);
    }
  }

  /** A value that never occurs is the most telling, so each gets a row. */
  #addListed(path: string, values: readonly unknown[] = []): void {
    for (const value of values) {
      if (!isComposite(value)) this.#add('value', path, 0, JSON.stringify(value));
    }
  }

  #add(kind: DriftRow['kind'], path: string, count: number, value = ''): void {
    this.#table.add({ routeSide: this.#routeSide, kind, path: clipPath(path), value, count });
  }
}
