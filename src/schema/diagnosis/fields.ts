import { JSON_TYPES } from '../keywords.ts';
import { isUnconstrained, namedFieldNodes, possibleTypes } from '../nodes.ts';
import type { SchemaNode } from '../types.ts';
import { accepts } from '../validate.ts';
import { fault, show } from './fault.ts';
import { lookalikePairs, resemblingPairs } from './renames.ts';
import { entrySpot, fieldSpot, type Spot, type Walk } from './walk.ts';
import { describeExpected } from './wrong-type.ts';

type Fields = Record<string, unknown>;

const isForbidding = (node: SchemaNode): boolean => possibleTypes(node).length === 0;
const holds = (value: Fields, key: string): boolean =>
  Object.hasOwn(value, key) && value[key] !== undefined;

/** The schemas that all of `parts` together give to the field `key`. */
function fieldNodes(parts: readonly SchemaNode[], key: string): SchemaNode[] {
  const found: SchemaNode[] = [];
  for (const part of parts) {
    const named = namedFieldNodes(part, key);
    if (named.length > 0) found.push(...named);
    else if (part.additionalProperties) found.push(part.additionalProperties);
  }
  return found.length > 0 ? found : parts.flatMap((part) => part.unevaluatedProperties ?? []);
}

function missingFields(parts: readonly SchemaNode[], value: Fields): Set<string> {
  const missing = new Set<string>();
  for (const { required = [], dependentRequired = [] } of parts) {
    for (const key of required) if (!holds(value, key)) missing.add(key);
    for (const [trigger, needed] of dependentRequired) {
      if (!holds(value, trigger)) continue;
      for (const key of needed) if (!holds(value, key)) missing.add(key);
    }
  }
  return missing;
}

function reportMissing(walk: Walk, parts: readonly SchemaNode[], parent: Spot, key: string): void {
  const nodes = fieldNodes(parts, key);
  const types = JSON_TYPES.filter((type) => nodes.every((n) => possibleTypes(n).includes(type)));
  const isTelling = types.length > 0 && types.length < JSON_TYPES.length;
  const fix = `Add ${key}${isTelling ? `: ${describeExpected(nodes, types)}` : ''}.`;
  const message = `is missing, and ${walk.reader} needs it.`;
  walk.reject(fieldSpot(parent, key, undefined), fault('missing-field', message, fix));
}

/** Reports undeclared keys and missing fields together, since a rename is one of each. */
function explainKeys(
  walk: Walk,
  parts: readonly SchemaNode[],
  parent: Spot,
  strays: string[],
): void {
  const value = parent.value as Fields;
  const missing = missingFields(parts, value);
  if (strays.length > 0) {
    const declared = parts.flatMap(({ properties = [] }) => [...properties]);
    const usable = declared.filter(([key, field]) => !holds(value, key) && !isForbidding(field));
    const absent = [...new Set([...missing, ...usable.map(([key]) => key)])];
    const alike = lookalikePairs(strays, absent);
    const claimed = new Set(alike.values());
    const resembling = resemblingPairs(
      strays.filter((key) => !alike.has(key)),
      absent.filter((field) => !claimed.has(field)),
      (key, field) => fieldNodes(parts, field).every((node) => accepts(node, value[key])),
    );
    const unread = `is not a field that ${walk.reader} reads.`;

    for (const key of strays) {
      const spot = fieldSpot(parent, key, value[key]);
      const nodes = fieldNodes(parts, key);
      const isRefused = nodes.some(isForbidding);
      const isEntry = !isRefused && !nodes.every(isUnconstrained);
      const [twin, similar] = [alike.get(key), resembling.get(key)];
      const isMeantAsIs = isEntry || walk.isAllowed(spot);
      if (twin !== undefined && !isMeantAsIs) {
        const found = fault('lookalike-field', unread, `Rename it to ${twin}.`);
        if (missing.delete(twin) || isRefused) walk.reject(spot, found);
        else walk.flag(spot, found);
      } else if (similar !== undefined && !isMeantAsIs && missing.delete(similar)) {
        const message = `is not a field that ${walk.reader} reads, and ${similar} is missing.`;
        walk.reject(spot, fault('renamed-field', message, `Rename it to ${similar}.`));
      } else if (isRefused) {
        const hint = similar === undefined ? '' : ` If it means ${similar}, rename it.`;
        const fix = `Remove it before sending, or declare it in the schema.${hint}`;
        walk.reject(spot, fault('extra-field', unread, fix));
      }
    }
  }
  for (const key of missing) reportMissing(walk, parts, parent, key);
}

/** Explains an object: first its keys, then the values under them. */
export function visitFields(walk: Walk, parts: readonly SchemaNode[], parent: Spot): void {
  const value = parent.value as Fields;
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  const isRequired = (key: string): boolean =>
    parts.some(({ required }) => required?.includes(key));
  const isDeclared = (key: string): boolean => parts.some(({ properties }) => properties?.has(key));
  const strays = new Set(keys.filter((key) => !isDeclared(key) && !isRequired(key)));
  explainKeys(walk, parts, parent, [...strays]);

  for (const key of keys) {
    const isStray = strays.has(key);
    for (const { propertyNames } of parts) {
      if (!propertyNames || accepts(propertyNames, key)) continue;
      const fix = `Use a key that matches ${show(propertyNames.source)}.`;
      walk.reject(entrySpot(parent, key, key), fault('invalid-key', 'is not an allowed key.', fix));
    }
    const nodes = fieldNodes(parts, key);
    if (walk.isSound(nodes, value[key])) continue;
    if (!isStray) walk.visit(nodes, fieldSpot(parent, key, value[key], !isRequired(key)));
    else if (!nodes.some(isForbidding)) walk.visit(nodes, entrySpot(parent, key, value[key]));
  }
}
