// How a test file signs its interactions, under a runner for which we have no adapter.

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { slashedPath } from '../../../support/files/file-name.ts';

const PREFIX = 'file:';
const UNKNOWN_FILE = 'testing';

export const fileWriter = (file: string | undefined, folder: string): string =>
  file === undefined ? UNKNOWN_FILE : PREFIX + slashedPath(folder, file);

/** Whether `writer` takes over from `earlier`: a file that was renamed or deleted, or had no name. */
export function succeeds(writer: string, earlier: string, folder: string): boolean {
  if (!writer.startsWith(PREFIX)) return false;
  if (!earlier.startsWith(PREFIX)) return earlier === UNKNOWN_FILE;
  return !existsSync(resolve(folder, earlier.slice(PREFIX.length)));
}
