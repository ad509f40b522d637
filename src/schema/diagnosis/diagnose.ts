import type { Finding } from '../../model/finding.ts';
import { isObject, type Json } from '../../support/json.ts';
import { matchesPointer } from '../../support/pointer.ts';
import { possibleTypes, typeOf } from '../nodes.ts';
import { PointerTree } from '../pointer-tree.ts';
import type { SchemaNode } from '../types.ts';
import { branchesFor, isVersionKey, unionTag } from '../union-tag.ts';
import { accepts } from '../validate.ts';
import { hasField, isListed } from '../values.ts';
import { closedLength, constraintFaults, contentFaults, unlistedValue } from './constraints.ts';
import { Demands } from './demands.ts';
import { type Fault, fault, show } from './fault.ts';
import { visitFields } from './fields.ts';
import { FindingList } from './finding-list.ts';
import { MaskedPlaces } from './masked-places.ts';
import { mayStandFor, stillCheckable } from './masks.ts';
import { meantBranch } from './meant-branch.ts';
import { Outline, SOUND } from './outline.ts';
import { entrySpot, fieldSpot, pathOf, rootSpot, type Spot, type Walk } from './walk.ts';
import { wrongType } from './wrong-type.ts';

export interface DiagnosisOptions {
  /** Who reads the message, for the wording. The default is "the receiver". */
  reader?: string;
  /** Redacted places, as JSON Pointers. They never cause a finding. */
  unchecked?: readonly string[];
  /** Masked places. They cause a finding only where the value behind the mask would. */
  masked?: readonly string[] | undefined;
  /** Whether findings carry the offending value, as `actual`. */
  values?: boolean;
}

const UNLISTED_CODES = ['not-in-enum', 'enum-near-miss'];

const INVALID = fault('invalid-value', 'does not meet its schema.', 'Compare it with the schema.');
const AMBIGUOUS = fault(
  'ambiguous-branch',
  'meets more than one branch of a oneOf.',
  'Send a value that meets exactly one, or change oneOf to anyOf in the schema.',
);

class Diagnosis implements Walk {
  readonly #findings = new FindingList();
  readonly reader: string;
  readonly masks: MaskedPlaces | undefined;
  /** Whether a rejection has been accounted for, even by a finding that is not listed. */
  isExplained = false;
  /** The verdict on an outline: its keys and sizes as found here, its values by the validator. */
  isRejected = false;
  /** Whether an outline has left out something that the findings depend on. */
  isIncomplete = false;
  readonly #options: DiagnosisOptions;
  readonly #allow: readonly string[];
  readonly #unchecked: PointerTree | undefined;

  constructor(options: DiagnosisOptions, allow: readonly string[], outer?: Diagnosis) {
    this.#options = options;
    this.#allow = allow;
    // A trial shares these, since there may be one for each of many masked items.
    this.#unchecked = outer ? outer.#unchecked : PointerTree.of(options.unchecked);
    this.masks =
      outer?.masks ?? (options.masked?.length ? new MaskedPlaces(options.masked) : undefined);
    this.reader = options.reader ?? 'the receiver';
  }

  isAllowed(spot: Spot): boolean {
    return this.#allow.some((entry) => entry === spot.key || matchesPointer(entry, pathOf(spot)));
  }

  isUnchecked(spot: Spot): boolean {
    return !!this.#uncheckedAt(spot)?.isNamed;
  }

  canRead({ value, outline }: Spot): boolean {
    const isWhole = !outline && value !== SOUND && !(value instanceof Outline);
    if (!isWhole) this.isIncomplete = true;
    return isWhole;
  }

  reject(spot: Spot, found: Fault): void {
    this.isExplained = this.isRejected = true;
    this.flag(spot, found);
  }

  flag(spot: Spot, found: Fault): void {
    const finding = this.#findings.add(spot, found);
    if (finding && this.#options.values && spot.value !== undefined && this.canRead(spot)) {
      finding.actual = show(spot.value);
    }
  }

  visit(demands: Demands, spot: Spot): void {
    const { value } = spot;
    if (demands.isUnconstrained || this.isUnchecked(spot)) return;
    if (value instanceof Outline) {
      spot.outline = value;
      spot.value = value.members;
    }
    const wasRejected = this.isRejected;
    if (!this.#rejectsOutright(demands, spot)) this.#visitParts(this.#choose(demands, spot), spot);
    if (spot.parent?.outline && !spot.outline) {
      this.isRejected = wasRejected || !demands.accepts(value);
    }
  }

  conclude(schema: SchemaNode, root: Spot, isValid: boolean): Finding[] {
    if (isValid) return this.#findings.all.filter(({ code }) => code === 'lookalike-field');
    if (!this.isExplained && !this.#isObscured(schema, root)) this.reject(root, INVALID);
    return this.#findings.all;
  }

  #uncheckedAt({ parent, step }: Spot): PointerTree | undefined {
    return parent && this.#unchecked ? this.#uncheckedAt(parent)?.at(step) : this.#unchecked;
  }

  #holdsUnchecked(spot: Spot): boolean {
    return !!this.#uncheckedAt(spot);
  }

  /** Whether what was sent here may have got another verdict from `node` than what stands here. */
  #isObscured(node: SchemaNode, spot: Spot): boolean {
    return this.#holdsUnchecked(spot) || !!this.masks?.obscure(node, spot);
  }

  #mayBeListed(values: readonly Json[], spot: Spot): boolean {
    const { value } = spot;
    if (value === null || !this.masks?.holdsAny(spot)) return isListed(values)(value);
    return values.some((listed) => mayStandFor(value, listed));
  }

  /** A value of the wrong type, or outside its enum, needs no further explanation. */
  #rejectsOutright(demands: Demands, spot: Spot): boolean {
    const { value, key } = spot;
    const { types, values } = demands;
    const hasRightType = (types as unknown[]).includes(typeOf(value));
    const isUnlisted = values !== undefined && !this.#mayBeListed(values, spot);
    if (hasRightType && (!isUnlisted || this.#holdsUnchecked(spot))) return false;
    // A number such as 1e999 overflows, and is refused only where a type is named.
    if (typeof value === 'number' && !Number.isFinite(value) && demands.accepts(value)) return true;

    if (demands.isForbidding) {
      const code = key ? 'extra-field' : 'forbidden-value';
      this.reject(spot, fault(code, 'is not allowed here.', 'Remove it before sending.'));
    } else if (isUnlisted && (hasRightType || (isVersionKey(key) && value !== null))) {
      this.#rejectUnlisted(spot, values);
    } else this.reject(spot, wrongType(demands, value, spot.isOptional));
    return true;
  }

  #rejectUnlisted(spot: Spot, values: readonly unknown[]): void {
    // The search for a near miss is slow in a long enum, so it ends when no more would be listed.
    if (UNLISTED_CODES.every((code) => this.#findings.hasRoomFor(spot, code))) {
      const value = this.masks?.covers(spot) ? undefined : spot.value;
      this.reject(spot, unlistedValue(values, value, spot.key, this.reader));
    } else this.isExplained = this.isRejected = true;
  }

  /** Adds the side of each union and condition that applies to this value. */
  #choose(open: Demands, spot: Spot): Demands {
    if (!open.hasChoices) return open;
    const { value } = spot;
    let chosen = open;
    const add = (node: SchemaNode | undefined): void => {
      if (!node || (!spot.outline?.parts.has(node) && !this.canRead(spot))) return;
      if (!this.#rejectsOutright(Demands.NONE.and(node), spot)) chosen = chosen.and(node);
    };
    // Adding a node appends its parts, whose own choices are then made in turn.
    for (let index = 0, part; (part = chosen.parts[index]); index++) {
      const { anyOf, oneOf, condition, dependentSchemas } = part;
      if (anyOf) this.#branchesMeant(anyOf, spot, false).forEach(add);
      if (oneOf) this.#branchesMeant(oneOf, spot, true).forEach(add);
      if (condition && !this.#isObscured(condition.when, spot)) {
        add(accepts(condition.when, value) ? condition.met : condition.unmet);
      }
      dependentSchemas?.forEach((needed, key) => {
        if (isObject(value) && hasField(value, key)) add(needed);
      });
    }
    return chosen;
  }

  #branchesMeant(
    branches: readonly SchemaNode[],
    spot: Spot,
    isExclusive: boolean,
  ): readonly SchemaNode[] {
    const { value } = spot;
    let candidates = branches;
    const tag = isObject(value) && unionTag(branches);
    const tagSpot = tag && fieldSpot(spot, tag.key, value[tag.key]);
    if (tagSpot && !this.isUnchecked(tagSpot) && !this.masks?.covers(tagSpot)) {
      if (!this.canRead(tagSpot)) return [];
      candidates = branchesFor(branches, value);
      if (candidates.length === 0) {
        this.#rejectUnlisted(tagSpot, tag.values);
      }
      if (candidates.length < 2) return candidates;
    }
    const type = typeOf(value);
    const typed = candidates.filter((branch) =>
      (possibleTypes(branch) as unknown[]).includes(type),
    );
    if (typed.length < 2) return typed;
    if (!this.canRead(spot)) return [];

    const met = typed.filter((branch) => accepts(branch, value));
    const isRedacted = typed.some((branch) => this.#isObscured(branch, spot));
    if (isExclusive && met.length > 1 && !isRedacted) this.reject(spot, AMBIGUOUS);
    if (met.length > 0) return met;
    const meant =
      (isRedacted && typed.find((branch) => this.#isClean(branch, spot))) ||
      meantBranch(typed, value);
    return meant ? [meant] : [];
  }

  #isClean(branch: SchemaNode, spot: Spot): boolean {
    const trial = new Diagnosis(this.#options, this.#allow, this);
    trial.visit(Demands.NONE.and(branch), spot);
    return trial.#findings.all.length === 0;
  }

  /** `part` without those of its keywords about a whole value whose verdict a mask may change. */
  #unobscured(part: SchemaNode, spot: Spot): SchemaNode {
    const { masks } = this;
    if (!masks?.holdsAny(spot)) return part;
    const { id, pointer, source, not, contains, minContains, maxContains } = part;
    const bare = { id, pointer, source, minContains, maxContains };
    return {
      ...(masks.covers(spot) ? bare : part),
      not: not && masks.obscure(not, spot) ? undefined : not,
      contains: contains && masks.obscure({ ...bare, contains }, spot) ? undefined : contains,
    };
  }

  #visitParts(demands: Demands, spot: Spot): void {
    const { value } = spot;
    const isMask = typeof value !== 'object' && !!this.masks?.covers(spot);
    for (const part of demands.bounded) {
      const checked = isMask ? stillCheckable(part, value) : part;
      for (const found of constraintFaults(checked, value)) this.reject(spot, found);
    }
    for (const part of demands.holistic) {
      if (this.#holdsUnchecked(spot)) break;
      for (const found of contentFaults(this.#unobscured(part, spot), value))
        this.reject(spot, found);
    }
    if (typeof value !== 'object') return;
    if (isObject(value)) visitFields(this, demands, spot);
    if (!Array.isArray(value)) return;

    const mayBeContained = demands.parts.some(({ contains }) => contains);
    const unevaluated = mayBeContained ? Demands.NONE : demands.ofUnevaluated(value);
    const length = Math.min(value.length, ...demands.parts.map(closedLength));
    for (let index = 0; index < length; index++) {
      if (value[index] === SOUND) continue;
      const stated = demands.ofItem(index);
      const wanted = stated === Demands.NONE ? unevaluated : stated;
      this.visit(wanted, entrySpot(spot, index, value[index]));
    }
  }
}

/**
 * Explains a message: each finding names a place and its fix. The validator alone decides whether
 * the schema rejects it, and a rejected message always gets a finding unless redaction is the cause.
 * `allow` lists the keys that are not look-alikes; see `MessageSchema`.
 */
export function diagnose(
  root: SchemaNode,
  value: unknown,
  options: DiagnosisOptions = {},
  allow: readonly string[] = [],
  isValid: boolean = accepts(root, value),
): Finding[] {
  const diagnosis = new Diagnosis(options, allow);
  const spot = rootSpot(value);
  diagnosis.visit(Demands.NONE.and(root), spot);
  return diagnosis.conclude(root, spot, isValid);
}

/** What `diagnose` gives for the whole message, or undefined where its outline does not tell. */
export function diagnoseOutline(
  root: SchemaNode,
  outline: Outline,
  options: DiagnosisOptions,
  allow: readonly string[],
): Finding[] | undefined {
  if (!outline.parts.has(root)) return undefined;
  const diagnosis = new Diagnosis(options, allow);
  const spot = rootSpot(outline);
  diagnosis.visit(Demands.NONE.and(root), spot);
  const findings = diagnosis.conclude(root, spot, !diagnosis.isRejected);
  return diagnosis.isIncomplete ? undefined : findings;
}
