import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, run } from './cli.ts';
import { folderWith } from './folder.ts';

/** A folder in which `agent-pact`, as built, and its companions can be imported. */
export function projectWith(files: Record<string, unknown> = {}): string {
  const folder = folderWith({ 'package.json': { type: 'module' }, ...files });
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules/agent-pact'));
  for (const name of ['zod', 'vitest', '@types']) {
    symlinkSync(join(ROOT, 'node_modules', name), join(folder, 'node_modules', name));
  }
  return folder;
}

/** Compiles the TypeScript project in `folder`. */
export const tsc = (folder: string) => run(join(ROOT, 'node_modules/.bin/tsc'), ['-p', folder]);
