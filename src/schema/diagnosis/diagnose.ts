import type { Finding } from '../../model/finding.ts';
import { isObject, type Json } from '../../support/json.ts';
import { matchesPointer } from '../../support/pointer.ts';
import { typeOf } from '../nodes.ts';
import { PointerTree } from '../pointer-tree.ts';
import type { SchemaNode } from '../types.ts';
import { isVersionKey, unionTag } from '../union-tag.ts';
import { hasField, isListed } from '../values.ts';
import { ambiguousBranch } from './ambiguous-branch.ts';
import { closedLength, constraintFaults, contentFaults, unlistedValue } from './constraints.ts';
import { MergedSchema } from './merged-schema.ts';
import { type Fault, fault, show } from './fault.ts';
import { unnamedKeyJudge, visitFields } from './fields.ts';
import { FindingList, UNLISTED_CODES } from './finding-list.ts';
import { MaskedPlaces } from './masked-places.ts';
import { mayStandFor, stillCheckable } from './masks.ts';
import { Blank, Outline, type OutlineDiagnosis, type Question, SOUND } from './outline.ts';
import { hasTimes, looseTimeFault, mayHoldLooseTime } from './times.ts';
import type { DiagnosisWalk } from './walk.ts';
import { betterLeftOut, holdsPlaceholder, wrongType } from './wrong-type.ts';
import { candidateBranches, closestBranch } from '../union-branch.ts';
import { entryPlace, fieldPlace, pathOf, rootPlace, type MessagePlace } from './message-place.ts';
import { numeralAt } from '../../support/numerals.ts';
import { acceptsAsWritten, numeralFault } from '../as-written.ts';
import { namesLargeNumber } from '../digits.ts';
import { shorten } from '../../support/text.ts';

export interface DiagnosisOptions {
  /** Who reads the message, for the wording. The default is "the receiver". */
  reader?: string;
  /** Whether `reader` names the sender's own schema, which declares fields and reads none. */
  isOwnSchema?: boolean;
  /** Redacted places, as JSON Pointers. They never cause a finding. */
  unchecked?: readonly string[];
  /** Masked places. They cause a finding only where the value behind the mask would. */
  masked?: readonly string[] | undefined;
  /** Whether findings carry the offending value, as `actual`. */
  values?: boolean;
}

const INVALID = fault('invalid-value', 'does not meet its schema.', 'Compare it with the schema.');
const numeralOf = ({ parent, step }: MessagePlace): string | undefined =>
  numeralAt(parent?.value, step);

/** The faults that a valid message can have. */
const SILENT_CODES = ['lookalike-field', 'wrapped-fields'];

const isSilent = ({ code }: Finding): boolean => SILENT_CODES.includes(code);

/** A blank of an outline, and what is asked of it. */
interface OpenPlace extends Pick<Question, 'blank' | 'about'> {
  demands: MergedSchema;
  /** For keys, that of their object. */
  place: MessagePlace;
}

class Diagnosis implements DiagnosisWalk {
  readonly #findings = new FindingList();
  /** Present when they are asked for. */
  warnings: FindingList | undefined;
  readonly reader: string;
  readonly reads: string;
  readonly masks: MaskedPlaces | undefined;
  /** Whether a rejection has been accounted for, even by a finding that is not listed. */
  isExplained = false;
  /** The verdict on an outline: its keys and sizes as found here, its values by the validator. */
  isRejected = false;
  /** Whether an outline has left out something that the findings depend on. */
  isIncomplete = false;
  #open: OpenPlace[] | undefined;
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
    this.reads = `${this.reader} ${options.isOwnSchema ? 'declares' : 'reads'}`;
  }

  isAllowed(place: MessagePlace): boolean {
    return this.#allow.some((entry) => entry === place.key || matchesPointer(entry, pathOf(place)));
  }

  isUnchecked(place: MessagePlace): boolean {
    return !!this.#uncheckedAt(place)?.isNamed;
  }

  canRead({ value, outline }: MessagePlace): boolean {
    const isWhole =
      !outline && value !== SOUND && !(value instanceof Outline || value instanceof Blank);
    if (!isWhole) this.isIncomplete = true;
    return isWhole;
  }

  leaveUnnamed(demands: MergedSchema, parent: MessagePlace, canWait: boolean): void {
    const [blank, wanted] = [parent.outline?.unnamed as Blank, demands.ofUnnamed];
    if (canWait && wanted.isUnconstrained) return;
    if (!canWait || this.#holdsUnchecked(parent) || this.masks?.holdsAny(parent))
      this.isIncomplete = true;
    const place = entryPlace(parent, '*', blank);
    (this.#open ??= []).push(
      wanted.isForbidding
        ? { blank, about: 'unnamed-key', demands, place: parent }
        : { blank, about: 'unnamed-value', demands: wanted, place },
    );
  }

  reject(place: MessagePlace, found: Fault): void {
    this.isExplained = this.isRejected = true;
    this.flag(place, holdsPlaceholder(place) ? betterLeftOut(found) : found);
  }

  flag(place: MessagePlace, found: Fault): void {
    const finding = this.#findings.add(place, found);
    if (finding && this.#options.values && place.value !== undefined && this.canRead(place)) {
      finding.actual = shorten(numeralOf(place) ?? show(place.value));
    }
  }

  visit(demands: MergedSchema, place: MessagePlace): void {
    const { value } = place;
    if (demands.isUnconstrained || this.isUnchecked(place)) return;
    if (typeof value === 'number' && this.#isSettledByNumeral(demands, place)) return;
    if (value instanceof Blank) {
      (this.#open ??= []).push({ blank: value, about: 'value', demands, place });
      return;
    }
    if (value instanceof Outline) {
      place.outline = value;
      place.value = value.members;
    }
    const wasRejected = this.isRejected;
    if (!this.#rejectsOutright(demands, place))
      this.#visitParts(this.#choose(demands, place), place);
    if (place.parent?.outline && !place.outline) {
      this.isRejected = wasRejected || !demands.accepts(value);
    }
  }

  conclude(schema: SchemaNode, root: MessagePlace, isValid: boolean): Finding[] {
    if (isValid) return this.#findings.all.filter(isSilent);
    if (!this.isExplained && !this.#isObscured(schema, root)) this.reject(root, INVALID);
    return this.#findings.all;
  }

  /** True unless a number's value explains as much as the way in which it was written. */
  #isSettledByNumeral(demands: MergedSchema, place: MessagePlace): boolean {
    const numeral = numeralOf(place);
    if (numeral === undefined || this.masks?.covers(place)) return false;
    const found = demands.parts.map((part) => numeralFault(part, numeral)).find(Boolean);
    const isAboutDigits = found?.code !== 'invalid-value' && demands.parts.some(namesLargeNumber);
    if (found && !isAboutDigits && !demands.accepts(place.value)) return false;
    if (found) this.reject(place, found);
    return true;
  }

  concludeOutline(schema: SchemaNode, root: MessagePlace): OutlineDiagnosis | undefined {
    let isObscured: boolean | undefined;
    // A part's findings stand by themselves if they agree with the verdict on it.
    const findingsOf = (part: Diagnosis): Finding[] | undefined => {
      const { all } = part.#findings;
      const agrees = part.isRejected
        ? part.isExplained || (isObscured ??= this.#isObscured(schema, root))
        : all.every(isSilent);
      return agrees && !part.isIncomplete ? all : undefined;
    };
    const questionOn = ({ blank, about, demands, place }: OpenPlace): Question => ({
      blank,
      about,
      findingsOn:
        about === 'unnamed-key'
          ? unnamedKeyJudge(this, demands, place)
          : (value) => {
              const part = new Diagnosis(this.#options, this.#allow, this);
              place.value = value;
              part.visit(demands, place);
              const found = findingsOf(part);
              const mayWarn = found?.length === 0 && hasTimes(schema) && mayHoldLooseTime(value);
              return mayWarn ? undefined : found;
            },
      isTypical: (value) =>
        !demands.types.some((type) => type === 'array' || type === typeOf(value)) &&
        !this.masks?.holdsAny(place),
    });
    const findings = findingsOf(this);
    return findings && { findings, questions: this.#open?.map(questionOn) ?? [] };
  }

  #uncheckedAt({ parent, step }: MessagePlace): PointerTree | undefined {
    return parent && this.#unchecked ? this.#uncheckedAt(parent)?.at(step) : this.#unchecked;
  }

  #holdsUnchecked(place: MessagePlace): boolean {
    return !!this.#uncheckedAt(place);
  }

  /** Whether what was sent here may have got another verdict from `node` than what stands here. */
  #isObscured(node: SchemaNode, place: MessagePlace): boolean {
    return this.#holdsUnchecked(place) || !!this.masks?.obscure(node, place);
  }

  #mayBeListed(values: readonly Json[], place: MessagePlace): boolean {
    const { value } = place;
    if (value === null || !this.masks?.holdsAny(place)) return isListed(values)(value);
    return values.some((listed) => mayStandFor(value, listed));
  }

  /** A value of the wrong type, or outside its enum, needs no further explanation. */
  #rejectsOutright(demands: MergedSchema, place: MessagePlace): boolean {
    const { value, key } = place;
    const { types, values } = demands;
    const hasRightType = (types as unknown[]).includes(typeOf(value));
    const isUnlisted = values !== undefined && !this.#mayBeListed(values, place);
    if (hasRightType && (!isUnlisted || this.#holdsUnchecked(place))) return false;
    // A number such as 1e999 overflows, and is refused only where a type is named.
    if (typeof value === 'number' && !Number.isFinite(value) && demands.accepts(value)) return true;

    if (demands.isForbidding) {
      const code = key ? 'extra-field' : 'forbidden-value';
      this.reject(place, fault(code, 'is not allowed here.', 'Remove it before sending.'));
    } else if (isUnlisted && (hasRightType || (isVersionKey(key) && value !== null))) {
      this.#rejectUnlisted(place, values);
    } else this.reject(place, wrongType(demands, place, !!this.masks?.covers(place)));
    return true;
  }

  #rejectUnlisted(place: MessagePlace, values: readonly unknown[]): void {
    // The search for a near miss is slow in a long enum, so it ends when no more would be listed.
    if (UNLISTED_CODES.every((code) => this.#findings.hasRoomFor(place, code))) {
      const value = this.masks?.covers(place) ? undefined : place.value;
      this.reject(place, unlistedValue(values, value, place.key, this.reads));
    } else this.isExplained = this.isRejected = true;
  }

  /** Adds the side of each union and condition that applies to this value. */
  #choose(open: MergedSchema, place: MessagePlace): MergedSchema {
    if (!open.hasChoices) return open;
    const { value } = place;
    let chosen = open;
    const add = (node: SchemaNode | undefined): void => {
      if (!node || (!place.outline?.parts.has(node) && !this.canRead(place))) return;
      if (!this.#rejectsOutright(MergedSchema.NONE.and(node), place)) chosen = chosen.and(node);
    };
    // Adding a node appends its parts, whose own choices are then made in turn.
    for (let index = 0, part; (part = chosen.parts[index]); index++) {
      const { anyOf, oneOf, condition, dependentSchemas } = part;
      if (anyOf) this.#branchesMeant(anyOf, place, false).forEach(add);
      if (oneOf) this.#branchesMeant(oneOf, place, true).forEach(add);
      if (condition && !this.#isObscured(condition.when, place)) {
        add(acceptsAsWritten(condition.when, value) ? condition.met : condition.unmet);
      }
      dependentSchemas?.forEach((needed, key) => {
        if (isObject(value) && hasField(value, key)) add(needed);
      });
    }
    return chosen;
  }

  #branchesMeant(
    branches: readonly SchemaNode[],
    place: MessagePlace,
    isExclusive: boolean,
  ): readonly SchemaNode[] {
    const { value } = place;
    const tag = isObject(value) && unionTag(branches);
    const tagPlace = tag && fieldPlace(place, tag.key, value[tag.key]);
    const readsTag = !!tagPlace && !this.isUnchecked(tagPlace) && !this.masks?.covers(tagPlace);
    if (readsTag && !this.canRead(tagPlace)) return [];
    const candidates = candidateBranches(branches, value, readsTag);
    if (tag && tagPlace && candidates.length === 0) this.#rejectUnlisted(tagPlace, tag.values);
    if (candidates.length < 2) return candidates;
    if (!this.canRead(place)) return [];

    const met = candidates.filter((branch) => acceptsAsWritten(branch, value));
    const isRedacted = candidates.some((branch) => this.#isObscured(branch, place));
    if (isExclusive && met.length > 1 && !isRedacted) this.reject(place, ambiguousBranch(met));
    if (met.length > 0) return met;
    const clean = isRedacted && candidates.find((branch) => this.#isClean(branch, place));
    return clean ? [clean] : closestBranch(candidates, value);
  }

  #isClean(branch: SchemaNode, place: MessagePlace): boolean {
    const trial = new Diagnosis(this.#options, this.#allow, this);
    trial.visit(MergedSchema.NONE.and(branch), place);
    return trial.#findings.all.length === 0;
  }

  #visitParts(demands: MergedSchema, place: MessagePlace): void {
    const { value } = place;
    const isMask = typeof value !== 'object' && !!this.masks?.covers(place);
    for (const part of demands.bounded) {
      const loose = this.warnings && looseTimeFault(part, value);
      if (loose) this.warnings?.add(place, loose);
      const checked = isMask ? stillCheckable(part, value) : part;
      for (const found of constraintFaults(checked, value)) this.reject(place, found);
    }
    for (const part of demands.holistic) {
      if (this.#holdsUnchecked(place)) break;
      for (const found of contentFaults(this.masks?.unobscured(part, place) ?? part, value))
        this.reject(place, found);
    }
    if (typeof value !== 'object') return;
    if (isObject(value)) visitFields(this, demands, place);
    if (!Array.isArray(value)) return;

    const mayBeContained = demands.parts.some(({ contains }) => contains);
    const unevaluated = mayBeContained ? MergedSchema.NONE : demands.ofUnevaluated(value);
    const length = Math.min(value.length, ...demands.parts.map(closedLength));
    for (let index = 0; index < length; index++) {
      if (value[index] === SOUND) continue;
      const stated = demands.ofItem(index);
      const wanted = stated === MergedSchema.NONE ? unevaluated : stated;
      this.visit(wanted, entryPlace(place, index, value[index]));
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
  isValid: boolean = acceptsAsWritten(root, value),
): Finding[] {
  const diagnosis = new Diagnosis(options, allow);
  const place = rootPlace(value);
  diagnosis.visit(MergedSchema.NONE.and(root), place);
  return diagnosis.conclude(root, place, isValid);
}

/** What the schema accepts in a message, and a stricter validator of the same schema would not. */
export function warningsOn(root: SchemaNode, value: unknown): Finding[] {
  if (!hasTimes(root) || !mayHoldLooseTime(value)) return [];
  const diagnosis = new Diagnosis({}, []);
  const warnings = (diagnosis.warnings = new FindingList());
  diagnosis.visit(MergedSchema.NONE.and(root), rootPlace(value));
  return warnings.all.map((finding) => ({ ...finding, severity: 'warning' }));
}

/** Undefined where the outline has left out too much. Its findings never carry a value. */
export function diagnoseOutline(
  root: SchemaNode,
  outline: Outline,
  options: DiagnosisOptions,
  allow: readonly string[],
): OutlineDiagnosis | undefined {
  if (!outline.parts.has(root)) return undefined;
  const diagnosis = new Diagnosis(options.values ? { ...options, values: false } : options, allow);
  const place = rootPlace(outline);
  diagnosis.visit(MergedSchema.NONE.and(root), place);
  return diagnosis.concludeOutline(root, place);
}
