import { existsSync } from 'node:fs';
import { parseJson, readText } from '../../../support/files/read-document.ts';
import { InputError, within } from '../../../support/input-error.ts';
import { isObject } from '../../../support/json.ts';

/** What the first test imports, in versions that run on every supported Node. */
const NEEDED = { vitest: '^4.1.0', zod: '^4.6.0' };

interface ManifestChange {
  /** The new text of package.json, when it needs one. */
  text?: string;
  /** The packages that are new in it. */
  added: string[];
  testCommand: string;
}

const section = (value: unknown): Record<string, unknown> => (isObject(value) ? value : {});

/** Adds what the first test needs to a package.json, and changes nothing that is there. */
export function changeManifest(file: string): ManifestChange {
  const before = existsSync(file) ? readText(file) : '{\n  "private": true,\n  "type": "module"\n}';
  const manifest = within(file, () => parseJson(before));
  if (!isObject(manifest)) throw new InputError(`${file}: is not a JSON object`);

  const present = { ...section(manifest.dependencies), ...section(manifest.devDependencies) };
  const missing = Object.entries(NEEDED).filter(([name]) => !(name in present));
  const { test } = section(manifest.scripts);
  const hasTests = typeof test === 'string' && !test.includes('no test specified');
  const testCommand = !hasTests || test.includes('vitest run') ? 'npm test' : 'npx vitest run';
  if (hasTests && missing.length === 0) return { added: [], testCommand };

  const changed = {
    ...manifest,
    scripts: { ...section(manifest.scripts), test: hasTests ? test : 'vitest run' },
    devDependencies: { ...section(manifest.devDependencies), ...Object.fromEntries(missing) },
  };
  const indentation = /^[ \t]+/m.exec(before)?.[0] ?? '  ';
  const text = `${JSON.stringify(changed, null, indentation)}\n`;
  return { text, added: missing.map(([name]) => name), testCommand };
}
