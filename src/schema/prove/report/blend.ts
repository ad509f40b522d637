import { isObject, type Json } from '../../../support/json.ts';
import { pointerKeys } from '../../../support/pointer.ts';

function blendAt(
  witness: Json | undefined,
  example: Json | undefined,
  kept: string[][],
): Json | undefined {
  if (kept.some((keys) => keys.length === 0)) return witness;
  if (kept.length === 0) return example === undefined ? witness : example;
  const below = (key: string): string[][] =>
    kept.flatMap(([first, ...rest]) => (first === key ? [rest] : []));
  if (Array.isArray(witness) && Array.isArray(example)) {
    return witness.map(
      (item, index) => blendAt(item, example[index] ?? example[0], below(String(index))) as Json,
    );
  }
  if (!isObject(witness) || !isObject(example)) return witness;
  const [own, borrowed] = [new Map(Object.entries(witness)), new Map(Object.entries(example))];
  const fields = [...new Set([...own.keys(), ...borrowed.keys()])].map((key) => [
    key,
    blendAt(own.get(key), borrowed.get(key), below(key)),
  ]);
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined)) as Json;
}

/** A message like `example`, except that at the `paths` it is as `witness` is. */
export function blend(witness: Json, example: Json, paths: readonly string[]): Json {
  return blendAt(witness, example, paths.map(pointerKeys)) as Json;
}
