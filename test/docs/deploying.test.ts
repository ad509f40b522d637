import { expect, test } from 'vitest';
import { startTestBroker } from '../support/broker.ts';
import { fillBroker, smallFleet } from '../support/fleets.ts';
import { messageOf, objectWith, pactOf } from '../support/pacts.ts';
import { describePage, expectShown, readersProject } from './page.ts';

const AMOUNT = objectWith({ amount: { type: 'integer' } });

describePage('docs/broker/deploying.md', (block) => {
  test('the workflow takes an agent that sends and receives to production', async () => {
    const broker = await startTestBroker({ writeToken: 'your-token' });
    const receipts = pactOf('orchestrator', 'billing', [messageOf('receipt', AMOUNT)]);
    const receipt = {
      time: new Date(),
      from: 'billing',
      to: 'orchestrator',
      type: 'receipt',
      body: { amount: 5 },
    };
    const project = readersProject(
      {
        'pacts/orchestrator-billing.json': receipts,
        'traffic/today.jsonl': receipt,
        'sample.sh': `echo '{"amount":5}'`,
        'deploy.sh': 'echo Deployed.',
      },
      {
        PACT_BROKER_BASE_URL: broker.url,
        PACT_BROKER_TOKEN: 'your-token',
        GITHUB_SHA: '2',
        GITHUB_REF: 'refs/heads/main',
      },
    );
    await project.sh(block('create-environment').replace('https://broker.example.com', broker.url));

    const bills = pactOf('billing', 'orchestrator', [messageOf('bill', AMOUNT)]);
    await broker.publish('billing', '1', [bills]);
    await broker.publish('orchestrator', '1', [receipts]);
    await broker.verify(['orchestrator', '1'], ['billing', '1'], true);
    await broker.deploy('billing', '1', {}, 'production');

    const output = await project.sh(`chmod +x *.sh\n${block('./deploy.sh')}`);
    expect(output).toContain('observed  1 message, all accepted');
    expectShown(
      output,
      'Yes: orchestrator 2 can be deployed to production.\nDeployed.\nRecorded that orchestrator 2 is deployed in production.',
    );
  });

  test('can-i-deploy prints what is shown', async () => {
    const { url } = await startTestBroker();
    await fillBroker(url, smallFleet());
    const [command, ...shown] = block('$ agent-pact can-i-deploy').split('\n');
    const output = await readersProject({}, { PACT_BROKER_BASE_URL: url }).sh(command.slice(2), 1);
    expectShown(output, shown.join('\n'));
  });
});
