import assert from 'node:assert/strict';
import { join } from 'node:path';
import { schemaWithFields, times, writeFiles } from '../inputs.js';

export default [
  {
    name: 'agent-pact check',
    size: 20,
    unit: 'fields',
    prepare(size, folder) {
      const { schema, message } = schemaWithFields(size);
      writeFiles(folder, { 'schema.json': schema, 'message.json': message });
      return { args: ['check', '--schema', 'schema.json', 'message.json'] };
    },
  },
  {
    name: 'agent-pact check, every item wrong',
    covers: ['agent-pact check'],
    size: 100,
    unit: 'items',
    prepare(size, folder) {
      const item = { type: 'object', properties: { unitPrice: { type: 'number' } } };
      writeFiles(folder, {
        'schema.json': { type: 'array', items: item },
        'message.json': times(size, (price) => ({ unit_price: price })),
      });
      return {
        args: ['check', '--schema', 'schema.json', 'message.json'],
        status: 1,
        check: (stdout) => assert.match(stdout, /Rename it to unitPrice/),
      };
    },
  },
  {
    name: 'agent-pact init',
    size: 10,
    unit: 'dependencies',
    prepare(size, folder) {
      const dependencies = Object.fromEntries(times(size, (n) => [`package-${n}`, '^1.0.0']));
      writeFiles(folder, { 'package.json': { name: 'billing-agent', dependencies } });
      return { args: ['init'] };
    },
  },
  {
    name: 'loadSchema',
    size: 20,
    unit: 'fields',
    async prepare(size, folder) {
      const { loadSchema } = await import('../../dist/index.js');
      writeFiles(folder, { 'schema.json': schemaWithFields(size).schema });
      return async () => assert.ok(await loadSchema(join(folder, 'schema.json')));
    },
  },
  {
    name: 'hasFormat',
    size: 100,
    unit: 'characters',
    calls: 1000,
    async prepare(size) {
      const { hasFormat } = await import('../../dist/index.js');
      const address = `https://example.com/${'ab/cd'.repeat(size / 5 - 4)}`;
      return () => assert.ok(hasFormat('uri')(address));
    },
  },
];
