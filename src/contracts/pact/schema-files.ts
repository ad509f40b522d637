import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from './read-pacts.ts';

/** The files that are named, and the `*.schema.*` files in and below the folders. */
export function schemaFilesAt(paths: readonly string[]): string[] {
  const searched = new Set<string>();
  function filesAt(path: string, isNamed: boolean): string[] {
    const names = path === '-' ? undefined : namesIn(path, { optional: !isNamed });
    if (!names) return isNamed || /\.schema\.(json|ya?ml)$/i.test(path) ? [path] : [];
    // A link may lead back to a folder above it.
    if (names.length === 0 || searched.has(realpathSync(path))) return [];
    searched.add(realpathSync(path));
    return names.flatMap((name) =>
      name === 'node_modules' ? [] : filesAt(join(path, name), false),
    );
  }
  return [...new Set(paths.flatMap((path) => filesAt(path, true)))];
}
