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
const bundledLicences = {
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
    this.emitFile({ type: 'asset', fileName: 'THIRD-PARTY-LICENCES.txt', source });
  },
};

export default defineConfig({
  input: Object.fromEntries([...modulesIn('src/entries'), ...modulesIn('src/workers', 'workers/')]),
  platform: 'node',
  external: (id) => installed.some((name) => id === name || id.startsWith(`${name}/`)),
  plugins: [bundledLicences],
  output: { dir: 'dist', cleanDir: true, chunkFileNames: 'chunks/[name]-[hash].js' },
});
