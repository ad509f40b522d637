import { MergedSchema } from '../../schema/diagnosis/merged-schema.ts';
import { obtain } from '../../support/lists.ts';
import { childPointer } from '../../support/pointer.ts';
import { PlaceCounter } from './place-counter.ts';

/** The counts at one place of a schema, and the places below it that messages have reached. */
export class SchemaPlace extends PlaceCounter {
  /** A value stood here that the schema rules out. */
  isContradicted = false;
  readonly variants = new Map<MergedSchema, PlaceVariant>();
  readonly schema: MergedSchema;
  /** A JSON Pointer with `*` for items and record keys. */
  readonly path: string;
  /** Shared by all places of one tree, so that its owner can bound it. */
  readonly tree: { size: number };

  constructor(schema: MergedSchema, path = '', tree = { size: 0 }) {
    super();
    this.schema = schema;
    this.path = path;
    this.tree = tree;
    tree.size++;
  }

  get isConfirmed(): boolean {
    return this.seen > 0 && !this.isContradicted;
  }

  variant(chosen: MergedSchema): PlaceVariant {
    return obtain(this.variants, chosen, () => new PlaceVariant(this, chosen));
  }
}

/** The values of one place that took the same branches of its unions. */
export class PlaceVariant {
  objects = 0;
  /** The declared fields that came. */
  readonly fields = new Map<string, SchemaPlace>();
  /** Items, and values under a record's keys, by what is asked of them. */
  readonly entries = new Map<MergedSchema, SchemaPlace>();
  readonly undeclared = new Map<string, SchemaPlace>();
  readonly place: SchemaPlace;
  readonly schema: MergedSchema;

  constructor(place: SchemaPlace, schema: MergedSchema) {
    this.place = place;
    this.schema = schema;
  }

  field(key: string): SchemaPlace {
    return obtain(this.fields, key, () => this.#inner(key, this.schema.ofKey(key)));
  }

  entry(wanted: MergedSchema, step: number | '*'): SchemaPlace {
    return obtain(this.entries, wanted, () => this.#inner(step, wanted));
  }

  stray(key: string): SchemaPlace {
    return obtain(this.undeclared, key, () => this.#inner(key, MergedSchema.NONE));
  }

  #inner(step: string | number, schema: MergedSchema): SchemaPlace {
    return new SchemaPlace(schema, childPointer(this.place.path, step), this.place.tree);
  }
}
