import { isFieldName } from '../../support/field-name.ts';
import { isObject, jsonOrText } from '../../support/json.ts';
import { isWrapperKey } from '../lookalike-screen.ts';
import { hasField } from '../values.ts';
import { type Fault, fault } from './fault.ts';
import type { MergedSchema } from './merged-schema.ts';
import { fieldPlace, type MessagePlace } from './message-place.ts';
import type { DiagnosisWalk } from './walk.ts';

const parsed = (value: unknown): unknown => (typeof value === 'string' ? jsonOrText(value) : value);

/** A framework may wrap what a model has wrapped already. */
function holdsFields(demands: MergedSchema, inner: unknown): boolean {
  if (!isObject(inner)) return false;
  return Object.entries(inner).some(
    ([key, value]) =>
      demands.fieldsLike(key).length > 0 ||
      (isWrapperKey(key) && holdsFields(demands, parsed(value))),
  );
}

function wrapperFault({ reads }: DiagnosisWalk, { value }: MessagePlace): Fault {
  const move = typeof value === 'string' ? 'Parse its text, move the fields' : 'Move its fields';
  return fault(
    'wrapped-fields',
    `wraps the fields that ${reads} at the top level.`,
    `${move} up a level, and remove the wrapper.`,
  );
}

/**
 * Reports a message whose fields all stand one level too deep, as in `{"input": {…}}`. It then needs
 * no other finding.
 */
export function reportWrapper(
  walk: DiagnosisWalk,
  demands: MergedSchema,
  root: MessagePlace,
  strays: ReadonlyMap<string, MergedSchema>,
  lacksFields: boolean,
): boolean {
  const value = root.value as Record<string, unknown>;
  if (Object.keys(value).some((key) => demands.fields.has(key) && hasField(value, key)))
    return false;
  for (const [key, wanted] of strays) {
    if (!isWrapperKey(key)) continue;
    const place = fieldPlace(root, key, value[key]);
    const hasOwnSchema = !wanted.isForbidding && !wanted.isUnconstrained;
    if (hasOwnSchema || walk.isAllowed(place) || !walk.canRead(place)) continue;
    if (!holdsFields(demands, parsed(place.value))) continue;
    const found = wrapperFault(walk, place);
    if (lacksFields || wanted.isForbidding) walk.reject(place, found);
    else walk.flag(place, found);
    return true;
  }
  return false;
}

/**
 * Flags an object that is accepted only because its fields are optional, while they all stand under
 * one unknown key, as in `{"search": {…}}`. Any name may be real data, so this takes more evidence than
 * `reportWrapper`: the key stands alone, and most of what it holds are the reader's fields.
 */
export function flagSoleWrapper(
  walk: DiagnosisWalk,
  demands: MergedSchema,
  root: MessagePlace,
  strays: ReadonlyMap<string, MergedSchema>,
): void {
  const value = root.value as Record<string, unknown>;
  const [key, another] = Object.keys(value);
  if (key === undefined || another !== undefined || demands.required.size > 0) return;
  if (!strays.get(key)?.isUnconstrained || demands.fieldsLike(key).length > 0) return;
  const place = fieldPlace(root, key, value[key]);
  if (walk.isAllowed(place) || !walk.canRead(place)) return;
  // Findings are shared by their group, which must not spell out a key that is somebody's data.
  place.isEntry = !isFieldName(key, demands.fields.keys());
  const inner = parsed(place.value);
  const keys = isObject(inner) ? Object.keys(inner) : [];
  const read = keys.filter((name) => demands.fieldsLike(name).length > 0);
  if (read.length * 2 > keys.length) walk.flag(place, wrapperFault(walk, place));
}

/** Whether a missing field stands in the only member of its object, whatever that is called. */
export function standsOneLevelDown(
  walk: DiagnosisWalk,
  demands: MergedSchema,
  parent: MessagePlace,
  field: string,
): boolean {
  const value = parent.value as Record<string, unknown>;
  const [key, another] = Object.keys(value);
  if (key === undefined || another !== undefined || demands.fields.has(key)) return false;
  const inner = value[key];
  return walk.canRead(fieldPlace(parent, key, inner)) && isObject(inner) && hasField(inner, field);
}
