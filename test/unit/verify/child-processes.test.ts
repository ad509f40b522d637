import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { agentPact, ROOT } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { messageOf, objectWith, shopProject } from '../../support/pacts.ts';
import { eventually, startAgentPact, startProgram } from '../../support/recording.ts';

const order = messageOf('order', objectWith({ orderId: { type: 'string' } }));
const PRINT = `echo '{"orderId":"a"}'`;

const idsIn = (cwd: string) => readFileSync(join(cwd, 'pids'), 'utf8').trim().split('\n');

function isAlive(id: string) {
  const stat = `/proc/${id}/stat`;
  return existsSync(stat) && !readFileSync(stat, 'utf8').includes(') Z');
}

const expectAllEnded = (cwd: string) =>
  eventually(() => expect(idsIn(cwd).filter(isAlive)).toEqual([]));

describe('a sender that prints its message and exits', () => {
  test.each([
    ['standard error', `sleep 600 > /dev/null & echo $! >> pids; ${PRINT}`, 0],
    ['standard output', `sleep 600 2> /dev/null & echo $! >> pids; ${PRINT}`, 0],
    [
      'both, and chatters',
      `(while :; do echo . >&2; sleep .01; done) & echo $! >> pids; ${PRINT}`,
      0,
    ],
    ['both, after a failure', 'sleep 600 & echo $! >> pids; echo oops >&2; exit 4', 2],
  ])('is judged while its child holds %s', async (_, command, expected) => {
    const { cwd } = shopProject([order]);
    const args = ['verify', '--sender', 'shop', '--command', command, '--samples', '2'];
    const { status, stderr } = await agentPact(args, { cwd });
    expect([status, stderr.includes('oops')]).toEqual([expected, expected === 2]);
    await expectAllEnded(cwd);
  });

  test('leaves a helper that it started to the later samples', async () => {
    const { cwd } = shopProject([order]);
    const command = `[ -f pids ] || { sleep 600 & echo $! > pids; }; grep -q ') S' /proc/$(cat pids)/stat || sleep 1; grep -q ') S' /proc/$(cat pids)/stat && ${PRINT}`;
    const args = ['--command', command, '--samples', '3', '--concurrency', '1'];
    expect((await agentPact(['verify', '--sender', 'shop', ...args], { cwd })).status).toBe(0);
    await expectAllEnded(cwd);
  });
});

describe.each(['SIGINT', 'SIGTERM'] as const)('%s on verifySender()', (signal) => {
  async function interrupted(before: string) {
    const testing = pathToFileURL(join(ROOT, 'dist/testing.js')).href;
    const { cwd } = shopProject([order], {
      'verify.mjs': `import { verifySender } from '${testing}';
        ${before}
        const command = 'sleep 600 & echo $! >> pids; wait';
        await verifySender('shop', { command, samples: 4, concurrency: 2 })
          .catch((error) => console.log(error.message));`,
    });
    const program = startProgram(process.execPath, ['verify.mjs'], cwd);
    await eventually(() => expect(idsIn(cwd)).toHaveLength(2));
    const ended = await program.stop(signal);
    await expectAllEnded(cwd);
    return ended;
  }

  test('ends the commands, and the process by that signal', async () => {
    expect(await interrupted('')).toMatchObject({ signal, stdout: '' });
  });

  test("leaves the process to the program's own listener, and gives no verdict", async () => {
    const { status, stdout } = await interrupted(
      `process.on('${signal}', () => console.log('mine'));`,
    );
    expect(status).toBe(0);
    expect(stdout).toMatch(/^mine\n.*was interrupted by a signal.\n$/);
  });
});

describe('record mcp', () => {
  test('ends with its server, though a child of that holds the streams', async () => {
    const cwd = folderWith();
    onTestFinished(() => idsIn(cwd).forEach((id) => process.kill(Number(id))));
    const server = 'sleep 600 2> /dev/null & echo $! > pids; echo last; exit 7';
    const { ended } = startAgentPact(['record', 'mcp', '--', 'sh', '-c', server], cwd);
    expect(await ended).toMatchObject({ status: 7, stdout: 'last\n' });
  });

  test("gives a slow client all of the server's last output", async () => {
    const args = ['record', 'mcp', '--', 'head', '-c', '600000', '/dev/zero'];
    const { child, ended } = startAgentPact(args, folderWith());
    child.stdout.on('data', () => {
      child.stdout.pause();
      setTimeout(() => child.stdout.resume(), 150);
    });
    expect((await ended).stdout).toHaveLength(600_000);
  });
});
