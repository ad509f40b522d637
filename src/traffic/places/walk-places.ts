import type { MergedSchema } from '../../schema/diagnosis/merged-schema.ts';
import { isObject } from '../../support/json.ts';
import type { PlaceVariant, SchemaPlace } from './schema-place.ts';

/** What a walk does at each place. A `Trail` is what it carries down, such as the depth. */
export interface PlaceVisitor<Trail> {
  /** Counts the value. Gives the variant that it takes, if its members are to be walked. */
  enter(place: SchemaPlace, value: unknown, trail: Trail): PlaceVariant | undefined;
  below(trail: Trail, step: string | number): Trail;
  /** How many of a list's first items have places of their own. */
  positionsOf(schema: MergedSchema): number;
  /** Whether a declared field is to be walked. */
  takesField(variant: PlaceVariant, key: string, field: MergedSchema, value: unknown): boolean;
  /** Whether another key, of whose value `wanted` is asked, is one of a record's. */
  takesEntry(wanted: MergedSchema): boolean;
  /** Called after an object's members, with the keys that are neither. */
  leave(
    variant: PlaceVariant,
    object: Record<string, unknown>,
    strays: string[],
    trail: Trail,
  ): void;
}

/** Takes each part of a value to its place in a schema. */
export function walkPlaces<Trail>(
  visitor: PlaceVisitor<Trail>,
  place: SchemaPlace,
  value: unknown,
  trail: Trail,
): void {
  const variant = visitor.enter(place, value, trail);
  if (!variant) return;
  const { schema } = variant;
  if (Array.isArray(value)) {
    const positions = visitor.positionsOf(schema);
    for (const [index, item] of value.entries()) {
      const inner = variant.entry(schema.ofItem(index), index < positions ? index : '*');
      walkPlaces(visitor, inner, item, visitor.below(trail, index));
    }
  } else if (isObject(value)) {
    variant.objects++;
    const strays: string[] = [];
    for (const key of Object.keys(value)) {
      const field = schema.fields.get(key);
      const wanted = field ?? schema.ofKey(key);
      if (
        field ? visitor.takesField(variant, key, field, value[key]) : visitor.takesEntry(wanted)
      ) {
        const inner = field ? variant.field(key) : variant.entry(wanted, '*');
        walkPlaces(visitor, inner, value[key], visitor.below(trail, key));
      } else if (!field) strays.push(key);
    }
    visitor.leave(variant, value, strays, trail);
  }
}
