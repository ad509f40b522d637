import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileError, readJson } from '../../support/files/read-document.ts';
import { writeAtomically } from '../../support/files/write-file.ts';
import type { Finding } from '../../model/finding.ts';
import { InputError } from '../../support/input-error.ts';
import { refuseUnknownOptions } from '../../support/options.ts';

/** Files derived from schemas. */
export interface Views {
  generator: 'docs' | 'zod';
  /** Their text, by path inside the output folder. */
  files: Map<string, string>;
  findings: Finding[];
}

export interface WrittenViews {
  ok: boolean;
  files: string[];
  findings: Finding[];
}

const isInsideFolder = (file: unknown): file is string =>
  typeof file === 'string' && file.split(/[/\\]/).every((part) => /^[^.:]/.test(part));

function readManifest(file: string): string[] {
  const listed = existsSync(file) ? readJson(file) : [];
  if (Array.isArray(listed) && listed.every(isInsideFolder)) return listed;
  throw new InputError(
    `${file}: is not a list of generated files. Restore it from version control.`,
  );
}

/** By bytes, so that a file saved in another encoding is stale like any other edit. */
function isUpToDate(file: string, text = ''): boolean {
  if (!existsSync(file)) return false;
  try {
    // Git may have checked the file out with CRLF.
    const current = readFileSync(file, 'latin1').replaceAll('\r\n', '\n');
    return current === Buffer.from(text).toString('latin1');
  } catch (error) {
    throw fileError(file, error);
  }
}

/**
 * Brings a folder up to date, or with `check` only says what is stale. A manifest in the folder
 * lists the files that are ours: those are overwritten or removed, and no other is ever touched.
 */
export function writeViews(
  folder: string,
  views: Views,
  options: { check?: boolean } = {},
): WrittenViews {
  // A misspelt `check` would otherwise overwrite the views, and pass.
  refuseUnknownOptions('writeViews', options, ['check']);
  const manifest = join(folder, `.agent-pact-${views.generator}.json`);
  const ours = new Set(readManifest(manifest));
  const files = [...views.files.keys()].toSorted();
  const changed = files.filter((file) => !isUpToDate(join(folder, file), views.files.get(file)));
  const obsolete = [...ours].filter(
    (file) => !views.files.has(file) && existsSync(join(folder, file)),
  );

  if (options.check) {
    const stale = [...changed, ...obsolete].map((file): Finding => ({
      code: 'stale-view',
      severity: 'error',
      path: `/${file}`,
      message: views.files.has(file) ? 'does not match the schemas.' : 'is no longer generated.',
      fix: `Run agent-pact generate ${views.generator} without --check, and commit the result.`,
    }));
    return { ok: stale.length === 0, files, findings: [...stale, ...views.findings] };
  }

  const foreign = changed.find((file) => !ours.has(file) && existsSync(join(folder, file)));
  if (foreign !== undefined) {
    throw new InputError(
      `${join(folder, foreign)}: was not generated, so nothing was written. Move it, or choose another --out.`,
    );
  }
  const list = (names: string[]): void =>
    writeAtomically(manifest, `${JSON.stringify(names, null, 2)}\n`);
  // Listed before they are written, so that an interrupted run leaves nothing that looks foreign.
  list([...files, ...obsolete]);
  for (const file of changed) writeAtomically(join(folder, file), views.files.get(file) ?? '');
  for (const file of obsolete) rmSync(join(folder, file));
  list(files);
  return { ok: true, files, findings: views.findings };
}
