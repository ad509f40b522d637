import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentPact, ROOT, run } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { serve } from '../../support/http-server.ts';
import { projectWith } from '../../support/project.ts';

const vitest = (cwd, env = {}) =>
  run(process.execPath, [join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run'], { cwd, env });

test('the first test passes and writes a pact, and fails once a field is renamed', async () => {
  const cwd = projectWith();
  expect((await agentPact(['init'], { cwd })).stdout).toContain('Next: npm install && npm test');
  expect(await vitest(cwd)).toMatchObject({ status: 0 });
  expect(existsSync(join(cwd, 'pacts/billing-agent-orchestrator.json'))).toBe(true);

  const file = join(cwd, 'contracts/billing.test.ts');
  writeFileSync(
    file,
    readFileSync(file, 'utf8').replace("customerId: 'globex'", "customer_id: 'globex'"),
  );
  expect(await vitest(cwd)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Rename it to customerId.'),
  });
});

test('the first test passes where a broker is set, and tells it nothing', async () => {
  let requests = 0;
  const url = await serve(
    (_request, response) => void response.writeHead(500).end(`${requests++}`),
  );
  const cwd = projectWith();
  await agentPact(['init'], { cwd });
  const env = { PACT_BROKER_BASE_URL: url, PACT_BROKER_PUBLISH_VERIFICATION_RESULTS: 'true' };
  expect([(await vitest(cwd, env)).status, requests]).toEqual([0, 0]);
});

test('nothing that is there is changed', async () => {
  const manifest = '{\n\t"scripts": {"test": "mocha"},\n\t"dependencies": {"zod": "4.5.4"}\n}';
  const cwd = folderWith({
    'package.json': manifest,
    'agent-pact.yml': '',
    'vite.config.js': 'mine',
  });
  const { json } = await agentPact(['init', '--json'], { cwd });
  expect(json).toMatchObject({
    kept: ['agent-pact.yml', 'vite.config.js'],
    next: ['npm install', 'npx vitest run'],
  });
  const text = readFileSync(join(cwd, 'package.json'), 'utf8');
  expect(text).toContain('\n\t"scripts"');
  expect(JSON.parse(text)).toEqual({
    scripts: { test: 'mocha' },
    dependencies: { zod: '4.5.4' },
    devDependencies: { vitest: '^4.1.0' },
  });
  expect((await agentPact(['init', '--json'], { cwd })).json.created).toEqual([]);
});
