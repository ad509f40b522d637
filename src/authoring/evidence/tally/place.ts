import { InputError } from '../../../support/input-error.ts';
import { isObject } from '../../../support/json.ts';
import { obtain } from '../../../support/lists.ts';
import { MergedSchema } from '../../../schema/diagnosis/merged-schema.ts';
import { meantBranch } from '../../../schema/diagnosis/meant-branch.ts';
import type { SchemaNode } from '../../../schema/types.ts';
import { branchesFor } from '../../../schema/union-tag.ts';
import { accepts } from '../../../schema/validate.ts';

const MAX_PLACES = 500_000;

/** The values of one place that took the same branches of its unions. */
export interface Variant {
  /** The documented fields that came. */
  fields: Map<string, Place>;
  /** Items, and values under a record's keys, by what is asked of them. */
  entries: Map<MergedSchema, Place>;
  undocumented: Map<string, Place>;
}

function branchesTaken(branches: readonly SchemaNode[], value: unknown): readonly SchemaNode[] {
  const tagged = isObject(value) ? branchesFor(branches, value) : branches;
  const met = tagged.length < 2 ? tagged : tagged.filter((branch) => accepts(branch, value));
  return met.length > 0 ? met : [meantBranch(tagged, value) ?? []].flat();
}

/** Adds the side of each union and condition that applies to this value. */
export function choose(open: MergedSchema, value: unknown): MergedSchema {
  let chosen = open;
  for (let index = 0, part; open.hasChoices && (part = chosen.parts[index]); index++) {
    const { anyOf = [], oneOf = [], condition, dependentSchemas = [] } = part;
    const taken = [
      ...branchesTaken(anyOf, value),
      ...branchesTaken(oneOf, value),
      condition && (accepts(condition.when, value) ? condition.met : condition.unmet),
      ...Array.from(dependentSchemas, ([key, needed]) =>
        isObject(value) && Object.hasOwn(value, key) ? needed : undefined,
      ),
    ];
    for (const node of taken) chosen = chosen.and(node);
  }
  return chosen;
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
