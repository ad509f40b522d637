import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineConfig } from 'rolldown';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));

// TypeBox is installed for its types, and bundled because its hundreds of modules load slowly.
const installed = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }).filter(
  (name) => name !== 'typebox',
);

const modulesIn = (folder, prefix = '') =>
  readdirSync(folder)
    .filter((file) => file.endsWith('.ts'))
    .map((file) => [prefix + file.slice(0, -'.ts'.length), join(folder, file)]);

/** Ships the licence of every package whose code ends up in the bundle. */
const bundledLicences = (part) => ({
  name: 'bundled-licences',
  generateBundle(_options, bundle) {
    const folders = Object.values(bundle)
      .flatMap((chunk) => chunk.moduleIds ?? [])
      .flatMap((id) => /^.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/.exec(id) ?? []);
    const notices = [...new Set(folders)].map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json')));
      const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
      return `${name} ${version}\n\n${file ? readFileSync(join(folder, file), 'utf8') : license}`;
    });
    const source = notices.toSorted((a, b) => a.localeCompare(b)).join('\n\n---\n\n');
    this.emitFile({ type: 'asset', fileName: `licences-of-${part}.txt`, source });
  },
});

const common = {
  platform: 'node',
  external: (id) => installed.some((name) => id === name || id.startsWith(`${name}/`)),
};

// Node loads a few large files much faster than many small ones.
const groups = [
  {
    name: 'base',
    test: /src[\\/](model[\\/]|support[\\/](?!files[\\/]read-yaml|canonical))/,
    priority: 3,
  },
  { name: 'schema', test: /src[\\/]schema[\\/](?!prove)/, priority: 2 },
  { name: 'pact', test: /src[\\/]contracts[\\/]pact[\\/](?!prove)/, priority: 1 },
];

const library = {
  ...common,
  input: Object.fromEntries([
    ...modulesIn('src/entries'),
    ...modulesIn('src/entries/workers', 'workers/'),
  ]),
  plugins: [bundledLicences('library')],
  output: {
    dir: 'dist',
    cleanDir: true,
    comments: false,
    chunkFileNames: 'chunks/[name]-[hash].js',
    codeSplitting: { groups },
  },
};

// Without the files that need schemas or pacts, which `can-i-deploy` should not load.
const client = {
  name: 'client',
  test: /broker(-|[\\/])(client|protocol)[\\/](?!.*(pact|contracts|publish|webhooks))/,
};

// CommonJS starts sooner, and all that `--help` needs is in one file.
const command = {
  ...common,
  input: { cli: 'src/cli/bin.ts' },
  plugins: [bundledLicences('command')],
  output: {
    dir: 'dist',
    format: 'cjs',
    comments: false,
    entryFileNames: '[name].cjs',
    chunkFileNames: 'commands/[name]-[hash].cjs',
    codeSplitting: {
      groups: [{ name: 'start', tags: ['$initial'], priority: 4 }, ...groups, client],
    },
  },
};

export default defineConfig([library, command]);
