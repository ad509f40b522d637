import { expect, onTestFinished, test } from 'vitest';
import { connectJetStream } from '../../src/traffic/nats/connect.ts';
import { rangeSource } from '../../src/traffic/nats/ranges.ts';
import { streamSource } from '../../src/traffic/nats/stream-source.ts';
import { agentPact } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';
import { startNats } from '../support/nats.ts';

const line = (from, to, type, body) => `${JSON.stringify({ from, to, type, body })}\n`;
const CALLS = Array.from(
  { length: 6 },
  (_, id) => line('shop', 'pets', 'getPet', {}) + line('pets', 'shop', 'getPet.result', { id }),
);
const schema = { type: 'object', properties: { id: { type: 'integer' } }, required: ['id'] };
const FILES = {
  'calls.jsonl': CALLS.join(''),
  'schemas/shop/accepts/getPet.result.schema.json': schema,
  'api.json': {
    openapi: '3.1.0',
    info: { title: 'Pets', version: '1' },
    paths: {
      '/pet': {
        get: {
          operationId: 'getPet',
          description: 'Gives the pet of the day.',
          responses: { 200: { description: 'A pet', content: { 'application/json': { schema } } } },
        },
      },
    },
  },
};

async function streamOfCalls() {
  const { url } = await startNats();
  const session = await connectJetStream({ url });
  onTestFinished(() => session.connection.close());
  await session.manager.streams.add({ name: 'CALLS', subjects: ['calls'] });
  for (const call of CALLS) await session.client.publish('calls', call);
  return { url, session };
}

test.for([
  [['replay'], ({ routes }) => routes.map(({ messages }) => messages), [6, 6]],
  [
    ['infer'],
    ({ routes }) => routes[0].schema.properties,
    { id: { type: 'integer', 'x-seen': 6 } },
  ],
  [
    ['evidence', 'api.json'],
    ({ operations }) => operations[0].fields,
    [{ part: 'response 200', path: '/id', status: 'confirmed', seen: 6 }],
  ],
])('%j finds the same in a file, standard input and a stream', async ([command, pick, wanted]) => {
  const { url } = await streamOfCalls();
  const cwd = folderWith(FILES);
  for (const source of [['calls.jsonl'], ['-'], ['--stream', 'CALLS', '--nats-url', url]]) {
    const input = source[0] === '-' ? CALLS.join('') : undefined;
    const { stdout } = await agentPact([...command, ...source, '--json'], { cwd, input });
    expect(pick(JSON.parse(stdout))).toEqual(wanted);
  }
  const both = await agentPact([...command, 'calls.jsonl', '--stream', 'CALLS'], { cwd });
  expect([both.status, both.stderr]).toEqual([2, expect.stringContaining('either recordings')]);
});

test('a range whose delivery broke off goes on where it stopped', async () => {
  const { session } = await streamOfCalls();
  let deliveries = 0;
  function getConsumerFromInfo(info) {
    const consumer = session.client.consumers.getConsumerFromInfo(info);
    const fetch = consumer.fetch.bind(consumer);
    if (deliveries++ === 0) consumer.fetch = (options) => fetch({ ...options, max_messages: 2 });
    return consumer;
  }
  const client = { consumers: { getConsumerFromInfo } };
  const range = rangeSource({ ...session, client }, 'CALLS', { first: 1, last: 6 });
  const read = [];
  const reader = { feed: (_, { order }) => read.push(order) };
  await expect(range.read(reader)).rejects.toThrow('broke off');
  await range.read(reader);
  expect(read).toEqual([1, 2, 3, 4, 5, 6]);
});

test('lines on which the reader fails are not given to it again', async () => {
  const { url } = await streamOfCalls();
  let calls = 0;
  function feed() {
    throw new Error(`failure ${++calls}`);
  }
  await expect(streamSource({ url, stream: 'CALLS' }).read({ feed })).rejects.toThrow(
    'nats:CALLS/1: failure 1',
  );
});
