import { symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { listRecordings } from '../../../src/traffic/sources/list-recordings.ts';
import { parseTime } from '../../../src/support/time.ts';
import { countLinesBefore, readChunks } from '../../../src/traffic/sources/read-chunks.ts';
import { folderWith } from '../../support/folder.ts';
import { BAD, GOOD, line, replayOf, summary } from './support.ts';
import { MAX_LINE_BYTES } from '../../../src/support/lines.ts';

test('a byte order mark, CRLF, blank lines and no last newline change nothing', async () => {
  const report = await replayOf(`\uFEFF${GOOD}\n  \n${BAD}`.trimEnd().replaceAll('\n', '\r\n'));
  expect(report).toMatchObject({ messages: 2, unreadable: 0 });
  expect(summary(report)).toEqual(['/amount number-as-string 1@4']);
});

test.each(
  [
    ['[1]\n', 'is not a JSON object'],
    [line({}, { type: undefined }), 'has no "type"'],
    [line({}, { to: 7 }), 'has a "to" that is not a string'],
    [line(undefined), 'has no "body"'],
    [Buffer.from(line({ amount: 1, name: 'é' }), 'latin1'), 'is not UTF-8 text'],
    [
      line('?').replace('"?"', '['.repeat(257) + ']'.repeat(257)),
      'nests deeper than the limit of 256 levels',
    ],
    [`${'['.repeat(5e6)}\n`, 'nests deeper than the limit of 256 levels'],
    [line('a'.repeat(MAX_LINE_BYTES)), 'is longer than the limit of 16 MiB'],
    [line('a'.repeat(MAX_LINE_BYTES + 2 ** 20)), 'is longer than the limit of 16 MiB'],
  ].map(([text, reason]) => ({ text, reason })),
)('a line that $reason is located, and the rest is checked', async ({ text, reason }) => {
  const report = await replayOf(Buffer.concat([GOOD, text, BAD].map((part) => Buffer.from(part))), {
    threads: 1,
  });
  expect(report).toMatchObject({ messages: 2, unreadableLines: [{ line: 2, reason }] });
  expect(summary(report)).toEqual(['/amount number-as-string 1@3']);
});

test('gzip is known by its content, and one that is cut off keeps what it has', async () => {
  const packed = Buffer.concat([gzipSync(GOOD.repeat(5000)), gzipSync(BAD)]);
  expect(summary(await replayOf(packed))).toEqual(['/amount number-as-string 1@5001']);
  expect(await replayOf(packed.subarray(0, -60))).toMatchObject({
    outcome: 'undecided',
    messages: 5000,
    unreadableLines: [{ line: 5001, reason: expect.stringContaining('gzip') }],
  });
});

test('a folder gives its recordings, each once', () => {
  const cwd = folderWith({
    'b/2.jsonl.gz': '',
    'a.ndjson': '',
    'app.log.1': '',
    '.hidden.jsonl': '',
    'README.md': '',
  });
  symlinkSync(cwd, join(cwd, 'b/loop'));
  const found = listRecordings([cwd, join(cwd, 'a.ndjson'), join(cwd, 'README.md')]);
  expect(found.map(({ file }) => relative(cwd, file))).toEqual([
    'a.ndjson',
    'app.log.1',
    'b/2.jsonl.gz',
    'README.md',
  ]);
  expect(() => listRecordings([join(cwd, 'absent')])).toThrow('absent: no such file');
});

test('wherever a file is cut, each line falls in exactly one range', async () => {
  const text = 'ab\n\ncdef\ng\nhi';
  const file = join(folderWith({ file: text }), 'file');
  async function read(start, end) {
    let lines = '';
    for await (const chunk of readChunks({ file, isSeekable: true }, { start, end }))
      lines += (chunk as Buffer).toString();
    return lines;
  }
  for (let first = 1; first < text.length; first++) {
    for (let second = first + 1; second < text.length; second++) {
      const parts = [
        await read(0, first),
        await read(first, second),
        await read(second, text.length),
      ];
      expect(parts.join('')).toBe(`${text}\n`);
      if (parts[1])
        expect(await countLinesBefore(file, first)).toBe(parts[0].split('\n').length - 1);
    }
  }
});

const MOMENT = Date.UTC(2027, 0, 31, 14, 30, 5);

test.each([
  '2027-01-31T14:30:05Z',
  '2027-01-31T14:30:05.000999+00:00',
  '2027-01-31 14:30:05,000',
  '2027/01/31 15:30:05 +0100 CET',
  '2027-01-31T09:30:05-05:00[America/New_York]',
  '20270131T143005Z',
  'Sun, 31 Jan 2027 14:30:05 GMT',
  '31/Jan/2027:07:30:05 -0700',
  'January 31, 2027 2:30:05 PM',
  'Sun Jan 31 2027 15:30:05 GMT+0100 (Central European Standard Time)',
  String(MOMENT),
  MOMENT / 1000,
  MOMENT * 1000,
  MOMENT * 1e6,
])('reads the time %s', (written) => expect(parseTime(written)).toBe(MOMENT));

test.each(['01/02/2027', '2027-02-30', '2027-01-31 14:30 CST', '20270131', 'soon', 12, null])(
  'does not guess the time %s',
  (written) => expect(parseTime(written)).toBeUndefined(),
);

test('gzip data after a stretch of zeros is not passed over in silence', async () => {
  const report = await replayOf(Buffer.concat([gzipSync(GOOD), Buffer.alloc(9), gzipSync(BAD)]));
  expect(report).toMatchObject({
    outcome: 'undecided',
    messages: 1,
    unreadableLines: [{ line: 2 }],
  });
  expect((await replayOf(Buffer.concat([gzipSync(GOOD), gzipSync(GOOD)]))).ok).toBe(true);
});
