import { mkdirSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileError } from './read-document.ts';

function replace(file: string, content: string | Uint8Array, mode: number | undefined): void {
  const draft = join(dirname(file), `.${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
  try {
    writeFileSync(draft, content, { mode, flag: 'wx' });
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}

/**
 * Writes `file`, and its folder, so that a reader sees the old content or the new, never a part.
 * A link stays a link, and a file that only its owner could read stays so.
 */
export function writeAtomically(file: string, content: string | Uint8Array, mode?: number): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    const present = statSync(file, { throwIfNoEntry: false });
    if (!present) replace(file, content, mode);
    else if (present.isFile()) replace(realpathSync.native(file), content, present.mode & 0o777);
    // A pipe or a device, such as /dev/stdout, is written to and never replaced.
    else writeFileSync(file, content);
  } catch (error) {
    throw fileError(file, error);
  }
}
