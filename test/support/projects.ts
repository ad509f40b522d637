import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';

/** Signs that a test changes its process: its modules, clock, variables, folder or network. */
const CHANGES_ITS_PROCESS =
  /\bvi\.|process\.(chdir|on|once|env\.\w+ =)|globalThis|msw|z\.config|\breceiver\(|expectTools|broker-suites|histories/;

/** A process for each file would spend a quarter of the run loading modules, so most files share one. */
export function projectsOf(pattern: string) {
  const files = globSync(pattern, { cwd: `${import.meta.dirname}/../..` });
  const isAlone = (file) =>
    CHANGES_ITS_PROCESS.test(readFileSync(`${import.meta.dirname}/../../${file}`, 'utf8'));
  return [
    { name: 'alone', include: files.filter(isAlone) },
    { name: 'shared', include: files.filter((file) => !isAlone(file)), isolate: false },
  ].map((test) => ({ extends: true as const, test }));
}
