import { isObject } from '../finding/json.ts';
import { childPointer } from '../finding/pointer.ts';
import { Demands } from '../schema/diagnosis/demands.ts';
import { meantBranch } from '../schema/diagnosis/meant-branch.ts';
import { possibleTypes, typeOf } from '../schema/nodes.ts';
import type { SchemaNode } from '../schema/types.ts';
import { branchesFor, unionTag } from '../schema/union-tag.ts';
import { accepts } from '../schema/validate.ts';
import type { BoundedTable } from './tally/bounded-table.ts';
import { withoutPersonalKeys } from '../traffic/personal-keys.ts';
import { clipPath, type DriftRow, type Stream } from './tally/rows.ts';

/** Recursive schemas have no end of places. Deeper ones are not counted. */
const MAX_DEPTH = 16;
const MAX_OPEN_SPOTS = 2000;

/** The counts of one grouped path. */
class Spot {
  readonly children = new Map<string, Spot>();
  /** For each value that the schema lists here. */
  readonly values = new Map<unknown, number>();
  readonly counts = { parent: 0, optional: 0, null: 0 };
  readonly lists = new Set<unknown>();
  unlisted = 0;
  readonly path: string;

  constructor(path: string) {
    this.path = path;
  }

  /** A value that never occurs is the most telling, so each starts at zero. */
  expect(list: object, values: Iterable<unknown>): void {
    if (this.lists.size === this.lists.add(list).size) return;
    for (const value of values) {
      if (!isComposite(value) && !this.values.has(value)) this.values.set(value, 0);
    }
  }
}

const isComposite = (value: unknown): boolean => typeof value === 'object' && value !== null;

function branchOf(union: readonly SchemaNode[], value: unknown): SchemaNode | undefined {
  const type = typeOf(value);
  const candidates = (isObject(value) ? branchesFor(union, value) : union).filter((branch) =>
    possibleTypes(branch).some((possible) => possible === type),
  );
  if (candidates.length < 2) return candidates[0];
  return candidates.find((branch) => accepts(branch, value)) ?? meantBranch(candidates, value);
}

/** Counts what the messages of one stream really hold, place by place of their schema. */
export class DriftCounter {
  readonly #stream: Stream;
  readonly #demands: Demands;
  readonly #table: BoundedTable<DriftRow>;
  #root = new Spot('');
  #spots = [this.#root];

  constructor(stream: Stream, schema: SchemaNode, table: BoundedTable<DriftRow>) {
    this.#stream = stream;
    this.#demands = Demands.NONE.and(schema);
    this.#table = table;
  }

  count(body: unknown): void {
    this.#visit(this.#demands, this.#root, body, 0);
    if (this.#spots.length > MAX_OPEN_SPOTS) this.flush();
  }

  flush(): void {
    for (const { path, counts, values, unlisted } of this.#spots) {
      for (const kind of ['parent', 'optional', 'null'] as const) {
        if (counts[kind] > 0) this.#add(kind, path, counts[kind]);
      }
      for (const [value, count] of values) this.#add('value', path, count, JSON.stringify(value));
      if (unlisted > 0) this.#add('value', path, unlisted);
    }
    this.#root = new Spot('');
    this.#spots = [this.#root];
  }

  #add(kind: DriftRow['kind'], path: string, count: number, value = ''): void {
    const shown = kind === 'undeclared' ? withoutPersonalKeys(path) : path;
    this.#table.add({ stream: this.#stream, kind, path: clipPath(shown), value, count });
  }

  #child(parent: Spot, key: string): Spot {
    let child = parent.children.get(key);
    if (!child) {
      parent.children.set(key, (child = new Spot(childPointer(parent.path, key))));
      this.#spots.push(child);
    }
    return child;
  }

  #visit(stated: Demands, spot: Spot, value: unknown, depth: number): void {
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
    spot.expect(values, values);
    if (values.includes(value)) spot.values.set(value, (spot.values.get(value) ?? 0) + 1);
    else if (!isComposite(value)) spot.unlisted++;
  }

  /** With the branch of each union that the value takes. */
  #settle(stated: Demands, spot: Spot, value: unknown): Demands {
    let demands = stated;
    const settled = new Set<SchemaNode>();
    const nextOpen = (): SchemaNode | undefined => demands.parts.find((one) => !settled.has(one));
    for (let part = nextOpen(); part; part = nextOpen()) {
      settled.add(part);
      const { anyOf, oneOf, condition } = part;
      for (const union of [anyOf, oneOf].filter((branches) => branches !== undefined)) {
        const branch = branchOf(union, value);
        const tag = isObject(value) && unionTag(union);
        if (tag) {
          const tagSpot = this.#child(spot, tag.key);
          tagSpot.expect(tag, tag.tagged.keys());
          if (!branch) tagSpot.unlisted++;
        }
        demands = demands.and(branch);
      }
      if (condition) {
        demands = demands.and(accepts(condition.when, value) ? condition.met : condition.unmet);
      }
    }
    return demands;
  }

  #visitFields(demands: Demands, spot: Spot, value: Record<string, unknown>, depth: number): void {
    const { fields, required } = demands;
    for (const [key, field] of fields) {
      const child = this.#child(spot, key);
      const isPresent = Object.hasOwn(value, key);
      const mayBeLeftOut = !required.has(key) || field.types.includes('null');
      if (mayBeLeftOut && !field.isForbidding) {
        child.counts.parent++;
        if (isPresent) child.counts[value[key] === null ? 'null' : 'optional']++;
      }
      if (isPresent) this.#visit(field, child, value[key], depth);
      else if (field.values) child.expect(field.values, field.values);
    }
    for (const key of Object.keys(value).filter((name) => !fields.has(name))) {
      const entry = demands.ofKey(key);
      if (!entry.isUnconstrained && !entry.isForbidding) {
        this.#visit(entry, this.#child(spot, '*'), value[key], depth);
      } else if (fields.size > 0) {
        // An object that declares no field is a record, and its keys may be personal data.
        this.#add('undeclared', childPointer(spot.path, key), 1);
      }
    }
  }
}
