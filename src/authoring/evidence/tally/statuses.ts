import { obtain } from '../../../support/lists.ts';
import { childPointer } from '../../../support/pointer.ts';
import { fieldTable } from '../../../schema/field-table.ts';
import { memoized } from '../../../schema/nodes.ts';
import type { JsonSchema, SchemaNode } from '../../../schema/types.ts';
import { parameterSchemas } from '../reference/graphs.ts';
import type { Api } from '../reference/read-reference.ts';
import type { Operation } from '../reference/types.ts';
import type { OperationTally } from './call-tally.ts';
import type { SchemaPlace } from '../../../traffic/places/schema-place.ts';

/** Where the calls gave a path several of these, the last counts. */
const STATUSES = ['unseen', 'confirmed', 'undocumented', 'contradicted'] as const;

export type FieldStatus = (typeof STATUSES)[number];

export interface FieldEvidence {
  /** `path`, `query`, `header`, `cookie`, `body`, or `response` and a status. */
  part: string;
  /** A JSON Pointer with `*` for items and record keys. */
  path: string;
  status: FieldStatus;
  /** How many values it rests on. */
  seen: number;
}

/** Past this, deeper places are listed only where a call came near: linked entities reach all the others. */
const MAX_LISTED_PLACES = 300;

/** Operations that refer to one schema share its paths. */
const documentedPaths = memoized((node: SchemaNode): readonly string[] => {
  const [target] = Object.keys(node.source).join() === '$ref' ? (node.allOf ?? []) : [];
  if (target) return documentedPaths(target);
  return [...new Set(fieldTable(node, MAX_LISTED_PLACES).map(({ path }) => path))];
});

/** Each field that is documented or that came, with what the calls showed of it. */
export function fieldStatuses(
  operation: Operation,
  tally: OperationTally | undefined,
  { graphs }: Api,
): FieldEvidence[] {
  const parts = new Map<string, Map<string, FieldEvidence>>();
  function mark(part: string, path: string, status: FieldStatus, seen: number): void {
    if (path === '' && status !== 'contradicted') return;
    const fields = obtain(parts, part, () => new Map<string, FieldEvidence>());
    const field = obtain(fields, path, () => ({ part, path, status, seen: 0 }));
    if (STATUSES.indexOf(status) > STATUSES.indexOf(field.status)) field.status = status;
    field.seen += seen;
  }
  function markPlace(part: string, place: SchemaPlace): void {
    const { path, seen, isContradicted, variants, schema } = place;
    // The items of a body that has no schema are walked only to reach their fields.
    if (schema.parts.length > 0) {
      mark(part, path, isContradicted ? 'contradicted' : seen > 0 ? 'confirmed' : 'unseen', seen);
    }
    for (const [chosen, variant] of variants) {
      // The table of documented fields stops where a schema recurs, and calls may go deeper.
      for (const key of chosen.fields.keys()) mark(part, childPointer(path, key), 'unseen', 0);
      variant.fields.forEach((inner) => markPlace(part, inner));
      variant.entries.forEach((inner) => markPlace(part, inner));
      variant.undeclared.forEach((stray) => mark(part, stray.path, 'undocumented', stray.seen));
    }
  }

  const documented: [string, JsonSchema | undefined][] = [
    ...parameterSchemas(operation),
    ['body', operation.body?.schema],
  ];
  for (const [status, { schema }] of Object.entries(operation.responses)) {
    documented.push([`response ${status}`, schema]);
  }
  for (const [part, schema] of documented) {
    const node = schema === undefined ? undefined : graphs.lenient.get(schema);
    for (const path of node ? documentedPaths(node) : []) mark(part, path, 'unseen', 0);
  }
  tally?.parts.forEach((place, part) => markPlace(part, place));
  return [...parts.values()].flatMap((fields) => [...fields.values()]);
}
