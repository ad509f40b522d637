import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../../../contracts/pact/read-pacts.ts';
import { parseJson, readText } from '../../../support/files/read-document.ts';
import { InputError, within } from '../../../support/input-error.ts';
import { isObject } from '../../../support/json.ts';

export type NodeRunner = 'vitest' | 'jest' | 'node:test';

/** What the first tests import, in versions that run on every supported Node. */
const VERSIONS = { vitest: '^4.1.0', zod: '^4.6.0' };

const SCRIPTS: Record<NodeRunner, RegExp> = {
  vitest: /\bvitest\b/,
  jest: /\bjest\b/,
  'node:test': /\b(?:node|tsx)\b.* --test\b/,
};

interface ManifestChange {
  /** The new text of package.json, when it needs one. */
  text?: string;
  /** The packages that are new in it. */
  added: string[];
  /** Its test script afterwards. */
  script: string;
}

type Section = Record<string, unknown>;

const section = (value: unknown): Section => (isObject(value) ? value : {});

function manifestText(folder: string): string {
  const file = join(folder, 'package.json');
  return existsSync(file) ? readText(file) : '{\n  "private": true,\n  "type": "module"\n}';
}

export function readManifest(folder: string): Section {
  const file = join(folder, 'package.json');
  const manifest = within(file, () => parseJson(manifestText(folder)));
  if (!isObject(manifest)) throw new InputError(`${file}: is not a JSON object`);
  return manifest;
}

const packagesOf = (manifest: Section): Section => ({
  ...section(manifest.dependencies),
  ...section(manifest.devDependencies),
});

function scriptOf(manifest: Section): string | undefined {
  const { test } = section(manifest.scripts);
  return typeof test === 'string' && !test.includes('no test specified') ? test : undefined;
}

/** By the test script, or else by what is installed or configured. */
export function runnerOf(folder: string): NodeRunner | undefined {
  const manifest = readManifest(folder);
  const runners = Object.keys(SCRIPTS) as NodeRunner[];
  const names = namesIn(folder, { optional: true }) ?? [];
  const isSetUp = (runner: string): boolean =>
    runner in packagesOf(manifest) || names.some((name) => name.startsWith(`${runner}.config.`));
  return (
    runners.find((runner) => SCRIPTS[runner].test(scriptOf(manifest) ?? '')) ??
    runners.find(isSetUp)
  );
}

/** Adds packages and a test script to a package.json, and changes nothing that is there. */
export function changeManifest(
  folder: string,
  needed: readonly (keyof typeof VERSIONS)[],
  defaultScript: string,
): ManifestChange {
  const manifest = readManifest(folder);
  const added = needed.filter((name) => !(name in packagesOf(manifest)));
  const script = scriptOf(manifest) ?? defaultScript;
  if (scriptOf(manifest) !== undefined && added.length === 0) return { added, script };

  const versions = Object.fromEntries(added.map((name) => [name, VERSIONS[name]]));
  const changed = {
    ...manifest,
    scripts: { ...section(manifest.scripts), test: script },
    devDependencies: { ...section(manifest.devDependencies), ...versions },
  };
  const indentation = /^[ \t]+/m.exec(manifestText(folder))?.[0] ?? '  ';
  return { text: `${JSON.stringify(changed, null, indentation)}\n`, added, script };
}
