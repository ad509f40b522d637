import { randomUUID } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileError } from './read-document.ts';

/** Writes `file`, and its folder, so that a reader sees the old content or the new, never a part. */
export function writeAtomically(file: string, content: string | Uint8Array): void {
  const draft = join(dirname(file), `.${randomUUID()}.tmp`);
  try {
    mkdirSync(dirname(file), { recursive: true });
    try {
      writeFileSync(draft, content);
      renameSync(draft, file);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch (error) {
    throw fileError(file, error);
  }
}
