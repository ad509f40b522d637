// Every command that needs no server, whole process, on an input and on one a hundred times larger.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CLI, median, printTable, scratchFolder, timeNode } from './measure.js';

const times = (length, make) => Array.from({ length }, (_, index) => make(index));

const FIELDS = [
  [{ type: 'string', maxLength: 80 }, 'some text'],
  [{ type: 'integer', minimum: 0 }, 7],
  [{ enum: ['open', 'paid', 'void'] }, 'paid'],
  [{ type: 'array', items: { type: 'string', pattern: '^[a-z]+$' } }, ['late', 'large']],
  [{ type: ['string', 'null'], format: 'date-time' }, '2027-01-31T09:30:00Z'],
];
const nameOf = (index) =>
  `field${index.toString(26).replace(/\d/g, (digit) => 'QRSTUVWXYZ'[digit])}_`;

function objectOf(size, pick) {
  const group = () => Object.fromEntries(times(20, (n) => [nameOf(n), pick(FIELDS[n % 5])]));
  return times(size, (n) => [nameOf(n), group()]);
}

function projectOf(size) {
  const closed = (properties, required) => ({
    type: 'object',
    properties,
    required,
    additionalProperties: false,
  });
  const schemaOf = (groups, required) =>
    closed(
      Object.fromEntries(
        objectOf(groups, ([field]) => field).map(([key, fields]) => [
          key,
          closed(fields, required),
        ]),
      ),
      [],
    );
  const messageOf = (groups) => Object.fromEntries(objectOf(groups, ([, value]) => value));
  const line = JSON.stringify({
    time: '2027-01-31T09:30:00Z',
    from: 'a',
    to: 'b',
    type: 't',
    body: messageOf(1),
  });
  const files = {
    'old.json': schemaOf(size, [nameOf(0)]),
    'new.json': schemaOf(size, []),
    'message.json': messageOf(size),
    'traffic.jsonl': `${line}\n`.repeat(1000 * size),
  };
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(
      join(folder, name),
      typeof content === 'string' ? content : JSON.stringify(content),
    );
  }
  return folder;
}

const COMMANDS = [
  '--help',
  'check --schema old.json message.json',
  'expect --receiver b --sender a --type t --schema old.json',
  'verify --sender a --command cat<message.json',
  'prove old.json new.json',
  'diff old.json new.json',
  'lint old.json --profile openai',
  'replay traffic.jsonl',
  'infer traffic.jsonl',
  'generate docs',
  'generate zod',
];

const [small, large] = [projectOf(1), projectOf(100)];
const rows = [
  ['node alone', ['-e', '0']],
  ...COMMANDS.map((line) => [line, [CLI, ...line.split(' ')]]),
].map(([line, args]) => {
  const runs = (cwd, rounds) => times(rounds, () => timeNode(args, { cwd, statuses: [0, 1] }));
  const [few, many] = [runs(small, 9), runs(large, 3)];
  return {
    command: /^(node alone|generate \w+|\S+)/.exec(line)[0],
    'small, ms': median(few.map(({ wallMs }) => wallMs)),
    '100 times larger, ms': median(many.map(({ wallMs }) => wallMs)),
    'peak MiB': many[0].peakMiB,
  };
});
printTable('Commands: 20 fields or 1,000 messages, and a hundred times as many', rows);
