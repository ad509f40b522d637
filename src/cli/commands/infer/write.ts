import { join } from 'node:path';
import type { InferredRoute } from '../../../authoring/infer/inference.ts';
import { asPacts, asPublished } from '../../../authoring/infer/to-contracts.ts';
import { writeViews } from '../../../authoring/generate/write-views.ts';
import { generateZod } from '../../../authoring/generate/zod/generate-zod.ts';
import { writePublished } from '../../../contracts/pact/published-files.ts';
import { savePact } from '../../../contracts/pact/write/save-pact.ts';

export type Format = 'json-schema' | 'zod' | 'pact';

/** Gives the files that it wrote. */
export function write(routes: InferredRoute[], format: Format, folder: string): string[] {
  // An empty package would replace what earlier traffic gave.
  if (routes.length === 0) return [];
  if (format === 'json-schema') return writePublished(folder, asPublished(routes));
  if (format === 'pact') {
    return asPacts(routes).map(([pair, interactions]) =>
      savePact(folder, pair, 'command', interactions),
    );
  }
  const { files } = writeViews(folder, generateZod({ published: asPublished(routes) }));
  return files.map((file) => join(folder, file));
}
