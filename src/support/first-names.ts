import { opendirSync } from 'node:fs';

/** The first names in a folder, at a cost that does not grow with it. */
export function firstNames(path: string, most: number): string[] {
  const folder = opendirSync(path);
  try {
    const names: string[] = [];
    for (let entry; names.length < most && (entry = folder.readSync());) names.push(entry.name);
    return names;
  } finally {
    folder.closeSync();
  }
}
