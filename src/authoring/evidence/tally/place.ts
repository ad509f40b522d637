import { InputError } from '../../../support/input-error.ts';
import { obtain } from '../../../support/lists.ts';
import { MergedSchema } from '../../../schema/diagnosis/merged-schema.ts';

const MAX_PLACES = 500_000;

/** The values of one place that took the same branches of its unions. */
export interface Variant {
  /** The documented fields that came. */
  fields: Map<string, Place>;
  /** Items, and values under a record's keys, by what is asked of them. */
  entries: Map<MergedSchema, Place>;
  undocumented: Map<string, Place>;
}

/** What the calls showed at one place of a message. It keeps counts, and no value. */
export class Place {
  seen = 0;
  isContradicted = false;
  readonly variants = new Map<MergedSchema, Variant>();
  readonly demands: MergedSchema;
  /** A JSON Pointer with `*` for items and record keys. */
  readonly path: string;
  readonly #budget: { places: number };

  constructor(demands: MergedSchema, path = '', budget = { places: MAX_PLACES }) {
    if (--budget.places < 0) {
      throw new InputError(`a message has more than the limit of ${MAX_PLACES} distinct places`);
    }
    this.demands = demands;
    this.path = path;
    this.#budget = budget;
  }

  get isConfirmed(): boolean {
    return this.seen > 0 && !this.isContradicted;
  }

  /** A repeat is a second recording of a call. It counts only where the first one showed nothing. */
  count(isRepeat: boolean | undefined): void {
    if (!isRepeat || this.seen === 0) this.seen++;
  }

  inner(path: string, demands = MergedSchema.NONE): Place {
    return new Place(demands, path, this.#budget);
  }

  variant(chosen: MergedSchema): Variant {
    return obtain(this.variants, chosen, () => ({
      fields: new Map(),
      entries: new Map(),
      undocumented: new Map(),
    }));
  }
}
