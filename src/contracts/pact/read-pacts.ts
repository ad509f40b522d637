import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileError, readJson } from '../../support/files/read-document.ts';
import { within } from '../../support/input-error.ts';
import type { Pact } from './model.ts';
import { parsePact } from './parse-pact.ts';
import { writeUnwritten } from './unwritten.ts';

export interface ReadOptions {
  /** A path that does not exist holds nothing. By default it is an InputError. */
  optional?: boolean;
}

/** The names in a folder, sorted, without hidden ones. Undefined when `path` is a file. */
export function namesIn(path: string, { optional }: ReadOptions = {}): string[] | undefined {
  writeUnwritten();
  try {
    if (!statSync(path).isDirectory()) return undefined;
    return readdirSync(path)
      .filter((name) => !name.startsWith('.'))
      .toSorted();
  } catch (error) {
    if (optional && (error as NodeJS.ErrnoException).code === 'ENOENT') return [];
    throw fileError(path, error);
  }
}

export function readPact(file: string): Pact {
  const document = readJson(file);
  return { ...within(file, () => parsePact(document)), file };
}

/** The file `path`, or the JSON files of the folder `path`. */
export function pactFiles(path: string, options?: ReadOptions): string[] {
  const names = namesIn(path, options)?.filter((name) => /\.json$/i.test(name));
  return names?.map((name) => join(path, name)) ?? [path];
}

/** Reads one pact file, or every JSON file in a folder. */
export function readPacts(path: string, options?: ReadOptions): Pact[] {
  return pactFiles(path, options).map(readPact);
}
