// Traffic in shapes that the scanner was not built around. A shape gives the types of its messages,
// each with a schema and a maker of its nth body, and what else a line or the command holds.
import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { closed, keyed, times, writeFiles } from '../inputs.js';
import { ROOT } from '../measure.js';
import { jsonLines, ORDER, orderOf } from './inputs.js';
import { REAL_SHAPES } from './real-shapes.js';

const [TEXT, WHOLE] = [{ type: 'string' }, { type: 'integer' }];
const listOf = (items, more) => ({ type: 'array', items, ...more });
const open = (properties, required) => ({ type: 'object', properties, required });
const NOTE = 'The customer asked for the invoice to be sent again, with the new address on it.';
const scrambled = (n) => (Math.imul(n + 1, 2_654_435_761) >>> 0).toString(36);

const one = (schema, bodyOf, more) => () => ({ types: [{ schema, bodyOf }], ...more });

const task = (n) => ({ id: `task-${n}`, note: NOTE, priority: n % 5 });
const TASK = { id: TEXT, note: TEXT, priority: WHOLE };

const NODE = { $ref: '#/$defs/node' };
const formula = (n, depth) =>
  depth === 0
    ? [n % 97, `field${n % 7}`, { name: 'amount' }][n % 3]
    : [
        { left: formula(n + 1, depth - 1), right: formula(n * 3, depth - 1) },
        { all: times(2, (k) => formula(n + k, depth - 1)), label: 'both' },
        { not: formula(n + 2, depth - 1) },
      ][(n + depth) % 3];

const routes = (amount) => () => ({
  types: times(amount, (route) => ({
    schema: closed({ ...TASK, [`count${route}`]: { type: 'integer', maximum: 1000 + route } }),
    bodyOf: (n) => ({ ...task(n), [`count${route}`]: n % 1000 }),
  })),
});

const CONTRACTS = `import { contract } from '${pathToFileURL(join(ROOT, 'dist/index.js')).href}';
import { z } from '${import.meta.resolve('zod')}';
export const task = contract('type0', z.object({ id: z.string(), note: z.string(), priority: z.int() }));`;

export const SHAPES = {
  lookbehind: one(
    closed({ ...TASK, id: { type: 'string', pattern: '^[a-z0-9-]+(?<!-tmp)$' } }),
    task,
  ),
  'back-reference': one(
    closed({ ...TASK, id: { type: 'string', pattern: '^(t)ask-\\d+\\1?$' } }),
    task,
  ),
  conditions: one(
    {
      allOf: [open({ ...TASK, kind: { enum: ['now', 'later'] }, due: TEXT }, ['id', 'kind'])],
      if: { properties: { kind: { const: 'later' } } },
      // oxlint-disable-next-line unicorn/no-thenable -- JSON Schema's keyword
      then: { required: ['due'] },
      dependentRequired: { note: ['priority'] },
      maxProperties: 10,
      unevaluatedProperties: false,
    },
    (n) => (n % 2 ? { kind: 'now', ...task(n) } : { kind: 'later', ...task(n), due: 'Monday' }),
  ),
  'stray-keys': one(closed(TASK), (n) => ({ ...task(n), [`x_${scrambled(n)}`]: 1 })),
  'wrong-values': one(closed(TASK), (n) => ({ ...task(n), priority: String(n) })),
  'missing-field': one(closed({ ...TASK, owner: TEXT }), task),
  'wrong-record': one(
    closed({ id: TEXT, scores: { type: 'object', additionalProperties: WHOLE } }),
    (n) => ({ id: `task-${n}`, scores: keyed(20, (k) => [`k${scrambled(n + k)}`, `grade ${k}`]) }),
  ),
  '40-routes': routes(40),
  '4000-routes': routes(4000),
  'recursive-union': one(
    {
      ...closed({ formula: NODE }),
      $defs: {
        node: {
          anyOf: [
            { type: 'number' },
            TEXT,
            open({ name: TEXT }, ['name']),
            open({ not: NODE }, ['not']),
            open({ all: listOf(NODE), label: TEXT }, ['all']),
            open({ left: NODE, right: NODE }, ['left', 'right']),
          ],
        },
      },
    },
    (n) => ({ formula: formula(n % 1000, 5) }),
  ),
  'unique-objects': one(
    closed({ lines: listOf(closed({ sku: TEXT, quantity: WHOLE }), { uniqueItems: true }) }),
    (n) => ({ lines: times(8, (k) => ({ sku: `sku-${(n + k) % 9973}`, quantity: k })) }),
  ),
  'undeclared-keys': one(open(TASK, ['id']), (n) => ({
    ...task(n),
    ...keyed(30, (k) => [`k${scrambled(30 * n + k)}`, k]),
  })),
  'undeclared-input': one(open(TASK, ['id']), (n) => ({ ...task(n), input: { page: n % 9 } })),
  'escaped-text': one(
    closed({ ...TASK, note: { type: 'string', minLength: 1, maxLength: 400 } }),
    (n) => ({ ...task(n), note: `"Größe ${n}"\n請求書をもう一度お送りください。\n`.repeat(12) }),
  ),
  'escaped-pattern': one(
    closed({ ...TASK, note: { type: 'string', pattern: '^[^<>]*$' } }),
    (n) => ({
      ...task(n),
      note: `"Größe ${n}"\n${NOTE}`,
    }),
  ),
  'patterned-keys': one(
    { ...closed(TASK), patternProperties: { '^x-[a-z0-9]+$': WHOLE } },
    (n) => ({ ...task(n), ...keyed(10, (k) => [`x-${scrambled((n + k) % 300)}`, k]) }),
  ),
  masked: one(
    closed({ ...TASK, owner: { type: 'string', format: 'email' } }),
    (n) => ({ ...task(n), owner: `user${n % 999}@example.com` }),
    { marks: { redacted: ['/owner'], masked: ['/owner'] } },
  ),
  // The schema refuses what stands in the secret's place.
  redacted: one(
    closed({
      ...TASK,
      owner: { type: 'string', format: 'email' },
      apiKey: ORDER.properties.apiKey,
    }),
    (n) => ({ ...task(n), owner: `user${n % 999}@example.com`, apiKey: '[redacted]' }),
    { marks: { redacted: ['/owner', '/apiKey'], masked: ['/owner'] }, isExcused: true },
  ),
  drift: one(ORDER, orderOf, { args: ['--drift'] }),
  contracts: one(open(TASK, Object.keys(TASK)), task, {
    args: ['--contracts', 'contracts.mjs'],
    files: { 'contracts.mjs': CONTRACTS },
  }),
  ...REAL_SHAPES,
};

/** Writes traffic.jsonl, the published schemas, and the schemas by type for the peers. */
export function writeShape(name, folder, megabytes) {
  const shape = SHAPES[name]();
  const { types, marks, files } = shape;
  writeFiles(folder, {
    ...files,
    ...keyed(types.length, (n) => [`schemas/worker/accepts/type${n}.schema.json`, types[n].schema]),
    'by-type.json': keyed(types.length, (n) => [`type${n}`, types[n].schema]),
  });
  const lineOf = (n) => {
    const index = Number.parseInt(scrambled(n), 36) % types.length;
    const route = { from: 'planner', to: 'worker', type: `type${index}` };
    return { time: new Date(1.8e12 + n * 37), ...route, body: types[index].bodyOf(n), ...marks };
  };
  const file = join(folder, 'traffic.jsonl');
  for (let first = 0; first === 0 || statSync(file).size < megabytes * 1e6; first += 500) {
    appendFileSync(
      file,
      jsonLines(500, (n) => lineOf(first + n)),
    );
  }
  return shape;
}
