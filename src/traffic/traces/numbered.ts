// Attributes such as `llm.tools.0.tool.name`, which together are one list.

import { MAX_NESTING } from '../../support/json.ts';
import { obtain } from '../../support/lists.ts';
import { type Attributes, byNames } from './attributes.ts';
import { setField } from './payloads.ts';

/** What a value takes besides its text. */
const VALUE_BYTES = 30;

/** How values nest. A number is the place of one value among them. */
type Shape = number | { isList: boolean; parts: [key: string, shape: Shape][] };

type Tree = Map<string, Tree | number>;

interface Layout {
  names: string[];
  shape: Shape;
}

function shapeOf(tree: Tree | number, isTop = false): Shape {
  if (typeof tree === 'number') return tree;
  const parts = [...tree].map(([key, inner]): [string, Shape] => [key, shapeOf(inner)]);
  const isList = isTop || parts.every(([key]) => /^\d+$/.test(key));
  return { isList, parts: isList ? parts.sort(([a], [b]) => Number(a) - Number(b)) : parts };
}

function layoutOf(all: Iterable<string>, prefix: string): Layout {
  const names = [...all].filter((name) => name.startsWith(prefix));
  const root: Tree = new Map();
  for (const [place, name] of names.entries()) {
    const keys = name.slice(prefix.length).split('.', MAX_NESTING);
    const last = keys.pop() as string;
    let node: Tree | number = root;
    for (const key of keys) if (typeof node !== 'number') node = obtain(node, key, () => new Map());
    if (typeof node !== 'number') node.set(last, place);
  }
  return { names, shape: shapeOf(root, true) };
}

function build(shape: Shape, values: unknown[]): unknown {
  if (typeof shape === 'number') return values[shape];
  if (shape.isList) return shape.parts.map(([, inner]) => build(inner, values));
  const fields = {};
  for (const [key, inner] of shape.parts) setField(fields, key, build(inner, values));
  return fields;
}

/** The list is made only if it is asked for. */
export class Numbered {
  readonly #shape: Shape;
  readonly #values: unknown[];

  constructor(shape: Shape, values: unknown[]) {
    this.#shape = shape;
    this.#values = values;
  }

  get size(): number {
    return this.#values.reduce<number>((size, value) => size + VALUE_BYTES + sizeOf(value), 0);
  }

  toList(): unknown {
    return build(this.#shape, this.#values);
  }
}

/** Finds the attributes whose names begin with `prefix`. */
export function numbered(
  prefix: string,
): (span: { attributes: Attributes }) => Numbered | undefined {
  const layoutFor = byNames((names) => layoutOf(names.keys(), prefix));
  return ({ attributes }) => {
    const { names, shape } = layoutFor(attributes);
    if (names.length === 0) return undefined;
    return new Numbered(
      shape,
      names.map((name) => attributes.get(name)),
    );
  };
}

/** Roughly the bytes that an attribute's value holds. */
export function sizeOf(value: unknown): number {
  if (typeof value === 'string') return value.length;
  if (typeof value !== 'object' || value === null) return 0;
  if (value instanceof Numbered) return value.size;
  let size = VALUE_BYTES;
  if (Array.isArray(value)) for (const item of value) size += VALUE_BYTES + sizeOf(item);
  else for (const key in value) size += VALUE_BYTES + key.length + sizeOf((value as never)[key]);
  return size;
}
