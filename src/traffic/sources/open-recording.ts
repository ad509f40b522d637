import { closeSync, fstatSync, openSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { firstNames } from '../../support/first-names.ts';
import { readHead, type Recording } from './list-recordings.ts';

/** A renamed file is looked for among so many, so that a folder that is being emptied costs little. */
const MAX_SEARCHED = 500;

/** Undefined unless the file at `path` is the one that was listed. */
function openIfSame(
  path: string,
  { inode, head }: NonNullable<Recording['identity']>,
): number | undefined {
  if (statSync(path, { throwIfNoEntry: false })?.ino !== inode) return undefined;
  const descriptor = openSync(path, 'r');
  const isSame =
    fstatSync(descriptor).ino === inode &&
    readHead(descriptor, head.length).toString('latin1') === head;
  if (isSame) return descriptor;
  closeSync(descriptor);
  return undefined;
}

function* placesOf(file: string): Generator<string> {
  yield file;
  for (const name of firstNames(dirname(file), MAX_SEARCHED)) yield join(dirname(file), name);
}

/** Opens the very file that was listed, even if a rotation has renamed it within its folder since. */
export function openRecording({ file, identity }: Pick<Recording, 'file' | 'identity'>): number {
  if (!identity) return openSync(file, 'r');
  for (const path of placesOf(file)) {
    const descriptor = openIfSame(path, identity);
    if (descriptor !== undefined) return descriptor;
  }
  throw new Error('was deleted, moved or overwritten before all of it was read');
}
