// Inputs that several benchmarks share.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const times = (length, make) => Array.from({ length }, (_, index) => make(index));

/** Writes files into a folder. Content that is not text or bytes is written as JSON. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const isRaw = typeof content === 'string' || content instanceof Uint8Array;
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content));
  }
}

const FIELDS = [
  [{ type: 'string', maxLength: 80 }, 'some text'],
  [{ type: 'integer', minimum: 0 }, 7],
  [{ enum: ['open', 'paid', 'void'] }, 'paid'],
  [{ type: 'array', items: { type: 'string', pattern: '^[a-z]+$' } }, ['late', 'large']],
  [{ type: ['string', 'null'], format: 'date-time' }, '2027-01-31T09:30:00Z'],
  [{ type: 'boolean' }, true],
  [{ type: 'number', maximum: 1e6 }, 12.5],
];
const GROUP = 20;

/** A closed schema of so many fields, in groups of 20 that all differ, and a message that meets it. */
export function schemaWithFields(fields) {
  const halfRequired = (entries) => ({
    type: 'object',
    properties: Object.fromEntries(entries),
    required: entries.filter((_, index) => index % 2 === 0).map(([key]) => key),
    additionalProperties: false,
  });
  const groups = times(Math.ceil(fields / GROUP), (group) => [
    `group${group}`,
    times(GROUP, (n) => [`field${group * GROUP + n}`, FIELDS[(group + n) % FIELDS.length]]),
  ]);
  const side = (index, toObject) =>
    toObject(
      groups.map(([name, members]) => [
        name,
        toObject(members.map(([key, field]) => [key, structuredClone(field[index])])),
      ]),
    );
  return { schema: side(0, halfRequired), message: side(1, Object.fromEntries) };
}

export const keyed = (length, makeEntry) => Object.fromEntries(times(length, makeEntry));

export const closed = (properties, required = Object.keys(properties)) => ({
  type: 'object',
  properties,
  required,
  additionalProperties: false,
});
