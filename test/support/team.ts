// Two agents and a broker of their own, driven through the commands that a team would run.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { openBroker } from '../../src/broker/client/broker.ts';
import { recordPresence } from '../../src/broker/client/environments.ts';
import { savePact } from '../../src/contracts/pact/write/save-pact.ts';
import { startTestBroker } from './broker.ts';
import { agentPact } from './cli.ts';
import { folderWith } from './folder.ts';

export const [YES, NO, UNKNOWN] = [0, 1, 3];
export const DAY = 86_400_000;

export const object = (properties, required = Object.keys(properties)) => ({
  type: 'object',
  properties,
  required,
});
export const closed = (...args) => ({ ...object(...args), additionalProperties: false });
export const amount = (limits = {}) => ({ amount: { type: 'integer', ...limits } });

export const ANY_AMOUNT = object(amount());
export const POSITIVE = object(amount({ minimum: 1 }));
export const SENDS_POSITIVE = closed(amount({ minimum: 1 }));
export const GOOD = { amount: 5 };

export const expects = (
  schema,
  { type = 'bill', states = [], metadata = {}, example = GOOD, ...notes } = {},
) => ({
  kind: 'message',
  provider: 'shop',
  type,
  states,
  message: { expected: { schema, ...notes }, examples: [example], metadata },
});

export const waiver = (code, expires = '2999-01-01') => ({
  from: 'shop',
  to: 'billing',
  type: 'bill',
  code,
  path: '/amount',
  reason: 'Agreed',
  expires,
});

/** A broker of its own, on which `shop` sends to `billing`. */
export async function team() {
  const { url } = await startTestBroker();
  const broker = openBroker({ baseUrl: url });
  await broker.request('POST', './environments', { name: 'prod', production: true });
  const cli = (args, cwd) => agentPact([...args, '-b', url], { cwd });
  const published = async (version, cwd) => {
    const { status, stderr } = await cli(['publish', '-a', version, '--branch', 'main'], cwd);
    expect(status, stderr).toBe(0);
  };
  const configured = (waivers, files) =>
    folderWith({ ...(waivers && { 'agent-pact.yaml': { waivers } }), ...files });
  const folders = new Map();
  return {
    url,
    broker,
    cli,
    release: (agent, version) =>
      recordPresence(broker, 'released', { agent, version, environment: 'prod' }),
    receiver: async (version, interactions, waivers) => {
      const cwd = configured(waivers);
      savePact(
        join(cwd, 'pacts'),
        { consumer: 'billing', provider: 'shop' },
        'test',
        [interactions].flat(),
      );
      folders.set(version, cwd);
      await published(version, cwd);
    },
    /** Publishes the waivers of a version of `billing` that is already there. */
    waive: (version, ...waivers) => {
      writeFileSync(join(folders.get(version), 'agent-pact.yaml'), JSON.stringify({ waivers }));
      return published(version, folders.get(version));
    },
    publishSchemas: (version, files) => published(version, folderWith(files)),
    /** Verifies a version of `shop` whose command prints `sends`, or is `command`. */
    sender: (
      version,
      { schema, sends = GOOD, command = 'cat message.json', flags = [], waivers, files } = {},
    ) => {
      const cwd = configured(waivers, {
        'message.json': sends,
        ...(schema && { 'schemas/shop/sends/bill.schema.json': schema }),
        ...files,
      });
      const build = ['--provider-version', version, '--provider-branch', 'main'];
      return cli(
        ['verify', '--sender', 'shop', '--command', command, '--publish', ...build, ...flags],
        cwd,
      );
    },
    /** Replays messages against the pact of a version of `billing`. */
    replay: async (version, bodies, { age = 0, type = 'bill' } = {}) => {
      const lines = bodies.map((body, index) => {
        const time = new Date(Date.now() - age - 60_000 + index).toISOString();
        return `${JSON.stringify({ time, from: 'shop', to: 'billing', type, body })}\n`;
      });
      const traffic = folderWith({ 'traffic.jsonl': lines.join('') });
      const flags = ['--pacts', 'pacts', '--environment', 'prod', '--publish'];
      const { status, stderr } = await cli(['replay', traffic, ...flags], folders.get(version));
      expect(status, stderr).not.toBe(2);
    },
    /** Our command's answer, which must also be what a stock client is told. */
    expectAnswer: async (agent, version, expected) => {
      const { status, stdout, stderr } = await cli([
        'can-i-deploy',
        '-a',
        agent,
        '-e',
        version,
        '--to-environment',
        'prod',
      ]);
      expect(status, stdout + stderr).toBe(expected);
      const query = `q[][pacticipant]=${agent}&q[][version]=${version}&latestby=cvp&environment=prod`;
      const { summary } = await broker.request('GET', `./matrix?${query}`);
      expect(summary.deployable === true).toBe(expected === YES);
      return stdout;
    },
  };
}

/** `billing` r1 and `shop` s1 are live, and s1 has been verified. */
export async function liveTeam(
  sender = { schema: SENDS_POSITIVE },
  interactions = expects(ANY_AMOUNT),
) {
  const live = await team();
  await live.receiver('r1', interactions);
  await live.sender('s1', sender);
  await live.release('shop', 's1');
  await live.release('billing', 'r1');
  return live;
}
