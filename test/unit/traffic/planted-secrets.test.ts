import { readdirSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createRecorder } from '../../../src/entries/index.ts';
import { findSensitive } from '../../../src/traffic/masking/sensitive-text.ts';
import { startTestBroker } from '../../support/broker.ts';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { serve } from '../../support/http-server.ts';
import { messageOf, objectWith, pactOf } from '../../support/pacts.ts';
import { leakedInto, personalData, type Planted, planted } from '../../support/planted-secrets.ts';
import { recorded } from '../../support/recording.ts';

const ROUTE = { time: '2027-01-01T00:00:00.000Z', from: 'shop', to: 'billing', type: 'note' };

const sampled = (numRuns: number, seed: number) => fc.sample(planted, { numRuns, seed });

const contentOf = (dir: string): string =>
  readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'))
    .join('\n');

/** Each text breaks this schema twice: as a value, and as an undeclared key. */
const schemaFor = (texts: Planted[]) =>
  objectWith(Object.fromEntries(texts.map((_, at) => [`n${at}`, { type: 'number' }])), {
    required: [],
    additionalProperties: false,
  });

const breaking = ({ text, secret }: Planted, at: number) => ({
  [`n${at}`]: text,
  [findSensitive(secret).length > 0 ? secret : text]: 1,
});

/** A broker with a live pact of `billing`, and everything that is sent to it from now on. */
async function watchedBroker(schema: unknown) {
  const broker = await startTestBroker();
  await broker.publish('billing', '1', [pactOf('billing', 'shop', [messageOf('note', schema)])]);
  await broker.deploy('billing', '1');
  const received: string[] = [];
  const url = await serve(async (incoming, outgoing) => {
    const { method, headers, url: path } = incoming;
    const body = await buffer(incoming);
    received.push(`${method} ${path} ${body.toString()}`);
    request(broker.url, { method, headers, path }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode!, answer.headers)),
    ).end(body);
  });
  return { flags: ['--broker-base-url', url, '--publish'], received: () => received.join('\n') };
}

test('every planted secret lies within one span', () => {
  fc.assert(
    fc.property(planted, ({ text, secret }) => {
      const start = text.indexOf(secret);
      return findSensitive(text).some(
        (span) => span.start <= start && span.end >= start + secret.length,
      );
    }),
    { seed: 1, numRuns: 3000, endOnFailure: true },
  );
});

describe('no planted secret reaches', () => {
  test.each<[string, (text: string) => unknown, (body: any) => string]>([
    ['a value', (text) => ({ items: [{ text }] }), (body) => body.items[0].text],
    ['a key', (text) => ({ [text]: 1 }), (body) => Object.keys(body)[0]!],
    ['a Buffer', (text) => Buffer.from(text), (body) => Buffer.from(body.data).toString()],
  ])('the disk in %s', async (_, bodyOf, textOf) => {
    const texts = sampled(500, 2);
    const dir = folderWith();
    const recorder = createRecorder({ dir });
    for (const { text } of texts) recorder.record({ ...ROUTE, body: bodyOf(text) });
    await recorder.close();
    const stored = recorded(dir).map(({ body }) => textOf(body));
    expect(stored).toHaveLength(texts.length);
    expect(leakedInto(contentOf(dir) + stored.join('\n'), texts)).toEqual([]);
  });

  test('the reports, the saved samples or the summary of a replay, even from a log in clear', async () => {
    const texts = sampled(150, 3);
    const lines = texts.map((each, at) => JSON.stringify({ ...ROUTE, body: breaking(each, at) }));
    const cwd = folderWith({ 'log.jsonl': lines.join('\n') });
    const broker = await watchedBroker(schemaFor(texts));
    const out = folderWith();
    const files = ['html', 'junit', 'markdown', 'save'].flatMap((kind) => [
      `--${kind}`,
      join(out, kind),
    ]);
    const replay = [
      'replay',
      'log.jsonl',
      '--values',
      '--drift',
      '--environment',
      'prod',
      ...broker.flags,
    ];
    const text = await agentPact([...replay, ...files, '--github'], { cwd });
    const json = await agentPact([...replay, '--json'], { cwd });

    expect(text.status, text.stderr).toBe(1);
    expect(json.json.groups.length).toBeGreaterThan(texts.length);
    expect(readdirSync(join(out, 'save')).length).toBeGreaterThan(0);
    expect(broker.received()).toContain('/n0');
    expect.soft(leakedInto(text.stdout + text.stderr, texts), 'text').toEqual([]);
    expect.soft(leakedInto(json.stdout + json.stderr, texts), 'JSON').toEqual([]);
    expect.soft(leakedInto(contentOf(out), texts), 'files').toEqual([]);
    expect.soft(leakedInto(broker.received(), texts), 'broker').toEqual([]);
  });

  async function expectNoLeakFromVerify(
    texts: Planted[],
    { script, samples }: Sender,
    schema: unknown,
  ) {
    const cwd = folderWith({ 'send.sh': script });
    const broker = await watchedBroker(schema);
    const out = folderWith();
    const verify = `verify --sender shop --provider-version 1 --samples ${samples} --github`.split(
      ' ',
    );
    const files = ['junit', 'markdown'].flatMap((kind) => [`--${kind}`, join(out, kind)]);
    const flags = ['--command', 'sh send.sh', ...files, ...broker.flags];
    const { stdout, stderr, status } = await agentPact([...verify, ...flags], { cwd });
    expect(status, stderr).toBe(1);
    expect.soft(leakedInto(stdout + stderr, texts), 'text').toEqual([]);
    expect.soft(leakedInto(contentOf(out), texts), 'files').toEqual([]);
    expect.soft(leakedInto(broker.received(), texts), 'broker').toEqual([]);
    return broker.received();
  }

  /** A sender that takes the next of `outputs` for each sample, and prints it as `how` says. */
  const printing = (outputs: string[], how: string) => ({
    samples: outputs.length,
    script: [
      `sample=$(sed 's/.*"sample":\\([0-9]*\\).*/\\1/')`,
      'case $sample in',
      ...outputs.map((output, at) => `${at}) cat <<'END' ${how}\n${output}\nEND\n;;`),
      'esac',
    ].join('\n'),
  });
  type Sender = ReturnType<typeof printing>;

  test("a report or the broker in a sender's messages", async () => {
    const texts = sampled(60, 4);
    const sender = printing(
      texts.map((each, at) => JSON.stringify(breaking(each, at))),
      '',
    );
    const received = await expectNoLeakFromVerify(texts, sender, schemaFor(texts));
    expect(received).toContain('"sampleSets"');
    expect(received).toContain('/n0');
  });

  test("a report or the broker in a sender's standard error", async () => {
    const personal = fc.sample(personalData, { numRuns: 10, seed: 5 });
    const texts = [
      ...personal.map((secret) => ({ secret, text: `Declined: ${secret}` })),
      ...sampled(30, 5),
    ];
    // Every other sample is a message, since a sender that only fails is not asked for long.
    const errors = texts.flatMap(({ text }) => ['', text]);
    const sender = printing(errors, `>&2; [ $((sample % 2)) = 0 ] && echo {}`);
    expect(await expectNoLeakFromVerify(texts, sender, {})).toContain('Declined: ');
  });
});
