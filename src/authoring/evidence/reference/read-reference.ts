import { readDocument, refuseDeepNesting } from '../../../support/files/read-document.ts';
import { InputError, within } from '../../../support/input-error.ts';
import { isObject, type Json, type JsonObject } from '../../../support/json.ts';
import { inTextOrder } from '../../../support/lists.ts';
import { didYouMean } from '../../../support/resemblance.ts';
import { canonicalHash } from '../../../support/canonical.ts';
import { Documents } from './documents.ts';
import { Graphs } from './graphs.ts';
import { Notes } from './notes.ts';
import { readOpenApi } from './openapi.ts';
import { type ApiReading, textOf } from './reading.ts';
import { SchemaReader } from './schema-reader.ts';
import { readSeed } from './seed.ts';
import type { ApiReference } from './types.ts';

/** A reference, with what the rules and the calls need beside it. */
export interface Api {
  reference: ApiReference;
  hash: string;
  notes: Notes;
  graphs: Graphs;
  /** The document, if it is a seed. */
  seed: JsonObject | undefined;
  /** Whether operations were left out on request. */
  isNarrowed: boolean;
}

function readerOf(root: Json): typeof readOpenApi {
  if (root === null) throw new InputError('is empty');
  if (isObject(root)) {
    const version = textOf(root.openapi);
    if (/^3(\.[01](\.|$)|$)/.test(version)) return readOpenApi;
    if (root.swagger !== undefined) {
      throw new InputError(
        `is Swagger 2, and evidence reads OpenAPI 3.0 and 3.1. Convert it first: npx swagger2openapi FILE -o openapi.yaml`,
      );
    }
    if (version) throw new InputError(`is OpenAPI ${version}. Convert it to 3.0 or 3.1.`);
    if (root.operations !== undefined) return readSeed;
  }
  throw new InputError('has neither "openapi", as OpenAPI has, nor "operations", as a seed has');
}

/** Reads an OpenAPI document or a seed, from a file or as parsed. */
export async function readReference(
  source: string | object,
  only: readonly string[],
): Promise<Api> {
  const file = typeof source === 'string' ? source : 'the document';
  const root = (
    typeof source === 'string' ? await readDocument(source) : refuseDeepNesting(source as Json)
  ) as JsonObject;
  const read = within(file, () => readerOf(root));
  const notes = new Notes();
  const documents = new Documents(root, file, notes);
  await documents.loadReferenced();
  const names = new Set<string>();
  const isNarrowed = only.length > 0;
  const reading: ApiReading = {
    documents,
    notes,
    schemas: new SchemaReader(documents, notes, /^3(\.0|$)/.test(textOf(root.openapi))),
    wants: (name) => names.add(name) && (!isNarrowed || only.includes(name)),
    defineAll(named, define) {
      if (!isNarrowed) for (const name of Object.keys(named).toSorted()) define(name, named[name]);
    },
  };
  return within(file, () => {
    const reference = read(root, reading);
    const stray = only.find((name) => !names.has(name));
    if (stray !== undefined) {
      throw new InputError(`has no operation ${stray}.${didYouMean(stray, names)}`);
    }
    reference.operations.sort((a, b) =>
      inTextOrder(`${a.path} ${a.method}`, `${b.path} ${b.method}`),
    );
    for (const { parameters } of reference.operations) {
      parameters.sort((a, b) => inTextOrder(a.in, b.in) || inTextOrder(a.name, b.name));
    }
    const graphs = new Graphs(reference, notes);
    const seed = read === readSeed ? root : undefined;
    return { reference, hash: canonicalHash(reference), notes, graphs, seed, isNarrowed };
  });
}
