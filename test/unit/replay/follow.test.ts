import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { countAcrossWindows } from '../../../src/broker/server/decisions/observed.ts';
import { followFiles } from '../../../src/traffic/sources/follow-files.ts';
import { startTestBroker } from '../../support/broker.ts';
import { CLI } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { serve } from '../../support/http-server.ts';
import { BAD, GOOD, pactWith } from './support.ts';

const until = (check: () => void) => vi.waitFor(check, { timeout: 30_000, interval: 20 });

test('each line is fed once, through growth and every kind of rotation', async () => {
  const [folder, elsewhere] = [folderWith({ 'app.log': 'a\nb' }), folderWith()];
  const at = (name: string) => join(folder, name);
  const stop = new AbortController();
  let fed = '';
  const reading = followFiles([folder], stop.signal, false).read({
    feed(chunk) {
      const lines = 'reason' in chunk ? chunk.reason : chunk.toString();
      fed += lines.replaceAll('\n', ' ');
      return lines.split('\n').length - 1;
    },
  });
  const expectFed = (end: string) => until(() => expect(fed).toContain(end));
  await expectFed('a ');
  fs.appendFileSync(at('app.log'), 'b\nc\n');
  fs.renameSync(at('app.log'), at('app.log.1'));
  await expectFed('c ');
  fs.writeFileSync(at('app.log.1.gz'), gzipSync(fs.readFileSync(at('app.log.1'))));
  fs.rmSync(at('app.log.1'));
  fs.writeFileSync(at('app.log'), 'd\n');
  await expectFed('d ');
  fs.appendFileSync(at('app.log'), 'e\n');
  fs.copyFileSync(at('app.log'), at('app.log.2'));
  fs.writeFileSync(at('app.log'), '');
  await expectFed('e ');
  fs.appendFileSync(at('app.log'), 'f\n');
  await expectFed('f ');
  fs.appendFileSync(at('app.log'), 'g\n');
  fs.renameSync(at('app.log'), join(elsewhere, 'old'));
  await expectFed('g ');
  fs.writeFileSync(at('half.log'), 'h\n{"cut');
  fs.writeFileSync(at('whole.log'), '{}');
  stop.abort();
  await reading;
  expect(fed).toBe('a bb c d e f g h {} ');
});

test('among too many files to keep open, one that goes with unread lines is reported', async () => {
  const names = Array.from({ length: 300 }, (_, n) => `${String(n).padStart(3, '0')}.log`);
  const files = Object.fromEntries(names.map((name) => [name, `${name}\n`]));
  const folder = folderWith({ ...files, '002.log': 'whole\nno newline' });
  const stop = new AbortController();
  const [fed, lost] = [[] as string[], [] as string[]];
  const reading = followFiles([folder], stop.signal, false).read({
    feed(chunk, { file }) {
      if ('reason' in chunk) lost.push(`${file.slice(-7)}: ${chunk.reason}`);
      else fed.push(chunk.toString());
      return 1;
    },
  });
  await until(() => expect(fed).toHaveLength(300));
  for (const name of ['000.log', '299.log']) fs.appendFileSync(join(folder, name), `end ${name}\n`);
  for (const name of ['000.log', '001.log', '002.log', '299.log']) fs.rmSync(join(folder, name));
  stop.abort();
  await reading;
  expect(fed.slice(300)).toEqual(['end 299.log\n']);
  expect(lost).toEqual([
    '000.log: it was removed before its last lines were read',
    '002.log: it was removed before its last lines were read',
  ]);
});

test('a file that is lost is shown at once, and again in the report', async () => {
  const cwd = folderWith({ 'pacts/pact.json': pactWith(), 'logs/good.jsonl': GOOD });
  const cut = join(cwd, 'logs/cut.jsonl.gz');
  fs.writeFileSync(cut, gzipSync(GOOD).subarray(0, -12));
  // The note about this gap shows that the folder has been read.
  fs.writeFileSync(join(cwd, 'logs/last.jsonl'), '{"gap":{"count":1,"reason":"a test"}}\n');
  const child = spawn(process.execPath, [CLI, 'replay', 'logs', '--follow', '--json'], { cwd });
  onTestFinished(() => void child.kill('SIGKILL'));
  let notes = '';
  child.stderr.on('data', (chunk) => (notes += chunk));
  await until(() => expect(notes).toContain('a test'));
  fs.rmSync(cut);
  await until(() => expect(notes).toContain('cut.jsonl.gz is unreadable: '));
  child.kill('SIGINT');
  expect(JSON.parse(await text(child.stdout)).unreadableFiles).toHaveLength(1);
});

test('a pipe is judged as it comes, and published in windows that add up, though the broker was away', async () => {
  const broker = await startTestBroker();
  await broker.publish('billing', 'live', [pactWith()]);
  await broker.deploy('billing', 'live');
  const published: { window: { start: string; end: string }; count: number }[] = [];
  let isAway = false;
  const url = await serve(async (request, response) => {
    const body = (await text(request)) || undefined;
    if (isAway) return void response.writeHead(403).end();
    const { accept = '*/*' } = request.headers;
    const headers = {
      accept,
      'content-type': 'application/json',
      'x-forwarded-host': new URL(url).host,
    };
    const reply = await fetch(broker.url + request.url, { method: request.method, headers, body });
    for (const { window, messages } of JSON.parse(body ?? '{}').summaries ?? []) {
      published.push({ window, count: messages });
    }
    response.writeHead(reply.status, { 'content-type': 'application/json' });
    response.end((await reply.text()).replaceAll(broker.url, url));
  });
  const args = ['replay', '-', '--follow', '--publish', '--json', '-e', 'prod', '-b', url];
  const child = spawn(process.execPath, [CLI, ...args], { cwd: folderWith() });
  onTestFinished(() => void child.kill('SIGKILL'));
  let notes = '';
  child.stderr.on('data', (chunk) => (notes += chunk));
  const send = (line: string, second: number) =>
    child.stdin.write(line.replace('09:30:00', `09:30:0${second}`));

  send(BAD, 5);
  await until(() => expect([notes.includes('/amount'), published.length]).toEqual([true, 1]));
  isAway = true;
  send(GOOD, 4);
  send(GOOD, 6);
  await until(() => expect(notes).toContain('Will publish later'));
  isAway = false;
  await until(() => expect(countAcrossWindows(published)).toBe(3));
  send(`${GOOD}{"half`, 9);
  await until(() => expect(countAcrossWindows(published)).toBe(4));
  child.kill('SIGINT');
  const [report, [status]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  expect([status, JSON.parse(report)]).toMatchObject([
    1,
    { messages: 4, violations: 1, unreadable: 0 },
  ]);
});
