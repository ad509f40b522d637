import { isComposite } from '../../support/json.ts';
import { mapValues } from '../../support/lists.ts';
import { PointerTree } from '../pointer-tree.ts';
import { parseNoting, stringifyAsRead, withNotesOf } from '../../support/numerals.ts';

function pickBy(value: unknown, wanted: PointerTree | undefined): unknown {
  if (!wanted) return undefined;
  if (!isComposite(value)) return value;
  if (wanted.isNamed || 'toJSON' in (value as object)) return parseNoting(stringifyAsRead(value));
  if (Array.isArray(value))
    return withNotesOf(
      value,
      value.map((item, index) => pickBy(item, wanted.at(index))),
    );
  const fields = value as Record<string, unknown>;
  return withNotesOf(
    fields,
    mapValues(fields, (field, key) => pickBy(field, wanted.at(key))),
  );
}

/** Makes copies of bodies with only these places, which stay as they are when a handler changes its own. */
export function picker(places: readonly string[]): (body: unknown) => unknown {
  const wanted = PointerTree.of(places);
  return (body) => pickBy(body, wanted);
}
