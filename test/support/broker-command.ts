import { expect } from 'vitest';
import { agentPact } from './cli.ts';
import { folderWith } from './folder.ts';

/** Runs command lines against a broker, in a folder of these files, and checks their exit status. */
export function commandFor(
  url: string,
  files: Record<string, unknown> = {},
  env: Record<string, string> = {},
) {
  const cwd = folderWith(files);
  return async (line: string, expected = 0) => {
    const result = await agentPact([...line.split(' '), '--broker-base-url', url], { cwd, env });
    expect(result.status, `${line}\n${result.stdout}${result.stderr}`).toBe(expected);
    return result;
  };
}
