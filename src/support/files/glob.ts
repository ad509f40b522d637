import { existsSync } from 'node:fs';
import { isAbsolute, join, posix, resolve } from 'node:path';
import { convertPathToPattern, glob, type GlobOptions } from 'tinyglobby';
import { InputError } from '../input-error.ts';
import { slashedPath } from './file-name.ts';

/**
 * The files that a path or a glob means, relative to `folder` and with slashes. The search starts
 * as far up as the glob reaches: from below, tinyglobby takes `../**` to leave out `folder` itself.
 */
export async function findFiles(
  given: string,
  folder: string,
  {
    ignore = [],
    ...options
  }: Pick<GlobOptions, 'dot' | 'expandDirectories'> & { ignore?: string[] },
): Promise<string[]> {
  function patternOf(text: string): string {
    const isPath = existsSync(resolve(folder, text));
    if (!isPath && !isAbsolute(text)) return posix.normalize(text);
    const path = slashedPath(folder, resolve(folder, text)) || '.';
    return isPath ? convertPathToPattern(path) : path;
  }
  // Such a choice would match nothing, and the others would hide that.
  if (/[{,(|]\.\.[/,})|]/.test(given)) {
    throw new InputError(
      `"${given}" has .. among its choices. Give that one as a glob of its own.`,
    );
  }
  const [, up = '', pattern] = /^((?:\.\.(?:\/|$))*)(.*)$/s.exec(patternOf(given))!;
  const cwd = resolve(folder, up);
  const down = convertPathToPattern(slashedPath(cwd, folder) || '.');
  const matches = await glob(pattern || '.', {
    ...options,
    cwd,
    ignore: ignore.map((each) =>
      each.startsWith('**') ? each : posix.join(down, patternOf(each)),
    ),
  });
  return matches.map((file) => slashedPath(folder, join(cwd, file)));
}
