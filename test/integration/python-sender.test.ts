import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentPact, ROOT, run } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { replayed, startAgentPact, startProgram } from '../support/recording.ts';

test.for([
  ['customerId', 0, []],
  ['customer_id', 1, [expect.stringContaining('billing.request /customer_id')]],
])('the Python sender is verified and recorded when it sends %s', async ([key, status, groups]) => {
  const cwd = folderWith();
  const filter = (path) => !/[\\/](?:pacts|traffic)$/.test(path);
  cpSync(join(ROOT, 'examples/python-sender'), cwd, { recursive: true, filter });
  const source = join(cwd, 'orchestrator.py');
  writeFileSync(source, readFileSync(source, 'utf8').replace('customerId', key));

  const [, expectation] = /^agent-pact (expect .*)$/m.exec(
    readFileSync(join(cwd, 'README.md'), 'utf8'),
  );
  expect((await agentPact(expectation.split(' '), { cwd })).status).toBe(0);
  const verified = await agentPact(['verify', '--sender', 'orchestrator', '--json'], { cwd });
  expect(verified.status).toBe(status);
  expect(verified.json.interactions).toMatchObject([{ samples: 3, failed: status * 3 }]);

  const target = await startProgram('python3', ['billing.py'], cwd).says(/listening on (\S+)\n/);
  const names = ['--from', 'orchestrator', '--to', 'billing'];
  const proxy = startAgentPact(['record', 'http', '--target', target, ...names], cwd);
  const url = await proxy.says(/listening on (\S+)\n/);
  const sent = await run('python3', [source, 'send', `${url}/invoices`], {
    env: { no_proxy: '127.0.0.1' },
  });
  expect(sent.stdout).toBe('Billing answered 204.\n');
  await proxy.stop();
  expect(await replayed(cwd)).toEqual({ status, messages: 1, unmatched: 0, groups });
});
