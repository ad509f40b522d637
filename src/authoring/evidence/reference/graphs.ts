import { pointerKeys, valueAt } from '../../../support/pointer.ts';
import { annotation } from '../../../schema/field-table.ts';
import { MergedSchema } from '../../../schema/diagnosis/merged-schema.ts';
import { conjuncts, memoized, reachableNodes } from '../../../schema/nodes.ts';
import { resolveSchema } from '../../../schema/resolve.ts';
import type { JsonSchema, SchemaNode, SchemaObject } from '../../../schema/types.ts';
import type { Notes } from './notes.ts';
import { definitionRef } from './schema-reader.ts';
import { type ApiReference, type Location, LOCATIONS, type Operation } from './types.ts';

export type Direction = 'request' | 'response';

/** The annotation of the fields that do not travel in a direction. */
const ABSENT_FROM = { request: 'readOnly', response: 'writeOnly' } as const;

/** An operation's parameters in each place that has any, as the schema of one object. */
export const parameterSchemas = memoized(({ parameters }: Operation) => {
  const schemas = new Map<Location, SchemaObject>();
  for (const place of LOCATIONS) {
    const here = parameters.filter((parameter) => parameter.in === place);
    if (here.length === 0) continue;
    schemas.set(place, {
      type: 'object',
      properties: Object.fromEntries(here.map(({ name, schema }) => [name, schema])),
      required: here.filter(({ required }) => required).map(({ name }) => name),
    });
  }
  return schemas;
});

/** `required` holds only in the direction in which a field travels. Gives the annotations that mattered. */
function releaseFields(nodes: Iterable<SchemaNode>, annotations: readonly string[]): Set<string> {
  const used = new Set<string>();
  for (const node of nodes) {
    if (!node.required && !node.allOf) continue;
    const parts = conjuncts(node);
    function travels(key: string): boolean {
      const fields = parts.flatMap(({ properties }) => properties?.get(key) ?? []);
      const marks = annotations.filter((mark) =>
        fields.some((field) => annotation(field, mark) === true),
      );
      for (const mark of marks) used.add(mark);
      return marks.length === 0;
    }
    // What others refer to must go on meaning the same for them.
    const own = [node, ...(node.allOf ?? []).filter(({ isReferenced }) => !isReferenced)];
    for (const part of own) if (part.required) part.required = part.required.filter(travels);
  }
  return used;
}

type Graph = ReadonlyMap<JsonSchema, SchemaNode>;

/** The reference's schemas as nodes. One graph serves all operations, so each is read once. */
export class Graphs {
  /** Requires neither read-only nor write-only fields, as suits an example. */
  readonly lenient: Graph;
  readonly #bundle: SchemaObject;
  readonly #notes: Notes;
  readonly #directed: Partial<Record<Direction, Graph>> = {};

  constructor({ operations, $defs }: ApiReference, notes: Notes) {
    const used = operations.flatMap((operation) => [
      ...parameterSchemas(operation).values(),
      operation.body?.schema ?? true,
      ...Object.values(operation.responses).map(({ schema }) => schema ?? true),
    ]);
    const defined = Object.keys($defs).map((name) => ({ $ref: definitionRef(name) }));
    // `prefixItems` only holds them side by side, so that all resolve together.
    this.#bundle = { $defs, prefixItems: [...used, ...defined] };
    this.#notes = notes;
    const { graph, released } = this.#resolve(Object.values(ABSENT_FROM));
    this.lenient = graph;
    // A direction needs a graph of its own only if it requires a field that this one has released.
    if (!released.has(ABSENT_FROM.response)) this.#directed.request = graph;
    if (!released.has(ABSENT_FROM.request)) this.#directed.response = graph;
  }

  /** What a schema asks of a request or of a response. Without one, nothing is asked. */
  mergedOf(schema: JsonSchema | undefined, direction: Direction): MergedSchema {
    if (schema === undefined) return MergedSchema.NONE;
    this.#directed[direction] ??= this.#resolve([ABSENT_FROM[direction]]).graph;
    return MergedSchema.NONE.and(this.#directed[direction].get(schema) ?? resolveSchema(schema));
  }

  /** The place in the document that a node's pointer, or one below it, stands for. */
  originOf(pointer: string): string {
    for (let end = pointer.length; end > 0; end = pointer.lastIndexOf('/', end - 1)) {
      const origin = this.#notes.originOf(valueAt(this.#bundle, pointer.slice(0, end)));
      if (origin === undefined) continue;
      // Lists were sorted, so only the keyword is sure to be there.
      const [keyword] = pointerKeys(pointer.slice(end));
      return keyword === undefined ? origin : `${origin}/${keyword}`;
    }
    return '';
  }

  #resolve(annotations: readonly string[]): { graph: Graph; released: Set<string> } {
    const nodes = reachableNodes(resolveSchema(this.#bundle));
    const released = releaseFields(nodes, annotations);
    return { graph: new Map(Array.from(nodes, (node) => [node.source, node])), released };
  }
}
