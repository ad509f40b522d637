import { renameSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { replay } from '../../../src/checks/replay/replay.ts';
import { asLines } from '../../../src/traffic/sources/documents.ts';
import { forEachMessage } from '../../../src/traffic/sources/read-messages.ts';
import { agentPact } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { BAD, GOOD, PACTS, pactWith } from './support.ts';

// GOOD and BAD, as the programs zstd and xz pack them.
const ZSTD = Buffer.from(
  'KLUv/QRYHQMAokYWHGCJ0wFDqM1qi+PUWMtoaBA8GGoQyc2ACIAFdwLGe6eN9xLuGkWywgv8WVIZ3dTSclw5jxt9aBbDLGU83WgnEYlxls0wmtAW0GITFHSQkiP1CCBFxhVb7kUBAGSfU4gCwgHWhA==',
  'base64',
);
const XZ = Buffer.from(
  '/Td6WFoAAATm1rRGAgAhARYAAAB0L+Wj4ADJAGNdAD2IiobUFffSfeTRXl4nhhBcENj5lZt36Mc+Isq/WzlLQ9YNVg0UdyRGZRe4T+H3T9sHzcSiBp4Wr0ROLRKny9Y1/QRQPokIi6ARGTm5hcAIKCbfsqBYybuqSx6GXYUJms2WgAAASzTne1fGOZYAAX/KAQAAANb8OCKxxGf7AgAAAAAEWVo=',
  'base64',
);
// A skippable frame; then GOOD from `zstd --no-check`, nothing, and BAD, each as a frame of its own.
const ZSTD_FRAMES = Buffer.from(
  'UCpNGAIAAAAAACi1L/0AWNUCAEKGFRxwadMBJl+Jsu0PpAY2jGkBcDTmvi2AXKo+VxEBgOdR+FsW2Qw7eJMkMtqtxOX4Ypo3GrEwRWHIeL7RTCYU4y3dYXShbaDFHjgoQR1JNQmMGuOrsbcTACi1L/0kAAEAAJnp2FEotS/9JGb1AgAiRhUccGnTASZfibLtD6QGNoxpAXA05r4tgFyqPlcRAYDnWY2/ZZHNsIM3SSKj3Upcji+mQSxMURgynm80kwnFeEt3GF1oG2ixBw5KUEdSTQKjxvhq7O0EAQAuwYQC/KGrFg==',
  'base64',
);
const MESSAGES = [GOOD, BAD].map((text) => JSON.parse(text));

/** A folder with one sound recording and these files. */
function trafficWith(files) {
  const dir = folderWith({ 'a.jsonl': GOOD, ...files });
  const pacts = join(folderWith(PACTS), 'pacts');
  return { dir, run: (options = {}) => replay(dir, { pacts, ...options }) };
}
const namesOf = (files) => files.map(({ file }) => basename(file));

test.each([
  ['lines.json', GOOD + BAD, 2],
  ['lines.txt', GOOD + BAD, 2],
  ['README.jsonl', GOOD + BAD, 2],
  ['notes', GOOD + BAD, 2],
  ['array.json', JSON.stringify(MESSAGES), 2],
  ['indented.json', `\uFEFF${JSON.stringify(MESSAGES, null, 2).replaceAll('\n', '\r\n')}`, 11],
  ['jq.json', MESSAGES.map((each) => JSON.stringify(each, null, 2)).join('\n'), 10],
  ['array.gz', gzipSync(JSON.stringify(MESSAGES)), 2],
  ['b.jsonl.zst', ZSTD, 2],
  ['frames.zst', ZSTD_FRAMES, 2],
  ['b.jsonl.xz', XZ, 2],
  ['zstd-by-content.jsonl', ZSTD, 2],
  ['xz-by-content', XZ, 2],
])('reads %s', async (name, content, line) => {
  expect(await trafficWith({ [name]: content }).run()).toMatchObject({
    messages: 3,
    violations: 1,
    unreadable: 0,
    unreadableFiles: [],
    groups: [{ first: { line } }],
  });
});

test.each([
  ['Zstandard', ZSTD.subarray(0, -12)],
  ['xz', XZ.subarray(0, -80)],
  ['JSON', `[${GOOD},`],
])('%s that breaks off is no pass', async (format, content) => {
  expect(await trafficWith({ b: content }).run()).toMatchObject({
    outcome: 'undecided',
    unreadableLines: [{ reason: expect.stringContaining(`the ${format} data breaks off`) }],
  });
});

test('Zstandard whose content differs from its checksum is no pass', async () => {
  // GOOD as zstd packs it, with one digit changed afterwards.
  const damaged = Buffer.from(
    'KLUv/QRYIQMAeyJ0aW1lIjoiMjAyNy0wMS0zMVQwOToyMDowMC4wMDBaIiwiZnJvbSI6InNob3AiLCJ0byI6ImJpbGxpbmciLCJ0eXBlIjoib3JkZXIiLCJib2R5Ijp7ImFtb3VudCI6MX19CgA/T+Q=',
    'base64',
  );
  expect(await trafficWith({ b: damaged }).run()).toMatchObject({
    outcome: 'undecided',
    unreadableLines: [{ reason: expect.stringContaining('its checksum is wrong') }],
  });
});

test('a document gives the messages that a parser finds in it, wherever it is cut', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.dictionary(fc.string(), fc.jsonValue()), { minLength: 1 }),
      fc.constantFrom(0, 2),
      fc.integer({ min: 1, max: 300 }),
      async (items, indent, size) => {
        const bytes = Buffer.from(JSON.stringify(items, null, indent));
        async function* blocks() {
          for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
        }
        const output = [];
        for await (const block of asLines(blocks())) output.push(block);
        const lines = Buffer.concat(output).toString().split('\n').filter(Boolean);
        expect(lines.map((line) => JSON.parse(line))).toEqual(JSON.parse(bytes.toString()));
      },
    ),
    { seed: 1, numRuns: 200 },
  ));

test('names each file that it cannot read, and is undecided', async () => {
  const { dir, run } = trafficWith({ 'b.jsonl.bz2': 'BZh91AY&SY', 'c.csv': 'from,to\n' });
  symlinkSync(join(dir, 'gone'), join(dir, 'd.jsonl'));
  const report = await run();
  expect(report).toMatchObject({ outcome: 'undecided', messages: 1 });
  expect(namesOf(report.unreadableFiles).toSorted()).toEqual(['b.jsonl.bz2', 'c.csv', 'd.jsonl']);
});

test('an unreadable file is in exactly one shard', async () => {
  const cwd = folderWith({ ...PACTS, 't/a.jsonl': GOOD + GOOD, 't/z.zip': 'PK' });
  const shards = await Promise.all(
    ['1/2', '2/2'].map((shard) => agentPact(['replay', 't', '--shard', shard, '--json'], { cwd })),
  );
  expect(shards.flatMap(({ json }) => namesOf(json.unreadableFiles))).toEqual(['z.zip']);
});

test('side files, notes and contracts are no recordings', async () => {
  const report = await trafficWith({
    '.gitignore': '*',
    '.mask-key': 'abc',
    '.traffic-meter': '\0',
    '.a.jsonl.swp': 'b0VIM',
    'README.md': '# Traffic',
    'pact.json': pactWith(),
    _SUCCESS: '',
  }).run();
  expect(report.outcome).toBe('holds');
  expect(namesOf(report.ignoredFiles).toSorted()).toEqual([
    '.a.jsonl.swp',
    'README.md',
    'pact.json',
  ]);
});

/** Replays three files, and changes the last when the first has been read. */
function replayWhile(change: (file: string) => void) {
  const { dir, run } = trafficWith({ 'b.jsonl': GOOD, 'c.log': BAD + BAD });
  const changes = [change];
  return run({ threads: 1, onProgress: () => changes.pop()?.(join(dir, 'c.log')) });
}

test('follows a file that is rotated during the run', async () => {
  const report = await replayWhile((file) => {
    renameSync(file, `${file}.1`);
    writeFileSync(file, GOOD + GOOD + GOOD);
  });
  expect(report).toMatchObject({ messages: 4, violations: 2, unreadableFiles: [] });
});

test.each([
  ['deleted', (file) => rmSync(file)],
  ['emptied', (file) => truncateSync(file)],
  ['cut short', (file) => truncateSync(file, 70)],
  ['overwritten', (file) => writeFileSync(file, GOOD.replace('09:30', '09:31').repeat(9))],
])('a file that is %s during the run is named, and the rest is checked', async (_, change) => {
  const report = await replayWhile(change);
  expect(report).toMatchObject({ outcome: 'undecided', messages: 2 });
  expect(namesOf(report.unreadableFiles)).toEqual(['c.log']);
});

test('other readers take the same files, and pass over gaps', async () => {
  const { dir } = trafficWith({ 'b.json': MESSAGES, 'c.jsonl': { gap: { count: 1, reason: '' } } });
  let messages = 0;
  const unreadable = await forEachMessage([dir], undefined, () => messages++);
  expect([messages, unreadable.count]).toEqual([3, 0]);
});
