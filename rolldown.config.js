import { readdirSync, readFileSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { defineConfig } from 'rolldown';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const declared = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });

const modulesIn = (folder, prefix = '') =>
  readdirSync(folder)
    .filter((file) => file.endsWith('.ts'))
    .map((file) => [prefix + file.slice(0, -'.ts'.length), join(folder, file)]);

const entries = modulesIn('src/entries');
const requirable = entries.filter(([name]) => !name.startsWith('vitest'));

/** Leaves every package to be loaded from where it is installed, and refuses an undeclared one. */
const ownCodeOnly = {
  name: 'own-code-only',
  resolveId(id, importer) {
    if (id.endsWith('/on-demand.cjs')) return { id: '#on-demand', external: true };
    if (!importer || isAbsolute(id) || /^(\.|\0|node:)/.test(id)) return null;
    if (declared.some((name) => `${id}/`.startsWith(`${name}/`))) return { id, external: true };
    return this.error(`${importer} loads ${id}, which is not among the dependencies.`);
  },
};

/** The CommonJS file that both builds import, and each entry's types for `require`. */
const filesForRequire = {
  name: 'files-for-require',
  generateBundle() {
    const emit = (fileName, source) => this.emitFile({ type: 'asset', fileName, source });
    emit('on-demand.cjs', readFileSync('src/support/on-demand.cjs'));
    for (const [name] of requirable) {
      const ignore = '// @ts-ignore: both builds have the same types.';
      emit(`${name}.d.cts`, `${ignore}\nexport * from './types/entries/${name}.js';\n`);
    }
  },
};

// Node loads a few large files much faster than many small ones.
const groups = [
  {
    name: 'base',
    test: /src[\\/](model[\\/]|support[\\/](?!files[\\/](read-yaml|glob)|http[\\/](proxy|addresses)))/,
    priority: 3,
  },
  { name: 'schema', test: /src[\\/](schema[\\/](?!prove)|contracts[\\/]bundle)/, priority: 2 },
  { name: 'pact', test: /src[\\/]contracts[\\/]pact[\\/](?!prove)/, priority: 1 },
];

/** A group of the modules that each of these files loads at once. */
function loadedBy(name, priority, ...files) {
  let sets;
  function loadedWith(file, graph) {
    const loaded = new Set(graph.getModuleInfo(resolve(file)).importedIds);
    for (const each of loaded)
      graph.getModuleInfo(each)?.importedIds.forEach((next) => loaded.add(next));
    return loaded;
  }
  return {
    priority,
    debugName: name,
    name(id, graph) {
      sets ??= files.map((file) => loadedWith(file, graph));
      return sets.every((loaded) => loaded.has(id)) ? name : null;
    },
  };
}

const [base, schema, pact] = groups;
const moduleGroups = [
  base,
  schema,
  loadedBy('contracts', 1.5, 'src/entries/index.ts', 'src/entries/testing.ts'),
  pact,
  { name: 'prove', test: /src[\\/]schema[\\/]prove/, priority: 0.5 },
  loadedBy('receiver', 0.4, 'src/entries/testing.ts', 'src/entries/vitest.ts'),
];

const modules = {
  platform: 'node',
  input: Object.fromEntries([...entries, ...modulesIn('src/entries/workers', 'workers/')]),
  plugins: [ownCodeOnly],
  output: {
    dir: 'dist',
    cleanDir: true,
    comments: false,
    chunkFileNames: 'chunks/[name]-[hash].js',
    codeSplitting: { groups: moduleGroups },
  },
};

const COMMAND = 'src/cli/bin.ts';

/** All that `--help` needs is in one file. */
const start = loadedBy('start', 4, COMMAND);

/** What every command for a broker needs. That includes no schema and no pact. */
const client = loadedBy('client', 0, 'src/cli/commands/broker-client/run.ts');

// For the command, which starts sooner this way, and for Jest, which cannot load ES modules.
const commonJs = {
  platform: 'node',
  input: Object.fromEntries([['cli', COMMAND], ...requirable]),
  plugins: [ownCodeOnly, filesForRequire],
  output: {
    dir: 'dist',
    format: 'cjs',
    comments: false,
    dynamicImportInCjs: false,
    entryFileNames: '[name].cjs',
    chunkFileNames: 'chunks/[name]-[hash].cjs',
    codeSplitting: { groups: [start, ...groups, client] },
  },
};

// A package that is copied. It is hundreds of ES modules, which Jest cannot load and which
// take longer to load than most commands take to run. Both builds share this file.
const typebox = {
  input: 'typebox/schema',
  output: {
    file: 'dist/chunks/typebox.cjs',
    format: 'cjs',
    exports: 'named',
    minify: true,
    postBanner: `/*! TypeBox\n\n${readFileSync('node_modules/typebox/license', 'utf8')}*/`,
  },
};

// Only Jest loads this copy: see `#cel` in package.json.
const cel = {
  input: '@marcbachmann/cel-js',
  output: {
    file: 'dist/chunks/cel.cjs',
    format: 'cjs',
    exports: 'named',
    minify: true,
    postBanner: `/*! cel-js\n\n${readFileSync('node_modules/@marcbachmann/cel-js/LICENSE', 'utf8')}*/`,
  },
};

export default defineConfig([modules, commonJs, typebox, cel]);
