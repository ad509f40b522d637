// Runs every `*.bench.js` in this folder, or those named: npm run bench -- guard prove
import { execFileSync, execSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

const folder = import.meta.dirname;
const available = readdirSync(folder).flatMap((file) => /^(.+)\.bench\.js$/.exec(file)?.[1] ?? []);
const asked = process.argv.slice(2);

const unknown = asked.find((name) => !available.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${available.join(', ')}.`);
  process.exit(2);
}
if (!existsSync(join(folder, 'node_modules'))) {
  execSync('npm ci --ignore-scripts', { cwd: folder, stdio: 'inherit' });
}
for (const name of asked.length > 0 ? asked : available) {
  execFileSync(process.execPath, [join(folder, `${name}.bench.js`)], { stdio: 'inherit' });
}
