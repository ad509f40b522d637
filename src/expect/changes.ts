import { isObject, type Json, type JsonObject } from '../finding/json.ts';
import { childPointer } from '../finding/pointer.ts';
import { demandsOf, settle } from '../pact/schema-walk.ts';
import { exampleOf } from '../prove/example.ts';
import type { Demands } from '../schema/diagnosis/demands.ts';
import { memoized, typeOf } from '../schema/nodes.ts';
import type { MessageSchema } from '../schema/types.ts';
import { accepts } from '../schema/validate.ts';
import { meantSchema } from './meant-schema.ts';
import { otherValues, type Replacement } from './replacements.ts';

/** One place of a message, with another value or with none. */
export interface Change extends Omit<Replacement, 'value'> {
  path: string;
  /** The same for a change that is made to another item of the same list. */
  group: string;
  /** Undefined when a union has a branch for which no value was found. */
  build: (() => Json) | undefined;
}

interface Place {
  path: string;
  group: string;
  /** Whether the value here is made up, and not part of the example. */
  isMadeUp: boolean;
  /** The whole message with this value in this place. Undefined takes a field away. */
  put(value: Json | undefined): Json;
}

interface Walk {
  changes: Change[];
  /** A made-up value is varied once for each part of the schema, which also ends recursion. */
  varied: Set<Demands>;
  /** How many items of a list have had each of their places replaced. */
  replaced: Map<string, number>;
}

/** A change is made to one item of a list. These many are tried, since uniqueItems may refuse the first. */
const ITEMS_TRIED = 8;

const madeUp = memoized((demands: Demands): Json | undefined => exampleOf(demands.parts));

function add(
  walk: Walk,
  place: Place,
  { value, ...change }: Omit<Replacement, 'value'> & { value: Json | undefined },
): void {
  walk.changes.push({
    ...change,
    path: place.path,
    group: place.group,
    build: () => place.put(value),
  });
}

/** A value of another branch, which keeps as much of the real one as that branch takes. */
function inBranch(demands: Demands, real: Json): Json | undefined {
  const made = madeUp(demands);
  if (!isObject(made) || !isObject(real)) return made;
  const kept = Object.entries(real).filter(([key, value]) =>
    demands.fields.get(key)?.accepts(value),
  );
  const merged = { ...made, ...Object.fromEntries(kept) };
  return demands.accepts(merged) ? merged : made;
}

function visitBranch(walk: Walk, demands: Demands, real: Json, place: Place): void {
  const value = inBranch(demands, real);
  const what = 'as another branch of its union';
  if (value === undefined) {
    if (!demands.isForbidding)
      walk.changes.push({ ...place, kind: 'branch', what, build: undefined });
    return;
  }
  const group = `${place.group}|${demands.parts.at(-1)?.id}`;
  const change =
    value === null ? ({ kind: 'null', what: 'null' } as const) : { kind: 'branch' as const, what };
  add(walk, { ...place, group }, { ...change, value });
  visit(walk, demands, value, { ...place, isMadeUp: true });
}

function visitFields(walk: Walk, demands: Demands, object: JsonObject, parent: Place): void {
  for (const key of new Set([...Object.keys(object), ...demands.fields.keys()])) {
    const declared = demands.fields.get(key);
    const place: Place = {
      path: childPointer(parent.path, key),
      group: childPointer(parent.group, declared ? key : '*'),
      isMadeUp: parent.isMadeUp,
      put(value) {
        const changed = { ...object, [key]: value as Json };
        if (value === undefined) delete changed[key];
        return parent.put(changed);
      },
    };
    if (Object.hasOwn(object, key)) {
      if (declared && !demands.required.has(key)) {
        add(walk, place, { kind: 'absent', what: 'absent', value: undefined });
      }
      visit(walk, declared ?? demands.ofKey(key), object[key] as Json, place);
    } else if (declared) {
      visitMadeUp(walk, declared, place, 'present');
    }
  }
}

function visitMadeUp(walk: Walk, demands: Demands, place: Place, what: string): void {
  const value = madeUp(demands);
  if (value === undefined) return;
  add(
    walk,
    place,
    value === null ? { kind: 'null', what: 'null', value } : { kind: 'present', what, value },
  );
  visit(walk, demands, value, { ...place, isMadeUp: true });
}

function visitItems(walk: Walk, demands: Demands, list: Json[], parent: Place): void {
  const isTuple = demands.parts.some(({ prefixItems }) => prefixItems);
  const placeAt = (index: number): Place => ({
    path: childPointer(parent.path, index),
    group: childPointer(parent.group, isTuple ? index : '*'),
    isMadeUp: parent.isMadeUp,
    put: (value) => parent.put(list.toSpliced(index, 1, value as Json)),
  });
  for (const [index, item] of list.entries())
    visit(walk, demands.ofItem(index), item, placeAt(index));
  if (list.length === 0 && !demands.ofItem(0).isUnconstrained) {
    visitMadeUp(walk, demands.ofItem(0), placeAt(0), 'present');
  }
}

/** Adds what `if` asks of this value, so that the fields under `then` and `else` are varied too. */
function withConditions(demands: Demands, value: Json): Demands {
  return demands.parts.reduce(
    (all, { condition }) =>
      all.and(condition && (accepts(condition.when, value) ? condition.met : condition.unmet)),
    demands,
  );
}

function visit(walk: Walk, given: Demands, value: Json, outer: Place): void {
  if (given.isUnconstrained || (outer.isMadeUp && walk.varied.has(given))) return;
  if (outer.isMadeUp) walk.varied.add(given);
  const settled = settle(given, value, (other) => visitBranch(walk, other, value, outer));
  const demands = withConditions(settled, value);
  const place = given.hasChoices
    ? { ...outer, group: `${outer.group}|${demands.parts.at(-1)?.id}` }
    : outer;
  const kind = `${place.group} ${typeOf(value)}`;
  const times = walk.replaced.get(kind) ?? 0;
  walk.replaced.set(kind, times + 1);
  if (times < ITEMS_TRIED) for (const other of otherValues(demands, value)) add(walk, place, other);
  if (Array.isArray(value)) visitItems(walk, demands, value, place);
  else if (isObject(value)) visitFields(walk, demands, value, place);
}

/** Every change of one place in a valid message that its schema seems to allow. */
export function changesOf(expected: MessageSchema, example: Json): Change[] {
  const walk: Walk = { changes: [], varied: new Set(), replaced: new Map() };
  visit(walk, demandsOf(meantSchema(expected)), example, {
    path: '',
    group: '',
    isMadeUp: false,
    put: (v) => v as Json,
  });
  return walk.changes;
}
