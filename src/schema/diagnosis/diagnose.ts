import type { Finding } from '../../finding/finding.ts';
import { isObject } from '../../finding/json.ts';
import { matchesPointer } from '../../finding/pointer.ts';
import { JSON_TYPES } from '../keywords.ts';
import { conjuncts, listedValues, possibleTypes, typeOf } from '../nodes.ts';
import type { SchemaNode } from '../types.ts';
import { branchesFor, isVersionKey, unionTag } from '../union-tag.ts';
import { accepts } from '../validate.ts';
import { constraintFaults, contentFaults, isListed, unlistedValue } from './constraints.ts';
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

/** Only the validator knows exactly what is unevaluated, so the diagnosis asks it first. */
function withoutMetUnevaluated(part: SchemaNode, value: unknown): SchemaNode {
  if (!(part.unevaluatedItems ?? part.unevaluatedProperties) || !accepts(part, value)) return part;
  return { ...part, unevaluatedItems: undefined, unevaluatedProperties: undefined };
}

class Diagnosis implements Walk {
  readonly findings: Finding[] = [];
  readonly reader: string;
  readonly #options: DiagnosisOptions;
  readonly #pathsByKind = new Map<string, string[]>();
  /** Counts the rejections that have an explanation, even one that is not shown. */
  #explained = 0;

  constructor(options: DiagnosisOptions) {
    this.#options = options;
    this.reader = options.reader ?? 'the receiver';
  }

  isSound(nodes: readonly SchemaNode[], value: unknown): boolean {
    const mayHideMore = this.#options.isSuspect !== false && typeof value === 'object';
    return nodes.length === 0 || (!mayHideMore && nodes.every((node) => accepts(node, value)));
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
    const paths = this.#pathsByKind.get(code + group) ?? [];
    if (paths.length >= MAX_FINDINGS_OF_A_KIND || paths.includes(path)) return;
    this.#pathsByKind.set(code + group, [...paths, path]);
    const finding: Finding = { code, severity: 'error', path, message, fix };
    if (group !== path) finding.group = group;
    if (this.#options.values && value !== undefined) finding.actual = show(value);
    this.findings.push(finding);
  }

  visit(nodes: readonly SchemaNode[], spot: Spot): void {
    if (this.#isUnchecked(spot.path)) {
      this.#explained++;
      return;
    }
    const before = this.#explained;
    if (!this.#rejectsOutright(nodes, spot)) this.#visitParts(this.#partsFor(nodes, spot), spot);
    if (this.#explained > before || nodes.every((node) => accepts(node, spot.value))) return;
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
  #rejectsOutright(nodes: readonly SchemaNode[], spot: Spot): boolean {
    const { value, key } = spot;
    const mayBe = (type: unknown): boolean =>
      nodes.every((node) => (possibleTypes(node) as unknown[]).includes(type));
    const values = nodes.map(listedValues).find((list) => list && !isListed(list, value));
    const hasRightType = mayBe(typeOf(value));
    if (hasRightType && (!values || this.#holdsUnchecked(spot))) return false;

    const expected = JSON_TYPES.filter(mayBe);
    if (expected.length === 0) {
      const code = key ? 'extra-field' : 'forbidden-value';
      this.reject(spot, fault(code, 'is not allowed here.', 'Remove it before sending.'));
    } else if (values && (hasRightType || (isVersionKey(key) && value !== null))) {
      this.reject(spot, unlistedValue(values, value, key, this.reader));
    } else this.reject(spot, wrongType(nodes, expected, value, spot.isOptional));
    return true;
  }

  /** Every subschema that applies to this value, with one side of each union and condition. */
  #partsFor(nodes: readonly SchemaNode[], spot: Spot): SchemaNode[] {
    const { value } = spot;
    const parts = new Set(nodes.flatMap(conjuncts));
    const add = (node: SchemaNode | undefined): void => {
      if (node && !this.#rejectsOutright([node], spot)) {
        for (const part of conjuncts(node)) parts.add(part);
      }
    };
    for (const { anyOf, oneOf, condition, dependentSchemas = [] } of parts) {
      if (anyOf) this.#branchesMeant(anyOf, spot, false).forEach(add);
      if (oneOf) this.#branchesMeant(oneOf, spot, true).forEach(add);
      if (condition && !this.#holdsUnchecked(spot)) {
        add(accepts(condition.when, value) ? condition.met : condition.unmet);
      }
      for (const [key, needed] of dependentSchemas) {
        if (isObject(value) && Object.hasOwn(value, key)) add(needed);
      }
    }
    return [...parts].map((part) => withoutMetUnevaluated(part, value));
  }

  #branchesMeant(branches: readonly SchemaNode[], spot: Spot, isExclusive: boolean): SchemaNode[] {
    const { value } = spot;
    let candidates = branches;
    const tag = isObject(value) && unionTag(branches);
    const tagSpot = tag && fieldSpot(spot, tag.key, value[tag.key]);
    if (tagSpot && !this.#isUnchecked(tagSpot.path)) {
      candidates = branchesFor(branches, value);
      if (candidates.length === 0) {
        const known = [...tag.tagged.keys()];
        this.reject(tagSpot, unlistedValue(known, tagSpot.value, tag.key, this.reader));
      }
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
    trial.visit([branch], spot);
    return trial.findings.length === 0;
  }

  #visitParts(parts: readonly SchemaNode[], spot: Spot): void {
    const { value } = spot;
    const isRedacted = this.#holdsUnchecked(spot);
    for (const part of parts) {
      for (const found of constraintFaults(part, value)) this.reject(spot, found);
      if (!isRedacted) for (const found of contentFaults(part, value)) this.reject(spot, found);
    }
    if (isObject(value)) visitFields(this, parts, spot);
    if (!Array.isArray(value)) return;

    const unevaluated = parts.some(({ contains }) => contains)
      ? []
      : parts.flatMap(({ unevaluatedItems }) => unevaluatedItems ?? []);
    for (const [index, item] of value.entries()) {
      const stated = parts.flatMap(({ prefixItems, items }) => prefixItems?.[index] ?? items ?? []);
      // Items past the end of a closed tuple have been reported as one fault of the list.
      if (parts.some(({ items }) => items?.types?.length === 0 && stated.includes(items))) return;
      const nodes = stated.length > 0 ? stated : unevaluated;
      if (!this.isSound(nodes, item)) this.visit(nodes, entrySpot(spot, index, item));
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
  diagnosis.visit([root], { value, path: '', group: '', key: '', isOptional: false });
  return diagnosis.findings;
}
