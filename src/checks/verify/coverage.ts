import { isObject, type Json } from '../../support/json.ts';
import { childPointer } from '../../support/pointer.ts';
import { conjuncts, listedValues, possibleTypes, typeOf, typesToName } from '../../schema/nodes.ts';
import type { SchemaNode } from '../../schema/types.ts';
import { branchesTaken } from '../../schema/union-branch.ts';
import { unionTag } from '../../schema/union-tag.ts';
import { accepts } from '../../schema/validate.ts';
import { isWidened } from '../../schema/zod-rule/zod-rule.ts';
import { canonicalJson } from '../../support/canonical.ts';

const MAX_UNREACHED = 200;

/** A part of the receiver's schema of which the samples say nothing. */
export interface Unreached {
  kind: 'field' | 'branch' | 'value';
  /** A JSON Pointer, with `*` for items and record keys. */
  path: string;
  /** What tells the branch from the others, or the value as JSON. */
  name?: string;
}

/** A way from one place of a schema to another. */
interface CoverageStep {
  about: Unreached;
  node?: SchemaNode;
  /** The parts of a value that go this way. */
  take: (value: Json) => readonly Json[];
  isTaken?: true;
  place?: CoveredPlace;
}

function branchName(union: readonly SchemaNode[], branch: SchemaNode): string {
  const tag = unionTag(union);
  const tags = tag?.valuesOf.get(branch)?.map((each) => canonicalJson(each));
  if (tag && tags) return `${tag.key}: ${tags.join(' or ')}`;
  const values = listedValues(branch);
  if (values?.length === 1) return canonicalJson(values[0]);
  const typesOf = (node: SchemaNode): string => typesToName(possibleTypes(node)).join(' or ');
  const isAlone = union.every((other) => other === branch || typesOf(other) !== typesOf(branch));
  return isAlone ? typesOf(branch) : `branch ${union.indexOf(branch) + 1}`;
}

const valueOfKey =
  (key: string) =>
  (value: Json): Json[] =>
    isObject(value) && Object.hasOwn(value, key) ? [value[key] as Json] : [];

const itemsFrom =
  (start: number, end?: number) =>
  (value: Json): Json[] =>
    Array.isArray(value) ? value.slice(start, end) : [];

const undeclaredValues =
  ({ properties }: SchemaNode) =>
  (value: Json): Json[] =>
    Object.entries(isObject(value) ? value : {}).flatMap(([key, member]) =>
      properties?.has(key) ? [] : [member as Json],
    );

const hasBranches = ({ anyOf, oneOf, condition, types = [] }: SchemaNode): boolean =>
  !!(anyOf ?? oneOf ?? condition) || types.length > 1;

function fieldSteps(part: SchemaNode, path: string): CoverageStep[] {
  const { properties, prefixItems = [], items, patternProperties, additionalProperties } = part;
  const steps: CoverageStep[] = [];
  const add = (key: string | number, node: SchemaNode, take: CoverageStep['take']): unknown =>
    steps.push({ about: { kind: 'field', path: childPointer(path, key) }, node, take });
  properties?.forEach((node, key) => add(key, node, valueOfKey(key)));
  prefixItems.forEach((node, at) => add(at, node, itemsFrom(at, at + 1)));
  if (items) add('*', items, itemsFrom(prefixItems.length));
  patternProperties?.forEach((node) => add('*', node, undeclaredValues(part)));
  // Beside declared fields, it only says what to do with strays.
  if (additionalProperties && !properties?.size)
    add('*', additionalProperties, undeclaredValues(part));
  return steps;
}

function* branchSteps(part: SchemaNode, path: string): Generator<CoverageStep> {
  const branch = (
    name: string,
    isTaken: (value: Json) => boolean,
    node?: SchemaNode,
  ): CoverageStep => ({
    about: { kind: 'branch', path, name },
    node,
    take: (value) => (isTaken(value) ? [value] : []),
  });
  for (const union of [part.anyOf ?? [], part.oneOf ?? []]) {
    // A sender need not try what is only tolerated, such as a number in quotes.
    const meant = union === part.anyOf && isWidened(part.source) ? union.slice(0, 1) : union;
    // Each branch asks about the same value in turn.
    let last: { value: Json; taken: readonly SchemaNode[] } | undefined;
    const takenBy = (value: Json): readonly SchemaNode[] =>
      (last = last?.value === value ? last : { value, taken: branchesTaken(union, value) }).taken;
    for (const node of meant) {
      yield branch(branchName(union, node), (value) => takenBy(value).includes(node), node);
    }
  }
  const { condition } = part;
  if (condition?.met)
    yield branch('then', (value) => accepts(condition.when, value), condition.met);
  if (condition?.unmet)
    yield branch('else', (value) => !accepts(condition.when, value), condition.unmet);
  const types = typesToName(part.types ?? []);
  if (types.length < 2 || part.values) return;
  for (const type of types) {
    yield branch(type, (value) =>
      type === 'number' ? typeof value === 'number' : typeOf(value) === type,
    );
  }
}

/** What a plain reference leads to, or else the node itself. */
function targetOf(node: SchemaNode): SchemaNode {
  const [target, ...others] = node.allOf ?? [];
  return target?.isReferenced && others.length === 0 && !node.properties ? target : node;
}

/** Most fields are one plain text or number, in which there is nothing more to reach. */
const isPlain = ({ types, values, allOf, anyOf, oneOf, condition }: SchemaNode): boolean =>
  types?.length === 1 &&
  types[0] !== 'object' &&
  types[0] !== 'array' &&
  !(values ?? allOf ?? anyOf ?? oneOf ?? condition);

/** One place of a schema, and where the values that came there went on to. */
class CoveredPlace {
  readonly node: SchemaNode;
  readonly path: string;
  readonly outer: CoveredPlace | undefined;
  readonly steps: CoverageStep[];
  /** The listed values that have not come, as JSON. */
  readonly unseen: Set<string>;
  /** Branches that overlap bring one object here many times. */
  readonly #visited: WeakSet<object> | undefined;

  constructor(node: SchemaNode, path: string, outer?: CoveredPlace) {
    [this.node, this.path, this.outer] = [node, path, outer];
    const parts = conjuncts(node);
    let steps: CoverageStep[] = [];
    for (const part of parts)
      steps = steps.concat(
        fieldSteps(part, path),
        hasBranches(part) ? [...branchSteps(part, path)] : [],
      );
    const mayOverlap = parts.length > 1 || hasBranches(node) || !!node.patternProperties;
    this.#visited = mayOverlap ? new WeakSet() : undefined;
    this.steps = steps.filter((step) => step.node?.types?.length !== 0);
    const values = parts.some((part) => part.values) ? (listedValues(node) ?? []) : [];
    this.unseen = new Set(values.length > 1 ? values.map((value) => canonicalJson(value)) : []);
  }

  /** A schema that contains itself has one place for all depths. */
  #around(node: SchemaNode): CoveredPlace | undefined {
    return targetOf(this.node) === targetOf(node) ? this : this.outer && this.outer.#around(node);
  }

  placeOf(step: CoverageStep): CoveredPlace | undefined {
    const { node, about } = step;
    if (!node || isPlain(node)) return undefined;
    return (step.place ??= this.#around(node) ?? new CoveredPlace(node, about.path, this));
  }

  visit(value: Json): void {
    if (this.#visited && typeof value === 'object' && value !== null) {
      if (this.#visited.has(value)) return;
      this.#visited.add(value);
    }
    if (this.unseen.size > 0) this.unseen.delete(canonicalJson(value));
    for (const step of this.steps) {
      for (const part of step.take(value)) {
        step.isTaken = true;
        this.placeOf(step)?.visit(part);
      }
    }
  }
}

/** What the samples of one interaction have reached of the receiver's schema. */
export class Coverage {
  readonly #schema: SchemaNode;
  #root: CoveredPlace | undefined;

  constructor(schema: SchemaNode) {
    this.#schema = schema;
  }

  add(body: Json): void {
    (this.#root ??= new CoveredPlace(this.#schema, '')).visit(body);
  }

  /** The outermost first. Undefined when no message was seen. */
  unreached(): Unreached[] | undefined {
    if (!this.#root) return undefined;
    const found = new Map<string, Unreached>();
    const keyOf = ({ kind, path, name }: Unreached): string =>
      `${kind} ${path.length} ${path}${name}`;
    const add = (gap: Unreached): unknown => found.set(keyOf(gap), gap);
    const taken: Unreached[] = [];
    const places = new Set([this.#root]);
    let unvisited = 0;
    for (const place of places) {
      for (const name of place.unseen) add({ kind: 'value', path: place.path, name });
      for (const step of place.steps) {
        if (step.isTaken) taken.push(step.about);
        else add(step.about);
        // Shared references can make the places that nothing has reached countless.
        const inner = (step.isTaken || unvisited++ < MAX_UNREACHED) && place.placeOf(step);
        if (inner) places.add(inner);
      }
    }
    if (found.size === 0) return [];
    const reached = new Set(taken.map(keyOf));
    // Several branches may have a field of one name.
    return [...found]
      .flatMap(([key, gap]) => (reached.has(key) ? [] : gap))
      .slice(0, MAX_UNREACHED);
  }
}
