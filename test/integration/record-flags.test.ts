import { statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { sum } from '../../src/support/lists.ts';
import { connectJetStream, type NatsOptions } from '../../src/traffic/nats/connect.ts';
import { agentPact } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { serve } from '../support/http-server.ts';
import {
  QUOTE_SCHEMAS,
  recorded,
  recordingFiles,
  startAgentPact,
  startProxy,
} from '../support/recording.ts';
import { startSecureNats } from '../support/secure-nats.ts';

const OTHER_LOOPBACK = '127.0.0.2';
const NAMES = ['--from', 'shop', '--to', 'billing'];

const flagsOf = ({ url, credsFile, caFile }: NatsOptions) =>
  Object.entries({ '--nats-url': url, '--nats-creds': credsFile, '--nats-ca': caFile }).flatMap(
    ([flag, value]) => (value ? [flag, value] : []),
  );

async function connectTo(nats: NatsOptions) {
  const streams = await connectJetStream(nats);
  onTestFinished(() => streams.connection.close());
  return streams;
}

const silentServer = () =>
  serve((request, response) => request.resume().on('end', () => response.writeHead(204).end()));

/** Each passes these requests for a `quote` through one mode of `record`, to its end. */
const MODES: Record<string, (cwd: string, flags: string[], bodies: object[]) => Promise<unknown>> =
  {
    async http(cwd, flags, bodies) {
      const args = ['--target', await silentServer(), '--type', 'quote', ...flags];
      const proxy = startAgentPact(['record', 'http', ...args], cwd);
      const url = await proxy.says(/listening on (\S+)\n/);
      const headers = { 'content-type': 'application/json' };
      for (const body of bodies) {
        await fetch(url, { method: 'POST', headers, body: JSON.stringify(body) });
      }
      return proxy.stop();
    },
    mcp(cwd, flags, bodies) {
      // Without an id they are owed no answer, so only they fill the folder.
      const calls = bodies.map((body) => {
        const params = { name: 'quote', arguments: body };
        return `${JSON.stringify({ jsonrpc: '2.0', method: 'tools/call', params })}\n`;
      });
      const input = calls.join('');
      return agentPact(['record', 'mcp', ...flags, 'sh', '-c', 'cat >/dev/null'], { cwd, input });
    },
    otel(cwd, flags, bodies) {
      const spans = bodies.map((body, index) => ({
        // A trace is a conversation, which sampling keeps or leaves out whole.
        traceId: `trace-${index}`,
        spanId: `${index}`,
        attributes: [
          { key: 'gen_ai.tool.name', value: { stringValue: 'quote' } },
          { key: 'gen_ai.tool.call.arguments', value: { stringValue: JSON.stringify(body) } },
        ],
      }));
      const input = JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] });
      return agentPact(['record', 'otel', '-', ...flags], { cwd, input });
    },
  };

async function tapNats(nats: NatsOptions, cwd: string, flags: string[], bodies: object[]) {
  const args = ['record', 'nats', 'orders', '--type', 'quote', ...flagsOf(nats), ...flags];
  const tap = startAgentPact(args, cwd);
  await tap.says(/listening to/);
  const { connection } = await connectTo(nats);
  for (const body of bodies) connection.publish('orders', JSON.stringify(body));
  await connection.flush();
  return tap.stop();
}

describe.each([...Object.keys(MODES), 'nats'])('record %s', (mode) => {
  async function record(flags: string[], bodies: object[], nats?: NatsOptions) {
    const cwd = folderWith(QUOTE_SCHEMAS);
    const all = [...NAMES, ...flags];
    const result = await (MODES[mode]?.(cwd, [...flagsOf(nats ?? {}), ...all], bodies) ??
      tapNats(nats ?? (await startSecureNats()), cwd, all, bodies));
    expect(result).toMatchObject({ status: 0 });
    const { stdout, stderr } = result as { stdout: string; stderr: string };
    return { cwd, said: stdout + stderr };
  }

  test('--dir, --keep, --redact, --sample and --max-disk-bytes shape the recordings', async () => {
    const body = { sku: 'a'.repeat(300), password: 'kept', apiKey: 'hidden', note: 'hidden' };
    const flags = '--dir out --keep password --redact /note --sample 50% --max-disk-bytes 8000';
    const { cwd, said } = await record(flags.split(' '), Array(100).fill(body));
    const [, written, skipped] = /Recorded (\d+) .*; (\d+) left out by sampling/.exec(said)!;
    // The HTTP server's empty answers are recorded too.
    expect(Number(written) + Number(skipped)).toBe(mode === 'http' ? 200 : 100);
    expect(Number(written)).toBeGreaterThan(20);
    expect(Number(skipped)).toBeGreaterThan(20);
    const dir = join(cwd, 'out');
    expect(sum(recordingFiles(dir), (file) => statSync(file).size)).toBeLessThanOrEqual(8000);
    const first = recorded(dir).find(({ from }) => from === 'shop');
    expect(first).toMatchObject({ from: 'shop', to: 'billing', type: 'quote' });
    expect(first.body.password).toBe('kept');
    expect(JSON.stringify(first)).not.toContain('hidden');
  });

  test('--nats-creds and --nats-ca reach a stream, which --max-disk-bytes caps', async () => {
    const nats = await startSecureNats();
    await record(['--stream', 'CALLS', '--max-disk-bytes', '50000'], [{ sku: 'a' }], nats);
    const { manager } = await connectTo(nats);
    expect(await manager.streams.info('CALLS')).toMatchObject({
      config: { max_bytes: 50_000 },
      state: { messages: 1 },
    });
  });
});

test('record http listens on --host', async () => {
  const { url } = await startProxy(await silentServer(), ['--host', OTHER_LOOPBACK]);
  expect([new URL(url).hostname, (await fetch(url)).status]).toEqual([OTHER_LOOPBACK, 204]);
});

test('replay needs both --nats-creds and --nats-ca, and serves on --metrics-host', async () => {
  const nats = await startSecureNats();
  const cwd = folderWith(QUOTE_SCHEMAS);
  await MODES.otel!(cwd, [...NAMES, '--stream', 'CALLS', ...flagsOf(nats)], [{ sku: 1 }]);
  const args = (given: NatsOptions) => ['replay', '--stream', 'CALLS', ...flagsOf(given)];
  const refusal = async (less: NatsOptions) =>
    (await agentPact(args({ ...nats, ...less }), { cwd })).stderr;
  expect(await refusal({ credsFile: undefined })).toMatch(/authorization/i);
  expect(await refusal({ caFile: undefined })).toMatch(/certificate/);

  const metrics = ['--follow', '--metrics-port', '0', '--metrics-host', OTHER_LOOPBACK];
  const follower = startAgentPact([...args(nats), ...metrics], cwd);
  const url = await follower.says(/metrics on (\S+)\n/);
  await follower.says(/\/sku/);
  expect([new URL(url).hostname, (await fetch(url)).status]).toEqual([OTHER_LOOPBACK, 200]);
  expect((await follower.stop()).status).toBe(1);
});

test.each([
  ['DNS:localhost', 'localhost', true],
  ['DNS:localhost', '127.0.0.1', false],
  ['IP:127.0.0.1', 'localhost', false],
])('a certificate for %s at %s is trusted: %s', async (certified, host, isTrusted) => {
  const nats = await startSecureNats(certified);
  const outcome = await connectTo({ ...nats, url: nats.url.replace('127.0.0.1', host) }).then(
    () => 'trusted',
    (error: Error) => error.message,
  );
  expect(outcome).toMatch(isTrusted ? /^trusted$/ : /does not match certificate/);
});
