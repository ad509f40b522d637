import { describe, expect, test } from 'vitest';
import { commandFor } from '../../support/broker-command.ts';
import { setUpRivals } from '../../support/broker-suites/reservations.ts';
import { startTestBroker } from '../../support/broker.ts';
import { serve } from '../../support/http-server.ts';

async function setUp() {
  const broker = await startTestBroker();
  await setUpRivals(broker);
  const run = commandFor(broker.url);
  const live = async () =>
    (await run('describe-environment --name prod --json')).json.live
      .map(({ agent, version, state }) => `${agent} ${version} ${state}`)
      .toSorted();
  return { run, live };
}

const BEFORE = ['C 1 deployed', 'P 1 deployed'];

describe('several agents in one command', () => {
  test('are all deployed, and the pair that this breaks is named once', async () => {
    const { run, live } = await setUp();
    const { stdout } = await run('record-deployment -a C -e 2 -a P -e 2 --environment prod');
    expect(stdout.trim().split('\n')).toEqual([
      'Recorded that C 2 is deployed in prod.',
      'Recorded that P 2 is deployed in prod.',
      expect.stringMatching(/^✗ Now broken: C 2 with P 2\. .*failed/),
    ]);
    expect(await live()).toEqual(['C 2 deployed', 'P 2 deployed']);
    const { json } = await run('record-deployment -a P -e 1 --environment prod --json');
    expect(json).toMatchObject({ currentlyDeployed: true, broken: [] });
    await run('record-undeployment -a C -a P --environment prod');
    expect(await live()).toEqual([]);
  });

  test('are all released, and all ended', async () => {
    const { run, live } = await setUp();
    const { json } = await run(
      'record-release -a C -e 2 -a P -e 2 -a P -e 1 --environment prod --json',
    );
    expect(json.recorded).toHaveLength(3);
    expect(json.broken).toMatchObject([
      { consumer: { name: 'C' }, provider: { version: { number: '2' } } },
    ]);
    await run('record-support-ended -a C -e 2 -a P -e 2 --environment prod');
    expect(await live()).toEqual([...BEFORE, 'P 1 released']);
  });

  test('are all checked before any is recorded', async () => {
    const { run, live } = await setUp();
    for (const [line, reason] of [
      ['record-deployment -a C -e 2 -a P -e 9', 'no version 9 of P'],
      ['record-deployment -a C -e 2 -a C -e 1', 'one would replace the other'],
      ['record-release -a C -e 2 -e 1', 'a second version of C'],
      ['record-undeployment -a C -a Q', 'Q is not deployed'],
      ['record-support-ended -a C -e 1 -a P', 'Give the version of P'],
    ]) {
      expect((await run(`${line} --environment prod`, 2)).stderr).toContain(reason);
    }
    expect(await live()).toEqual(BEFORE);
  });
});

describe('can-i-deploy --reserve', () => {
  test('stops the second pipeline until the first gives up', async () => {
    const { run, live } = await setUp();
    const asked = Date.now();
    const { json } = await run('can-i-deploy -a P -e 2 --to-environment prod --reserve --json');
    expect((Date.parse(json.reserved[0].until) - asked) / 3_600_000).toBeCloseTo(1, 1);
    expect((await run('describe-environment --name prod')).stdout).toContain(
      `reserved until ${json.reserved[0].until}`,
    );
    const second = 'can-i-deploy -a C -e 2 --to-environment prod --reserve-for 5m';
    expect((await run(second, 1)).stdout).toContain('P 2 is being deployed to prod');

    const cancel = 'cancel-reservation -a P -e 2 --environment prod';
    expect((await run(cancel)).stdout).toContain('Cancelled the reservation of P 2');
    expect((await run(cancel)).stdout).toContain('P 2 has no reservation');
    expect((await run(second)).stdout).toContain('Reserved: C 2 counts as live in prod');
    expect(await live()).toEqual(['C 1 deployed', 'C 2 reserved', 'P 1 deployed']);
  });

  test('reserves nothing in a dry run, without an environment or for a bad time', async () => {
    const { run, live } = await setUp();
    const ask = 'can-i-deploy -a P -e 2 --reserve';
    expect((await run(`${ask} --to-environment prod --dry-run`)).stderr).toContain(
      'nothing is reserved',
    );
    expect((await run(ask, 2)).stderr).toContain('needs --to-environment');
    expect((await run(`${ask} --to-environment prod --reserve-for 25h`, 2)).stderr).toContain(
      '--reserve-for is 25h',
    );
    expect(await live()).toEqual(BEFORE);
  });

  test('says that a stock broker cannot reserve', async () => {
    const url = await serve((_, response) => response.end('{"_links":{}}'));
    const { stderr } = await commandFor(url)(
      'can-i-deploy -a P -e 2 --to-environment prod --reserve',
      2,
    );
    expect(stderr).toContain('cannot reserve');
  });
});
