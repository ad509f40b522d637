import { expect, test } from 'vitest';
import { startTestBroker } from '../support/broker.ts';
import { describePage, readersProject } from './page.ts';

describePage('docs/broker/teams.md', (block) => {
  // No job signs in here, so the issuer is never asked.
  test("a team's token writes for its agents, and the audit says so", async () => {
    const { url } = await startTestBroker({ writeToken: 'secret' });
    const project = readersProject(
      {},
      { PACT_BROKER_BASE_URL: url, AGENT_PACT_WRITE_TOKEN: 'secret' },
    );
    const output = await project.sh(block('create-token') + block('trust-repository'));
    expect(output).toMatch(/billing +billing-\* +token +valid +\d{4}-/);
    const asTeam = `export PACT_BROKER_TOKEN=${/^apt_\w+$/m.exec(output)[0]}`;
    const save = 'agent-pact create-or-update-version --agent billing-agent --version 1';
    expect(await project.sh([asTeam, save, block('agent-pact audit')].join('\n'))).toMatch(
      /billing \(token \w+\) +save-version +billing-agent: version 1/,
    );
  });
});
