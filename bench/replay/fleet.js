// Seeded traffic of a whole fleet: every route has a schema of its own, of a random shape.
import { closeSync, openSync, writeSync } from 'node:fs';
import { z } from 'zod';

let seed = 1;
const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
const between = (least, most) => least + Math.floor(random() * (most - least + 1));
const pick = (items) => items[between(0, items.length - 1)];
const several = (least, most, make) => Array.from({ length: between(least, most) }, make);

const WORDS =
  'task order user plan step tool result source score budget owner region note query item price stage reason target limit'.split(
    ' ',
  );
const hex = (digits) => several(digits, digits, () => pick('0123456789abcdef')).join('');
const sentence = (least, most) => several(least, most, () => pick(WORDS)).join(' ');
const fieldName = () => `${pick(WORDS)}${pick(['', 'Id', 'Name', 'Count', 'At', 'Kind', 'List'])}`;

// A shape is a Zod schema and a way to make its values.
const SCALARS = [
  () => [z.uuid(), () => `${hex(8)}-${hex(4)}-4${hex(3)}-a${hex(3)}-${hex(12)}`],
  () => [z.iso.datetime(), () => new Date(1.8e12 + between(0, 3e7) * 1000).toISOString()],
  () => [z.email(), () => `${pick(WORDS)}.${pick(WORDS)}@example.com`],
  () => [z.string().min(1).max(2000), () => sentence(2, 30)],
  () => [z.string(), () => sentence(1, 5)],
  () => [z.string().regex(/^[a-z]+_[0-9a-f]{8}$/), () => `${pick(WORDS)}_${hex(8)}`],
  () => [z.int().min(0), () => between(0, 100_000)],
  () => [z.number().min(0).max(1), () => between(0, 1000) / 1000],
  () => [z.boolean(), () => random() < 0.5],
  () => {
    const members = [...new Set(several(2, 6, () => pick(WORDS)))];
    return [z.enum(members), () => pick(members)];
  },
];

function objectShape(depth, tag) {
  const names = [...new Set(several(3, depth === 0 ? 12 : 5, fieldName))];
  const fields = names.map((name, index) => [
    name,
    ...shape(depth + 1),
    index > 0 && random() < 0.25,
  ]);
  if (tag) fields.unshift(['kind', z.literal(tag), () => tag, false]);
  const schemas = fields.map(([name, schema, , isOptional]) => [
    name,
    isOptional ? schema.optional() : schema,
  ]);
  const make = () =>
    Object.fromEntries(
      fields.flatMap(([name, , value, isOptional]) =>
        isOptional && random() < 0.4 ? [] : [[name, value()]],
      ),
    );
  return [z.object(Object.fromEntries(schemas)), make];
}

let definitions = 0;

function shape(depth) {
  const roll = depth > 2 ? 1 : random();
  if (roll < 0.08) {
    const [schema, make] = objectShape(depth);
    return [schema.meta({ id: `Model${++definitions}` }), make];
  }
  if (roll < 0.18) {
    const [item, make] = random() < 0.5 ? objectShape(depth + 1) : pick(SCALARS)();
    return [z.array(item), () => several(0, 4, make)];
  }
  if (roll < 0.22) {
    const branches = ['text', 'data', 'file'].map((tag) => objectShape(depth + 1, tag));
    const schemas = branches.map(([schema]) => schema);
    return [z.discriminatedUnion('kind', schemas), () => pick(branches)[1]()];
  }
  const [schema, make] = pick(SCALARS)();
  return roll < 0.32 ? [schema.nullable(), () => (random() < 0.3 ? null : make())] : [schema, make];
}

/** As Pydantic or a person writes it: a format stands without Zod's long pattern for it. */
function withoutFormatPatterns({ jsonSchema }) {
  if (jsonSchema.format) delete jsonSchema.pattern;
}

/**
 * Writes `megabytes` of traffic in which one message in a hundred lacks a field. Gives each route
 * with what its receiver accepts and what its sender sends.
 */
export function writeFleet(file, { megabytes, routes: amount, isZod, isRecorded }) {
  seed = 20_270_102;
  const override = isZod ? undefined : withoutFormatPatterns;
  const routes = Array.from({ length: amount }, (_, index) => {
    const [schema, make] = objectShape(0);
    const [accepts, sends] = ['input', 'output'].map((io) =>
      z.toJSONSchema(schema, { io, override }),
    );
    const [from, to] = [pick(WORDS), pick(WORDS)].map((name) => `${name}-agent`);
    return { from, to, type: `${pick(WORDS)}.${pick(WORDS)}${index}`, accepts, sends, make };
  });
  const descriptor = openSync(file, 'w');
  for (let [bytes, time] = [0, 1.8e12]; bytes < megabytes * 1e6;) {
    const lines = several(500, 500, () => {
      const { from, to, type, make } = pick(routes);
      const body = make();
      if (random() < 0.01) delete body[Object.keys(body)[0]];
      const extras = isRecorded && { callId: hex(16), side: 'sender', senderVersion: '4f2a9c1' };
      return `${JSON.stringify({ time: new Date((time += 37)), from, to, type, body, ...extras })}\n`;
    });
    bytes += writeSync(descriptor, lines.join(''));
  }
  closeSync(descriptor);
  return routes;
}
