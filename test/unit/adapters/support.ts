import { createRequire } from 'node:module';
import { join } from 'node:path';
import { z } from 'zod';
import { contract, createRecorder } from '../../../src/entries/index.ts';
import { replay } from '../../../src/checks/replay/replay.ts';
import { isError } from '../../../src/model/finding.ts';
import { folderWith } from '../../support/folder.ts';
import { QUOTE_SCHEMAS, recorded, recordedRoutes } from '../../support/recording.ts';

export const Request = z.object({ sku: z.string(), dryRun: z.boolean().optional() });
export const Price = z.object({ price: z.number() });
export const quote = contract('quote', { request: Request, response: Price });

export const ruledQuote = contract(
  'quote',
  { request: Request, response: Price },
  { rules: [{ rule: 'self.price == size(request.sku)', message: 'It is for another sku' }] },
);

/** `.ci/check-oldest` runs these tests on older versions, which lack some features. */
export const majorOf = (name: string): number =>
  Number.parseInt(createRequire(import.meta.url)(`${name}/package.json`).version);

export const MISSPELT = { sku: 'a', dry_run: true };
export const FIX = 'Rename it to dryRun.';

/** A real recorder, and what it wrote, replayed against the schemas that `billing` publishes. */
export function recording() {
  const cwd = folderWith({ ...QUOTE_SCHEMAS, 'pacts/.keep': '' });
  const dir = join(cwd, 'traffic');
  const recorder = createRecorder({ dir });
  return {
    recorder,
    lines: () => recorder.close().then(() => recorded(dir)),
    routes: () => recorder.close().then(() => recordedRoutes(dir)),
    replayed: async () => {
      await recorder.close();
      const folders = { pacts: join(cwd, 'pacts'), schemas: join(cwd, 'schemas') };
      const { messages, unmatched, groups } = await replay(dir, folders);
      return { messages, unmatched, groups: groups.map(({ path, code }) => `${path} ${code}`) };
    },
  };
}

/** Keeps a verification away from the repository's own folders. */
export function projectWith(files: Record<string, unknown> = {}) {
  const cwd = folderWith({ 'pacts/.keep': '', 'prompt.md': 'Quote.', ...files });
  const at = (name: string) => join(cwd, name);
  const folders = { pacts: at('pacts'), schemas: at('schemas'), cache: at('cache') };
  return { folders, inputs: [at('prompt.md')] };
}

/** The errors of a report, each as its type, its path and its code. */
export const errorsOf = ({ interactions }): string[] =>
  interactions.flatMap(({ type, findings }) =>
    findings.filter(isError).map(({ path, code }) => `${type} ${path} ${code}`),
  );
