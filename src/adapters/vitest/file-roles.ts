import { readFileSync } from 'node:fs';

/** What the text of a test file shows of its part in the run. It only decides the order of tests. */
export interface Roles {
  verifies: boolean;
  records: boolean;
  /** The senders that it verifies, and those of which it expects something, where it spells them out. */
  senders: string[];
  expectsOf: string[];
}

const namesAfter = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].map(([, name = '']) => name);

function textOf(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    // A virtual file, or one that has just been deleted.
    return '';
  }
}

export function rolesOf(file: string): Roles {
  const text = textOf(file);
  return {
    verifies: /\b(describe|verify)Sender\b/.test(text),
    records: /\breceiver\(|\.(expects|calls)\(/.test(text),
    senders: namesAfter(text, /\b(?:describe|verify)Sender\(\s*['"`]([^'"`]+)/g),
    expectsOf: namesAfter(text, /\b(?:from|to|server):\s*['"`]([^'"`]+)/g),
  };
}
