import type { Finding } from '../../model/finding.ts';
import { isFieldName } from '../../support/field-name.ts';
import { childPointer } from '../../support/pointer.ts';
import { JSON_TYPES } from '../keywords.ts';
import { accepts } from '../validate.ts';
import { hasField } from '../values.ts';
import { MergedSchema } from './merged-schema.ts';
import { type Fault, fault, show } from './fault.ts';
import { hasHiddenKeyPattern, hiddenByMask, mayStandFor } from './masks.ts';
import { SOUND } from './outline.ts';
import { resemblingPairs } from './renames.ts';
import type { DiagnosisWalk } from './walk.ts';
import { flagSoleWrapper, reportWrapper, standsOneLevelDown } from './wrapped.ts';
import { entryPlace, fieldPlace, groupOf, type MessagePlace } from './message-place.ts';

type Fields = Record<string, unknown>;

/** The undeclared keys of an object, each with what is asked of it. */
type Strays = Map<string, MergedSchema>;

function missingFields(demands: MergedSchema, value: Fields): string[] {
  const missing: string[] = [];
  for (const key of demands.required) if (!hasField(value, key)) missing.push(key);
  for (const { dependentRequired } of demands.parts) {
    dependentRequired?.forEach((needed, trigger) => {
      if (hasField(value, trigger)) missing.push(...needed.filter((key) => !hasField(value, key)));
    });
  }
  return missing;
}

function reportMissing(
  walk: DiagnosisWalk,
  demands: MergedSchema,
  parent: MessagePlace,
  key: string,
): void {
  const wanted = demands.ofKey(key);
  const isTelling = !wanted.isForbidding && wanted.types.length < JSON_TYPES.length;
  const add = isTelling ? `Add ${key}: ${wanted.expectation}.` : `Add ${key}.`;
  const fix = standsOneLevelDown(walk, demands, parent, key)
    ? `Move ${key} up a level, out of the object that wraps it.`
    : add;
  const message = `is missing, and ${walk.reader} needs it.`;
  walk.reject(fieldPlace(parent, key, undefined), fault('missing-field', message, fix));
}

const unread = ({ reads }: DiagnosisWalk): string => `is not a field that ${reads}`;

function extraField(walk: DiagnosisWalk, similar?: string): Fault {
  const hint = similar === undefined ? '' : ` If it means ${similar}, rename it.`;
  const fix = `Remove it before sending, or declare it in the schema.${hint}`;
  return fault('extra-field', `${unread(walk)}.`, fix);
}

/** For the unnamed keys of a closed object that lacks no field. A finding's path is its group. */
export function unnamedKeyJudge(
  walk: DiagnosisWalk,
  { fields }: MergedSchema,
  parent: MessagePlace,
): (key: unknown) => Finding[] | undefined {
  const { code, message, fix } = extraField(walk);
  const declared = [...fields.keys()];
  const absent = declared.filter((field) => !hasField(parent.value as Fields, field));
  return (filling) => {
    const key = filling as string;
    const isField = isFieldName(key, declared);
    if (!isField && resemblingPairs([key], absent, () => true).size > 0) return undefined;
    const path = childPointer(groupOf(parent), isField ? key : '*');
    return [{ code, severity: 'error', path, message, fix }];
  };
}

/** Reports undeclared keys, and returns the missing fields that no rename accounts for. */
function explainStrays(
  walk: DiagnosisWalk,
  demands: MergedSchema,
  parent: MessagePlace,
  strays: Strays,
  missingKeys: string[],
): Iterable<string> {
  const value = parent.value as Fields;
  const missing = new Set(missingKeys);
  const claimed = new Set<string>();
  const unexplained: string[] = [];
  const isMeantAsIs = (place: MessagePlace, wanted: MergedSchema): boolean =>
    !(wanted.isForbidding || wanted.isUnconstrained) || walk.isAllowed(place);

  for (const [key, wanted] of strays) {
    const twin = demands.fieldsLike(key).find((field) => !hasField(value, field));
    const place = twin !== undefined && fieldPlace(parent, key, value[key]);
    if (!place || isMeantAsIs(place, wanted)) {
      if (wanted.isForbidding || missing.size > 0) unexplained.push(key);
      continue;
    }
    const found = fault('lookalike-field', `${unread(walk)}.`, `Rename it to ${twin}.`);
    if (missing.delete(twin) || wanted.isForbidding) walk.reject(place, found);
    else walk.flag(place, found);
    claimed.add(twin);
  }
  if (unexplained.length === 0) return missing;

  const absent = [...missing];
  for (const [field, { isForbidding }] of demands.fields) {
    if (!(isForbidding || hasField(value, field) || claimed.has(field))) absent.push(field);
  }
  const fits = (key: string, field: string): boolean =>
    walk.canRead(fieldPlace(parent, key, value[key])) && demands.ofKey(field).accepts(value[key]);
  const resembling = resemblingPairs(unexplained, absent, fits);
  for (const key of unexplained) {
    const [wanted = MergedSchema.NONE, similar] = [strays.get(key), resembling.get(key)];
    const place = fieldPlace(parent, key, value[key]);
    if (similar !== undefined && !isMeantAsIs(place, wanted) && missing.delete(similar)) {
      const message = `${unread(walk)}, and ${similar} is missing.`;
      walk.reject(place, fault('renamed-field', message, `Rename it to ${similar}.`));
    } else if (wanted.isForbidding) {
      // Findings are counted and shared by their group, which must not spell out somebody's name.
      place.isEntry = similar === undefined && !isFieldName(key, demands.fields.keys());
      walk.reject(place, extraField(walk, similar));
    }
  }
  return missing;
}

function explainNames(
  walk: DiagnosisWalk,
  demands: MergedSchema,
  parent: MessagePlace,
  keys: string[],
): void {
  for (const { propertyNames } of demands.parts) {
    if (!propertyNames) continue;
    for (const key of keys.filter((name) => !accepts(propertyNames, name))) {
      const isMasked = walk.masks?.hasMaskedKey(parent, key);
      if (isMasked && hiddenByMask(propertyNames, '').length > 0) continue;
      const fix = `Use a key that matches ${show(propertyNames.source)}.`;
      walk.reject(
        entryPlace(parent, key, key),
        fault('invalid-key', 'is not an allowed key.', fix),
      );
    }
  }
}

/** Explains an object: first its keys, where a rename is one stray and one missing, then its values. */
export function visitFields(
  walk: DiagnosisWalk,
  demands: MergedSchema,
  parent: MessagePlace,
): void {
  const value = parent.value as Fields;
  const keys = Object.keys(value);
  const { fields } = demands;
  const unevaluated = demands.ofUnevaluated(value);
  let strays: Strays | undefined;
  const maskedFields = new Set<string>();
  for (const key of keys) {
    if (fields.has(key) || value[key] === undefined) continue;
    if (walk.masks?.hasMaskedKey(parent, key)) {
      const meant = [...fields.keys()].filter((field) => mayStandFor(key, field));
      for (const field of meant) maskedFields.add(field);
      if (meant.length > 0 || demands.parts.some(hasHiddenKeyPattern)) continue;
    }
    const stated = demands.ofKey(key);
    (strays ??= new Map()).set(key, stated === MergedSchema.NONE ? unevaluated : stated);
  }

  // Redaction may remove a field as well as mask it.
  const missing = missingFields(demands, value).filter(
    (key) => !maskedFields.has(key) && !walk.isUnchecked(fieldPlace(parent, key, undefined)),
  );
  if (parent.outline?.unnamed) {
    const { isForbidding, isUnconstrained } = demands.ofUnnamed;
    const mayBeSoleWrapper = isUnconstrained && !parent.parent && demands.required.size === 0;
    const isEntangled = missing.length > 0 || (isForbidding && !!strays) || mayBeSoleWrapper;
    walk.leaveUnnamed(demands, parent, !isEntangled);
  }
  if (strays && !parent.parent) {
    if (reportWrapper(walk, demands, parent, strays, missing.length > 0)) return;
    flagSoleWrapper(walk, demands, parent, strays);
  }
  for (const key of strays ? explainStrays(walk, demands, parent, strays, missing) : missing) {
    reportMissing(walk, demands, parent, key);
  }
  explainNames(walk, demands, parent, keys);

  for (const key of keys) {
    const member = value[key];
    if (member === undefined || member === SOUND) continue;
    const field = fields.get(key);
    const stray = field ? undefined : strays?.get(key);
    if (field) walk.visit(field, fieldPlace(parent, key, member, !demands.required.has(key)));
    else if (stray && !stray.isForbidding) walk.visit(stray, entryPlace(parent, key, member));
  }
}
