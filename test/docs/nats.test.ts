import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '@nats-io/transport-node';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../support/cli.ts';
import { startNats } from '../support/nats.ts';
import { objectWith } from '../support/pacts.ts';
import { recordedRoutes } from '../support/recording.ts';
import { describePage, readersProject } from './page.ts';
import { startCommand } from './running-command.ts';

const MESSAGE = { from: 'orchestrator', to: 'billing-agent', type: 'billing.request', body: {} };

async function withNats() {
  const { url } = await startNats();
  const project = readersProject(
    { 'schemas/billing-agent/accepts/billing.request.schema.json': objectWith({ amount: true }) },
    { AGENT_PACT_NATS_URL: url, BUILD_NUMBER: '7' },
  );
  return { url, project };
}

describePage('docs/production/nats.md', (block) => {
  test('the client that it names is the one that is tested', () => {
    const wanted = [...block('npm install').matchAll(/(@\S+)@~(\S+)/g)];
    expect(wanted).toHaveLength(2);
    for (const [, name, version] of wanted) {
      const manifest = readFileSync(join(ROOT, 'node_modules', name, 'package.json'), 'utf8');
      expect(JSON.parse(manifest).version).toMatch(`${version}.`);
    }
  });

  test('what a recorder wrote is replayed, followed and shared', async () => {
    const { url, project } = await withNats();
    await project.program(
      block('createNatsRecorder').replace('nats://nats.internal:4222', url),
      `recorder.record(${JSON.stringify(MESSAGE)});`,
    );
    const [toTheEnd, following] = block('--follow').split('\n');
    expect(await project.sh(toTheEnd, 1)).toContain('first at nats:TRAFFIC/1:1 [missing-field]');
    expect(JSON.parse(await project.sh(block('--group'), 1))).toMatchObject({ violations: 1 });

    const follower = startCommand(project, following.replace('9464', '0'));
    await follower.says(/\/amount/);
    const metrics = await fetch(await follower.says(/metrics on (\S+)/));
    expect(await metrics.text()).toMatch(/^agent_pact_replay_violations_total\{.*\} 1$/m);
    expect((await follower.stop()).stdout).toContain('Broken: 1 violation');
  });

  test('the taps record subjects', async () => {
    const { url, project } = await withNats();
    const commands = block('record nats').trim().split('\n');
    const taps = commands.map((command) => startCommand(project, command));
    await Promise.all(taps.map((tap) => tap.says(/listening to/)));
    const connection = await connect({ servers: url });
    onTestFinished(() => connection.close());
    connection.subscribe('agents.>', { callback: (_, asked) => void asked.respond('{"id":7}') });
    await connection.request('agents.shop.billing.quote', '{}');
    connection.publish('billing.request', '{"amount":5}');
    await connection.flush();
    await Promise.all(taps.map((tap) => tap.stop()));

    expect(recordedRoutes(join(project.folder, 'traffic'))).toEqual([
      ['shop', 'billing', 'quote', {}],
      ['billing', 'shop', 'quote.result', { id: 7 }],
    ]);
    expect(await project.sh('agent-pact replay --stream TRAFFIC')).toContain('Holds');
  });
});
