import assert from 'node:assert/strict';
import { join } from 'node:path';
import { closed, schemaWithFields, times, writeFiles } from '../inputs.js';

const fieldsOf = (size, prefix, field) =>
  Object.fromEntries(times(size, (n) => [prefix + n, field(n)]));
const text = (maxLength) => ({ type: 'string', maxLength });
const events = (size, maxLength) => ({
  oneOf: times(size, (n) => closed({ note: text(maxLength + n), kind: { const: `event${n}` } })),
});
const toolsOf = (size, schemaOf) => ({
  tools: times(size, (n) => ({ name: `tool${n}`, inputSchema: schemaOf(n) })),
});

/** Two versions of a schema. In the second, one field of each group is no longer required. */
function loosened(size) {
  const [old, current] = times(2, () => schemaWithFields(size).schema);
  for (const group of Object.values(current.properties)) group.required.shift();
  return { 'old.json': old, 'new.json': current };
}

/** `pairOf` gives the sender, the receiver and the number of findings. */
const proof = (shape, size, unit, verdict, pairOf) => ({
  name: `prove, ${shape}`,
  covers: ['prove'],
  size,
  unit,
  async prepare(amount) {
    const { prove } = await import('../../dist/testing.js');
    const [sender, receiver, findings] = pairOf(amount);
    return () => {
      const result = prove(sender, receiver);
      assert.deepEqual([result.verdict, result.findings.length], [verdict, findings]);
    };
  },
});

/** `inputsOf` gives a schema and a message that meets it. */
const check = (shape, size, unit, inputsOf) => ({
  name: `agent-pact check, ${shape}`,
  covers: ['agent-pact check'],
  size,
  unit,
  prepare(amount, folder) {
    const [schema, message] = inputsOf(amount);
    writeFiles(folder, { 'schema.json': schema, 'message.json': message });
    return { args: ['check', '--schema', 'schema.json', 'message.json'] };
  },
});

export default [
  {
    name: 'agent-pact prove',
    size: 20,
    unit: 'fields',
    prepare(size, folder) {
      writeFiles(folder, loosened(size));
      return { args: ['prove', 'old.json', 'new.json'] };
    },
  },
  {
    name: 'agent-pact diff',
    size: 20,
    unit: 'fields',
    prepare(size, folder) {
      writeFiles(folder, loosened(size));
      return {
        args: ['diff', 'old.json', 'new.json', '--json'],
        check: (stdout) => assert.equal(JSON.parse(stdout).findings.length, size / 20),
      };
    },
  },
  proof('every field breaks', 10, 'fields', 'breaking', (size) => [
    closed(fieldsOf(size, 'field', (n) => text(20 + (n % 50)))),
    closed(fieldsOf(size, 'field', (n) => text(10 + (n % 50)))),
    size,
  ]),
  proof('every field is a look-alike', 10, 'fields', 'compatible', (size) => [
    closed(fieldsOf(size, 'field_', () => text(20))),
    { properties: fieldsOf(size, 'field', () => text(20)) },
    size,
  ]),
  proof('a new branch', 10, 'branches', 'breaking', (size) => [
    events(size + 1, 10),
    events(size, 20),
    1,
  ]),
  proof('an enum with titles', 50, 'values', 'compatible', (size) => {
    const codes = times(size + 1, (n) => ({ const: `code${n}`, title: `Code ${n}` }));
    return [{ oneOf: codes.slice(1) }, { oneOf: codes }, 0];
  }),
  {
    name: 'diff',
    size: 10,
    unit: 'tools',
    async prepare(size) {
      const { diff } = await import('../../dist/tools.js');
      const { 'old.json': strict, 'new.json': loose } = loosened(20);
      const old = toolsOf(size, () => loose);
      const current = toolsOf(size, (n) => (n % 5 === 0 ? strict : loose));
      return () => assert.equal(diff(old, current).findings.length, size / 5);
    },
  },
  {
    name: 'diffPaths',
    size: 10,
    unit: 'files',
    async prepare(size, folder) {
      const { diffPaths } = await import('../../dist/tools.js');
      const { 'old.json': strict, 'new.json': loose } = loosened(20);
      for (let n = 0; n < size; n++) {
        const file = `agent${n % 10}/sends/type${n}.schema.json`;
        writeFiles(folder, { [`old/${file}`]: strict, [`new/${file}`]: n % 5 ? strict : loose });
      }
      return async () => {
        const { changes } = await diffPaths(join(folder, 'old'), join(folder, 'new'));
        assert.equal(changes.length, size / 5);
      };
    },
  },
  check('one wide object', 50, 'fields', (size) => [
    closed(fieldsOf(size, 'field', text)),
    fieldsOf(size, 'field', () => ''),
  ]),
  check('a list of every branch', 10, 'branches', (size) => [
    { items: events(size, 10) },
    times(size, (n) => ({ note: 'text', kind: `event${n}` })),
  ]),
  check('many definitions', 30, 'definitions', (size) => [
    {
      properties: fieldsOf(size, 'field', (n) => ({ $ref: `#/$defs/type${n}` })),
      $defs: fieldsOf(size, 'type', (n) => closed({ name: text(n + 4) })),
    },
    fieldsOf(size, 'field', () => ({ name: 'text' })),
  ]),
  check('a recursive union without a tag', 2, 'levels', (size) => [
    {
      anyOf: ['number', 'string'].map((type) => ({
        properties: { of: { $ref: '#' }, by: { type } },
      })),
    },
    times(size, () => 'name').reduce((of, by) => ({ of, by }), {}),
  ]),
];
