import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/cli.ts';
import { describePage, readersProject } from './page.ts';
import { startCommand } from './running-command.ts';

const FILES = ['agent-pact.yaml', 'billing.py', 'billing.request.schema.json', 'orchestrator.py'];
const LISTENING = /listening on (\S+)\n/;

const exampleSending = (key) =>
  Object.fromEntries(
    FILES.map((file) => {
      const text = readFileSync(join(ROOT, 'examples/python-sender', file), 'utf8');
      return [file, file === 'orchestrator.py' ? text.replace('customerId', key) : text];
    }),
  );

describePage('examples/python-sender/README.md', (block) => {
  test.for([
    ['customerId', 0, '3 samples passed', 'Holds'],
    ['customer_id', 1, 'Rename it to customerId', 'Rename it to customerId'],
  ])('a sender of %s is verified and recorded', async ([key, status, verified, replayed]) => {
    const project = readersProject(exampleSending(key));
    expect(await project.sh(block('agent-pact verify'), status)).toContain(verified);

    // The page's ports may be taken here.
    const start = (line) => startCommand(project, line);
    const [server, recorder] = block('agent-pact record').split('\n');
    const target = await start(server.replace('8080', '0')).says(LISTENING);
    const proxy = start(recorder.replace('http://127.0.0.1:8080', target).replace('8081', '0'));
    const url = await proxy.says(LISTENING);

    const [send, replay] = block('agent-pact replay').split('\n');
    const sent = await project.sh(send.replace('http://127.0.0.1:8081', url));
    expect(sent).toBe('Billing answered 204.\n');
    await proxy.stop();
    expect(await project.sh(replay, status)).toContain(replayed);
  });
});
