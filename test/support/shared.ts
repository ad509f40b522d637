import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './cli.ts';

/** A path among the public test sets, which lie beside the checkout. */
export const shared = (...parts: string[]) => join(ROOT, '../shared', ...parts);

export const readJsonLines = (file: string) =>
  readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
