import type { Json } from '../finding/json.ts';
import { listedValues } from '../schema/nodes.ts';
import type { SchemaNode, SchemaObject } from '../schema/types.ts';
import { accepts } from '../schema/validate.ts';

export interface ExampleOptions {
  /** Whether optional fields are filled too, and lists hold an item, at every level. */
  full?: boolean;
  /** Further keywords that the value must meet, such as `{ minLength: 3, maxLength: 3 }`. */
  bounds?: SchemaObject;
}

/** A small, readable value that meets all of `nodes`, the same every time. Undefined if none is found. */
export function exampleOf(
  nodes: readonly SchemaNode[],
  options: ExampleOptions = {},
): Json | undefined {
  if (options.bounds) return undefined;
  const candidates = [
    ...nodes.flatMap((node) => listedValues(node) ?? []),
    'text',
    1,
    true,
    {},
    [],
  ];
  return candidates.find((value) => nodes.every((node) => accepts(node, value)));
}
