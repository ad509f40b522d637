import { join } from 'node:path';
import type { InferredRoute } from '../../../evidence/infer/inference.ts';
import { asPacts, asPublished } from '../../../evidence/infer/to-contracts.ts';
import { writeViews } from '../../../generate/write-views.ts';
import { generateZod } from '../../../generate/zod/generate-zod.ts';
import { writePublished } from '../../../pact/published-files.ts';
import { savePact } from '../../../pact/write/save-pact.ts';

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
