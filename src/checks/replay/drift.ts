import { isFieldName } from '../../support/field-name.ts';
import { isComposite, isObject } from '../../support/json.ts';
import { childPointer } from '../../support/pointer.ts';
import { MergedSchema } from '../../schema/diagnosis/merged-schema.ts';
import { memoized } from '../../schema/nodes.ts';
import type { SchemaNode } from '../../schema/types.ts';
import { unionTag } from '../../schema/union-tag.ts';
import { isListed } from '../../schema/values.ts';
import { withoutPersonalKeys } from '../../traffic/masking/personal-keys.ts';
import type { BoundedTable } from './tally/bounded-table.ts';
import { clipPath, type DriftRow, type Stream } from './tally/rows.ts';
import { branchesTaken, withChoices } from '../../schema/union-branch.ts';

/** Recursive schemas have no end of places. Deeper ones are not counted. */
const MAX_DEPTH = 16;
const MAX_OPEN_SPOTS = 20_000;

/** The counts of one grouped path. What a message leaves out costs nothing until they are flushed. */
class Spot {
  children: Map<string, Spot> | undefined;
  /** How many objects stood here under each set of demands. */
  objects: Map<MergedSchema, number> | undefined;
  /** The schema's lists of values for this place, and how often each of those values stood here. */
  lists: Set<readonly unknown[]> | undefined;
  values: Map<unknown, number> | undefined;
  unlisted = 0;
  present = 0;
  nulls = 0;
  readonly path: string;

  constructor(path: string) {
    this.path = path;
  }
}

/** The fields of an object that may be absent or null. */
const optionalFields = memoized(({ fields, required }: MergedSchema): ReadonlySet<string> => {
  const optional = [...fields].filter(
    ([key, { types, isForbidding }]) =>
      !isForbidding && (!required.has(key) || types.includes('null')),
  );
  return new Set(optional.map(([key]) => key));
});

function addOne<Key>(counts: Map<Key, number>, key: Key): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

/** Counts what the messages of one stream really hold, place by place of their schema. */
export class DriftCounter {
  readonly #stream: Stream;
  readonly #demands: MergedSchema;
  readonly #table: BoundedTable<DriftRow>;
  #root = new Spot('');
  #spots = [this.#root];

  constructor(stream: Stream, schema: SchemaNode, table: BoundedTable<DriftRow>) {
    this.#stream = stream;
    this.#demands = MergedSchema.NONE.and(schema);
    this.#table = table;
  }

  count(body: unknown): void {
    this.#visit(this.#demands, this.#root, body, 0);
    if (this.#spots.length > MAX_OPEN_SPOTS) this.flush();
  }

  flush(): void {
    for (const { path, objects = [], lists = [], values = [], ...counts } of this.#spots) {
      for (const [demands, amount] of objects) this.#addFields(path, demands, amount);
      for (const list of lists) this.#addListed(path, list);
      for (const [value, amount] of values) this.#add('value', path, amount, JSON.stringify(value));
      if (counts.unlisted > 0) this.#add('value', path, counts.unlisted);
      if (counts.present > 0) this.#add('optional', path, counts.present);
      if (counts.nulls > 0) this.#add('null', path, counts.nulls);
    }
    this.#root = new Spot('');
    this.#spots = [this.#root];
  }

  #addFields(parent: string, demands: MergedSchema, objects: number): void {
    for (const [key, { values = [] }] of demands.fields) {
      const path = childPointer(parent, key);
      if (optionalFields(demands).has(key)) this.#add('parent', path, objects);
      this.#addListed(path, values);
    }
  }

  /** A value that never occurs is the most telling, so each gets a row. */
  #addListed(path: string, values: readonly unknown[]): void {
    for (const value of values) {
      if (!isComposite(value)) this.#add('value', path, 0, JSON.stringify(value));
    }
  }

  #add(kind: DriftRow['kind'], path: string, count: number, value = ''): void {
    const shown = kind === 'undeclared' ? withoutPersonalKeys(path) : path;
    this.#table.add({ stream: this.#stream, kind, path: clipPath(shown), value, count });
  }

  #child(parent: Spot, key: string): Spot {
    let child = parent.children?.get(key);
    if (!child) {
      child = new Spot(childPointer(parent.path, key));
      (parent.children ??= new Map()).set(key, child);
      this.#spots.push(child);
    }
    return child;
  }

  #visit(stated: MergedSchema, spot: Spot, value: unknown, depth: number): void {
    if (depth > MAX_DEPTH) return;
    if (stated.values) this.#countValue(spot, stated.values, value);
    if (!isComposite(value)) return;
    const demands = stated.hasChoices ? this.#settle(stated, spot, value) : stated;
    if (isObject(value)) return this.#visitFields(demands, spot, value, depth + 1);
    for (const [index, item] of (value as unknown[]).entries()) {
      this.#visit(demands.ofItem(index), this.#child(spot, '*'), item, depth + 1);
    }
  }

  #countValue(spot: Spot, values: readonly unknown[], value: unknown): void {
    (spot.lists ??= new Set()).add(values);
    if (isComposite(value)) return;
    if (isListed(values)(value)) addOne((spot.values ??= new Map()), value);
    else spot.unlisted++;
  }

  /** With the branch of each union that the value takes. */
  #settle(stated: MergedSchema, spot: Spot, value: unknown): MergedSchema {
    return withChoices(stated, value, (union) => {
      const taken = branchesTaken(union, value).slice(0, 1);
      const tag = isObject(value) && unionTag(union);
      if (tag) {
        const tagSpot = this.#child(spot, tag.key);
        (tagSpot.lists ??= new Set()).add(tag.values);
        if (taken.length === 0) tagSpot.unlisted++;
      }
      return taken;
    });
  }

  #visitFields(
    demands: MergedSchema,
    spot: Spot,
    value: Record<string, unknown>,
    depth: number,
  ): void {
    const { fields } = demands;
    const optional = optionalFields(demands);
    addOne((spot.objects ??= new Map()), demands);
    for (const key in value) {
      const member = value[key];
      const field = fields.get(key);
      if (!field) {
        this.#visitUndeclared(demands, spot, key, member, depth);
        continue;
      }
      if (optional.has(key)) this.#child(spot, key)[member === null ? 'nulls' : 'present']++;
      if (field.values || isComposite(member)) {
        this.#visit(field, this.#child(spot, key), member, depth);
      }
    }
  }

  #visitUndeclared(
    demands: MergedSchema,
    spot: Spot,
    key: string,
    value: unknown,
    depth: number,
  ): void {
    const entry = demands.ofKey(key);
    if (!entry.isUnconstrained && !entry.isForbidding) {
      this.#visit(entry, this.#child(spot, '*'), value, depth);
    } else if (demands.fields.size > 0) {
      // An object that declares no field is a record, and its keys may be personal data.
      const shown = isFieldName(key, demands.fields.keys()) ? key : '*';
      this.#add('undeclared', childPointer(spot.path, shown), 1);
    }
  }
}
