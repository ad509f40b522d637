import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from '../../../support/files/write-file.ts';
import { namesIn } from '../../../contracts/pact/read-pacts.ts';
import { finish, type JsonFlag } from '../../output.ts';
import { changeManifest } from './manifest.ts';
import { CONFIGURATION, CONTRACT, TEST, VITEST_CONFIGURATION } from './templates.ts';
import { WORKFLOW } from './workflow.ts';

export function run(folder: string, flags: JsonFlag): void {
  const manifest = changeManifest(join(folder, 'package.json'));
  const names = namesIn(folder, { optional: true }) ?? [];
  const present = (pattern: RegExp): string | undefined => names.find((name) => pattern.test(name));
  const ownVitestConfiguration = present(/^vite(st)?\.config\./);
  const files = Object.entries({
    [present(/^agent-pact\.ya?ml$/) ?? 'agent-pact.yaml']: CONFIGURATION,
    'contracts/billing.ts': CONTRACT,
    'contracts/billing.test.ts': TEST,
    [ownVitestConfiguration ?? 'vitest.config.mts']: VITEST_CONFIGURATION,
    '.github/workflows/contracts.yml': WORKFLOW,
  });

  const created: string[] = [];
  const kept: string[] = [];
  for (const [file, text] of files) {
    const isThere = existsSync(join(folder, file));
    if (!isThere) writeAtomically(join(folder, file), text);
    (isThere ? kept : created).push(file);
  }
  if (manifest.text) writeAtomically(join(folder, 'package.json'), manifest.text);

  const next = [...(manifest.added.length > 0 ? ['npm install'] : []), manifest.testCommand];
  const hint = `To have stale expectations dropped, ${ownVitestConfiguration} needs the plugin agentPact() from agent-pact/vitest-plugin.`;
  finish('holds', flags, { ok: true, created, kept, next }, () =>
    [
      ...created.map((file) => `created  ${file}`),
      ...kept.map((file) => `kept     ${file}`),
      ...(manifest.text ? ['updated  package.json'] : []),
      ...(ownVitestConfiguration ? ['', hint] : []),
      '',
      `Next: ${next.join(' && ')}`,
    ].join('\n'),
  );
}
