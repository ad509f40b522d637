import { once } from '../../support/eventually.ts';
import { isObject, type Json, type JsonObject } from '../../support/json.ts';
import { childPointer } from '../../support/pointer.ts';
import { settle } from '../../contracts/pact/schema-walk.ts';
import { byContent } from '../../schema/by-content.ts';
import type { MergedSchema } from '../../schema/diagnosis/merged-schema.ts';
import { typeOf } from '../../schema/nodes.ts';
import type { MessageSchema } from '../../schema/types.ts';
import { madeUp, meantDemands } from './made-up.ts';
import { otherValues, type Replacement } from './replacements.ts';
import { withConditions } from '../../schema/union-branch.ts';
import { numeralAt, stringifyAsRead } from '../../support/numerals.ts';

/** One place of a message, with another value or with none. */
export interface PlaceChange extends Omit<Replacement, 'value'> {
  path: string;
  /** Gives the changed message as JSON text. Absent for a branch for which no value was found. */
  write?: () => string;
}

interface VariedPlace {
  path: string;
  /** The same for the like place in each item of a list. */
  group: string;
  /** Whether the value here is made up, and not part of the example. */
  isMadeUp: boolean;
  /** The text of the whole message with this text in this place. Undefined takes a field away. */
  put(text: string | undefined): string;
}

interface ChangeWalk {
  /** Each change, as made to one item of a list after another. */
  changes: Map<string, PlaceChange[]>;
  /** A made-up value is varied once for each part of the schema, which also ends recursion. */
  varied: Set<MergedSchema>;
  /** How many items of a list have had each of their places replaced. */
  replaced: Map<string, number>;
}

/** A change is made to one item of a list. These many are tried, since uniqueItems may refuse the first. */
const ITEMS_TRIED = 8;

const TO_NULL = { kind: 'null', what: 'null', value: null } as const;
const OTHER_BRANCH = { kind: 'branch', what: 'as another branch of its union' } as const;

function add({ changes }: ChangeWalk, group: string, change: PlaceChange): void {
  const key = `${group} ${change.what}`;
  const alike = changes.get(key);
  if (!alike) changes.set(key, [change]);
  else if (alike.length < ITEMS_TRIED) alike.push(change);
}

function replace(walk: ChangeWalk, place: VariedPlace, { kind, what, value }: Replacement): void {
  const write = (): string => place.put(JSON.stringify(value));
  add(walk, place.group, { kind, what, path: place.path, write });
}

const inBranchOf = (place: VariedPlace, { parts }: MergedSchema): VariedPlace => ({
  ...place,
  group: `${place.group}|${parts.at(-1)?.id}`,
});

/** A value of another branch, which keeps as much of the real one as that branch takes. */
function valueInBranch(demands: MergedSchema, real: Json): Json | undefined {
  const made = madeUp(demands);
  if (!isObject(made) || !isObject(real)) return made;
  const kept = Object.entries(real).filter(([key, value]) =>
    demands.fields.get(key)?.accepts(value),
  );
  const merged = { ...made, ...Object.fromEntries(kept) };
  return kept.length > 0 && demands.accepts(merged) ? merged : made;
}

function visitBranch(
  walk: ChangeWalk,
  demands: MergedSchema,
  real: Json,
  place: VariedPlace,
): void {
  const value = valueInBranch(demands, real);
  if (value !== undefined) {
    const change = value === null ? TO_NULL : { ...OTHER_BRANCH, value };
    replace(walk, inBranchOf(place, demands), change);
    visit(walk, demands, value, { ...place, isMadeUp: true });
  } else if (!demands.isForbidding) {
    add(walk, place.group, { ...OTHER_BRANCH, path: place.path });
  }
}

function visitMadeUp(walk: ChangeWalk, demands: MergedSchema, place: VariedPlace): void {
  const value = madeUp(demands);
  if (value === undefined) return;
  replace(walk, place, value === null ? TO_NULL : { kind: 'present', what: 'present', value });
  visit(walk, demands, value, { ...place, isMadeUp: true });
}

function visitFields(
  walk: ChangeWalk,
  demands: MergedSchema,
  object: JsonObject,
  parent: VariedPlace,
): void {
  const member = (key: string, text: string): string => `${JSON.stringify(key)}:${text}`;
  const held = Object.keys(object);
  const members = once(() =>
    held.map((key) => member(key, numeralAt(object, key) ?? stringifyAsRead(object[key]))),
  );
  for (const [index, key] of [...new Set([...held, ...demands.fields.keys()])].entries()) {
    const declared = demands.fields.get(key);
    const place: VariedPlace = {
      path: childPointer(parent.path, key),
      group: childPointer(parent.group, declared ? key : '*'),
      isMadeUp: parent.isMadeUp,
      put(text) {
        const inserted = text === undefined ? [] : [member(key, text)];
        const changed = members().toSpliced(index, 1, ...inserted);
        return parent.put(`{${changed.join()}}`);
      },
    };
    if (index >= held.length) {
      if (declared) visitMadeUp(walk, declared, place);
      continue;
    }
    if (declared && !demands.required.has(key)) {
      const write = (): string => place.put(undefined);
      add(walk, place.group, { kind: 'absent', what: 'absent', path: place.path, write });
    }
    visit(walk, declared ?? demands.ofKey(key), object[key] as Json, place);
  }
}

function visitItems(
  walk: ChangeWalk,
  demands: MergedSchema,
  list: Json[],
  parent: VariedPlace,
): void {
  const isTuple = demands.parts.some(({ prefixItems }) => prefixItems);
  const items = once(() => list.map((item, at) => numeralAt(list, at) ?? stringifyAsRead(item)));
  const placeAt = (index: number): VariedPlace => ({
    path: childPointer(parent.path, index),
    group: childPointer(parent.group, isTuple ? index : '*'),
    isMadeUp: parent.isMadeUp,
    put: (text = 'null') => parent.put(`[${items().toSpliced(index, 1, text).join()}]`),
  });
  list.forEach((item, index) => visit(walk, demands.ofItem(index), item, placeAt(index)));
  if (list.length === 0 && !demands.ofItem(0).isUnconstrained) {
    visitMadeUp(walk, demands.ofItem(0), placeAt(0));
  }
}

/** Counts a visit, and says whether it is among the first few to places of its kind. */
function isEarly({ replaced }: ChangeWalk, { group }: VariedPlace, value: Json): boolean {
  const kind = `${group} ${typeOf(value)}`;
  const times = replaced.get(kind) ?? 0;
  replaced.set(kind, times + 1);
  return times < ITEMS_TRIED;
}

function visit(walk: ChangeWalk, given: MergedSchema, value: Json, outer: VariedPlace): void {
  if (given.isUnconstrained || (outer.isMadeUp && walk.varied.has(given))) return;
  if (outer.isMadeUp) walk.varied.add(given);
  let [demands, place] = [given, outer];
  if (given.hasChoices) {
    const toOther = (other: MergedSchema): void => visitBranch(walk, other, value, outer);
    const isBranching = isEarly(walk, outer, value);
    demands = settle(given, value, isBranching ? toOther : undefined);
    // So that the fields under `then` and `else` are varied too.
    for (const part of demands.parts) demands = withConditions(demands, part, value);
    place = inBranchOf(outer, demands);
  }
  if (isEarly(walk, place, value)) {
    for (const other of otherValues(demands, value)) replace(walk, place, other);
  }
  if (Array.isArray(value)) visitItems(walk, demands, value, place);
  else if (isObject(value)) visitFields(walk, demands, value, place);
}

/**
 * Every change of one place in a valid message that its schema seems to allow. Each comes as a list
 * of ways to make it, of which one is enough. Tests often differ only in type, state or handler.
 */
export const changesOf = byContent(
  ([expected, example]: [MessageSchema, Json]): PlaceChange[][] => {
    const walk: ChangeWalk = { changes: new Map(), varied: new Set(), replaced: new Map() };
    const whole: VariedPlace = {
      path: '',
      group: '',
      isMadeUp: false,
      put: (text = 'null') => text,
    };
    visit(walk, meantDemands(expected), example, whole);
    return [...walk.changes.values()];
  },
);
