import { PassThrough, Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { parseHeaderLines } from '../../../src/support/http/headers.ts';
import { readWithin } from '../../../src/support/read-stream.ts';

test('a stream is read whole up to the limit', async () => {
  const half = Buffer.alloc(2 ** 19);
  expect(await readWithin(Readable.from([half, half]), 1)).toHaveLength(2 ** 20);
});

test('a stream past the limit is refused before it ends, and stays open', async () => {
  const stream = new PassThrough();
  stream.write(Buffer.alloc(2 ** 20 + 1));
  expect(await readWithin(stream, 1)).toBeUndefined();
  expect(stream.destroyed).toBe(false);
});

test('a header line is split at its first colon', () => {
  expect(parseHeaderLines(['X-Url : http://a:1 ', 'Empty:'])).toEqual({
    'X-Url': 'http://a:1',
    Empty: '',
  });
});

test.each(['Bearer secret', 'Bearer secret: x', ': secret', 'A: secret\nB: c', 'A: secret ✓'])(
  'the header %j is refused without being repeated',
  (line) => {
    expect(() => parseHeaderLines([line])).toThrow(/header/);
    expect(() => parseHeaderLines([line])).not.toThrow(/secret/);
  },
);
