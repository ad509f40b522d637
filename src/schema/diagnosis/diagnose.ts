import type { Finding } from '../../finding/finding.ts';
import { isObject } from '../../finding/json.ts';
import { matchesPointer } from '../../finding/pointer.ts';
import { possibleTypes, typeOf } from '../nodes.ts';
import type { SchemaNode } from '../types.ts';
import { branchesFor, isVersionKey, unionTag } from '../union-tag.ts';
import { accepts } from '../validate.ts';
import {
  closedLength,
  constraintFaults,
  contentFaults,
  isListed,
  unlistedValue,
} from './constraints.ts';
import { Demands } from './demands.ts';
import { type Fault, fault, show } from './fault.ts';
import { visitFields } from './fields.ts';
import { meantBranch } from './meant-branch.ts';
import { entrySpot, fieldSpot, type Spot, type Walk } from './walk.ts';
import { wrongType } from './wrong-type.ts';

export interface DiagnosisOptions {
  /** Who reads the message, for the wording. The default is "the receiver". */
  reader?: string;
  /** Redacted places, as JSON Pointers. They never cause a finding. */
  unchecked?: readonly string[];
  /** Whether findings carry the offending value, as `actual`. */
  values?: boolean;
  /** Keys that are not look-alikes; see `MessageSchema`. */
  allow?: readonly string[];
  /** False when the message is known to hold no look-alike field, so that valid parts are skipped. */
  isSuspect?: boolean;
}

const MAX_FINDINGS = 1000;
const MAX_FINDINGS_OF_A_KIND = 25;

const INVALID = fault('invalid-value', 'does not meet its schema.', 'Compare it with the schema.');
const AMBIGUOUS = fault(
  'ambiguous-branch',
  'meets more than one branch of a oneOf.',
  'Send a value that meets exactly one, or change oneOf to anyOf in the schema.',
);
const TOO_MANY = fault(
  'too-many-findings',
  `has more faults than the ${MAX_FINDINGS} that are listed.`,
  'Mend these, then check it again.',
);

class Diagnosis implements Walk {
  readonly findings: Finding[] = [];
  readonly reader: string;
  readonly #options: DiagnosisOptions;
  /** Counts the rejections that have an explanation, even one that is not shown. */
  #explained = 0;

  constructor(options: DiagnosisOptions) {
    this.#options = options;
    this.reader = options.reader ?? 'the receiver';
  }

  isSound(demands: Demands, value: unknown): boolean {
    const mayHideMore = this.#options.isSuspect !== false && typeof value === 'object';
    return demands === Demands.NONE || (!mayHideMore && demands.accepts(value));
  }

  isAllowed({ key, path }: Spot): boolean {
    return !!this.#options.allow?.some((entry) => entry === key || matchesPointer(entry, path));
  }

  reject(spot: Spot, found: Fault): void {
    this.#explained++;
    this.flag(spot, found);
  }

  flag({ path, group, value }: Spot, { code, message, fix }: Fault): void {
    if (this.findings.length > MAX_FINDINGS) return;
    if (this.findings.length === MAX_FINDINGS) {
      this.findings.push({ ...TOO_MANY, severity: 'error', path: '' });
      return;
    }
    let alike = 0;
    for (const earlier of this.findings) {
      if (earlier.code !== code || (earlier.group ?? earlier.path) !== group) continue;
      if (earlier.path === path || ++alike === MAX_FINDINGS_OF_A_KIND) return;
    }
    const finding: Finding = { code, severity: 'error', path, message, fix };
    if (group !== path) finding.group = group;
    if (this.#options.values && value !== undefined) finding.actual = show(value);
    this.findings.push(finding);
  }

  visit(demands: Demands, spot: Spot): void {
    if (this.#isUnchecked(spot.path)) {
      this.#explained++;
      return;
    }
    const before = this.#explained;
    if (!this.#rejectsOutright(demands, spot)) this.#visitParts(this.#choose(demands, spot), spot);
    if (this.#explained > before || demands.accepts(spot.value)) return;
    if (this.#holdsUnchecked(spot)) this.#explained++;
    else this.reject(spot, INVALID);
  }

  #isUnchecked(path: string): boolean {
    return !!this.#options.unchecked?.some((place) => matchesPointer(place, path));
  }

  #holdsUnchecked({ path }: Spot): boolean {
    return !!this.#options.unchecked?.some((place) =>
      matchesPointer(place.split('/', path.split('/').length).join('/'), path),
    );
  }

  /** A value of the wrong type, or outside its enum, needs no further explanation. */
  #rejectsOutright(demands: Demands, spot: Spot): boolean {
    const { value, key } = spot;
    const { types, values } = demands;
    const hasRightType = (types as unknown[]).includes(typeOf(value));
    const isUnlisted = values !== undefined && !isListed(values, value);
    if (hasRightType && (!isUnlisted || this.#holdsUnchecked(spot))) return false;

    if (demands.isForbidding) {
      const code = key ? 'extra-field' : 'forbidden-value';
      this.reject(spot, fault(code, 'is not allowed here.', 'Remove it before sending.'));
    } else if (isUnlisted && (hasRightType || (isVersionKey(key) && value !== null))) {
      this.reject(spot, unlistedValue(values, value, key, this.reader));
    } else this.reject(spot, wrongType(demands, value, spot.isOptional));
    return true;
  }

  /** Adds the side of each union and condition that applies to this value. */
  #choose(open: Demands, spot: Spot): Demands {
    if (!open.hasChoices) return open;
    const { value } = spot;
    let chosen = open;
    const add = (node: SchemaNode | undefined): void => {
      if (node && !this.#rejectsOutright(Demands.NONE.and(node), spot)) chosen = chosen.and(node);
    };
    // Adding a node appends its parts, whose own choices are then made in turn.
    for (let index = 0, part; (part = chosen.parts[index]); index++) {
      const { anyOf, oneOf, condition, dependentSchemas } = part;
      if (anyOf) this.#branchesMeant(anyOf, spot, false).forEach(add);
      if (oneOf) this.#branchesMeant(oneOf, spot, true).forEach(add);
      if (condition && !this.#holdsUnchecked(spot)) {
        add(accepts(condition.when, value) ? condition.met : condition.unmet);
      }
      dependentSchemas?.forEach((needed, key) => {
        if (isObject(value) && Object.hasOwn(value, key)) add(needed);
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
    if (tagSpot && !this.#isUnchecked(tagSpot.path)) {
      candidates = branchesFor(branches, value);
      if (candidates.length === 0) {
        this.reject(tagSpot, unlistedValue(tag.values, tagSpot.value, tag.key, this.reader));
      }
      if (candidates.length < 2) return candidates;
    }
    const met = candidates.filter((branch) => accepts(branch, value));
    const isRedacted = this.#holdsUnchecked(spot);
    if (isExclusive && met.length > 1 && !isRedacted) this.reject(spot, AMBIGUOUS);
    if (met.length > 0) return met;

    const typed = candidates.filter((branch) =>
      possibleTypes(branch).some((type) => type === typeOf(value)),
    );
    const meant =
      (isRedacted && typed.length > 1 && typed.find((branch) => this.#isClean(branch, spot))) ||
      meantBranch(typed, value);
    return meant ? [meant] : [];
  }

  #isClean(branch: SchemaNode, spot: Spot): boolean {
    const trial = new Diagnosis(this.#options);
    trial.visit(Demands.NONE.and(branch), spot);
    return trial.findings.length === 0;
  }

  #visitParts(demands: Demands, spot: Spot): void {
    const { value } = spot;
    const isRedacted = this.#holdsUnchecked(spot);
    for (const part of demands.parts) {
      for (const found of constraintFaults(part, value)) this.reject(spot, found);
      if (!isRedacted) for (const found of contentFaults(part, value)) this.reject(spot, found);
    }
    if (isObject(value)) visitFields(this, demands, spot);
    if (!Array.isArray(value)) return;

    const mayBeContained = demands.parts.some(({ contains }) => contains);
    const unevaluated = mayBeContained ? Demands.NONE : demands.ofUnevaluated(value);
    const length = Math.min(value.length, ...demands.parts.map(closedLength));
    for (let index = 0; index < length; index++) {
      const stated = demands.ofItem(index);
      const wanted = stated === Demands.NONE ? unevaluated : stated;
      const item: unknown = value[index];
      if (!this.isSound(wanted, item)) this.visit(wanted, entrySpot(spot, index, item));
    }
  }
}

/**
 * Explains a message: each finding names a place and its fix. The validator alone decides whether
 * the schema rejects it, and a rejected message always gets a finding unless redaction is the cause.
 */
export function diagnose(
  root: SchemaNode,
  value: unknown,
  options: DiagnosisOptions = {},
): Finding[] {
  const diagnosis = new Diagnosis(options);
  diagnosis.visit(Demands.NONE.and(root), {
    value,
    path: '',
    group: '',
    key: '',
    isOptional: false,
  });
  return diagnosis.findings;
}
