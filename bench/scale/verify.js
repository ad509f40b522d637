import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { schemaWithFields, times, writeFiles } from '../inputs.js';
import { ROOT } from '../measure.js';
import {
  callOf,
  messageOf,
  orderOf,
  serveShop,
  SHOP,
  writePact,
  zodOrder,
} from '../verify/inputs.js';

const testing = () => import('../../dist/testing.js');
const total = ({ interactions }, key) => interactions.reduce((sum, each) => sum + each[key], 0);
const producers = (count, entryOf = () => () => orderOf(2)) =>
  Object.fromEntries(times(count, (n) => [`order.${n}`, entryOf(n)]));

/** `setUp` gives the options, and the outcome and the number of samples that the report must have. */
const library = (name, size, unit, setUp) => ({
  name: `verifySender, ${name}`,
  covers: ['verifySender', 'formatVerifyReport'],
  size,
  unit,
  async prepare(amount, folder) {
    const { formatVerifyReport, verifySender } = await testing();
    const { outcome = 'holds', samples = amount, ...options } = await setUp(amount, folder);
    return async () => {
      const report = await verifySender('shop', options);
      assert.deepEqual([report.outcome, total(report, 'samples')], [outcome, samples]);
      assert.match(formatVerifyReport(report), /interactions?: /);
    };
  },
});

const command = (name, interactionOf, flagsOf) => ({
  name: `agent-pact verify ${name}`,
  covers: ['agent-pact verify'],
  size: 10,
  unit: 'interactions',
  async prepare(size, folder) {
    writePact(folder, times(size, interactionOf));
    return {
      args: ['verify', '--sender', 'shop', '--json', ...(await flagsOf(size))],
      check: (stdout) => assert.equal(total(JSON.parse(stdout), 'samples'), size),
    };
  },
});

export default [
  library('with proofs', 5, 'contracts', async (size, folder) => {
    const { contract } = await import('../../dist/index.js');
    const schemas = await Promise.all(times(size, zodOrder));
    const entryOf = (n) => ({
      contract: contract(`order.${n}`, schemas[n]),
      produce: () => orderOf(2),
    });
    return { ...writePact(folder, times(size, messageOf)), sends: producers(size, entryOf) };
  }),
  {
    ...library('one in ten wrong', 500, 'samples', async (size, folder) => {
      const { withMetadata } = await testing();
      const produce = ({ sample }) =>
        withMetadata({ ...orderOf(2), ...(sample % 10 === 0 && { currency: 'eur' }) }, {});
      const sends = { 'order.0': { produce, samples: size } };
      return { ...writePact(folder, [messageOf(0)]), sends, outcome: 'broken' };
    }),
    covers: ['verifySender', 'withMetadata'],
  },
  library('with handlers', 20, 'states', (size, folder) => {
    const names = times(size, (n) => `customer ${n} exists`);
    const interactions = names.map((name) => ({ ...messageOf(0), providerStates: [{ name }] }));
    const stateHandlers = Object.fromEntries(names.map((name) => [name, () => {}]));
    return { ...writePact(folder, interactions), sends: producers(1), stateHandlers };
  }),
  library('ten samples for all', 10, 'receivers', (size, folder) => {
    const [folders] = times(size, (n) => writePact(folder, [messageOf(0)], `agent-${n}`));
    const sends = { 'order.0': { produce: () => orderOf(2), samples: 10 } };
    return { ...folders, sends, samples: 10 * size };
  }),
  library('one wide message', 20, 'fields', (size, folder) => {
    const { schema, message } = schemaWithFields(size);
    writeFiles(folder, { 'schemas/shop/sends/order.0.schema.json': schema });
    const sends = { 'order.0': () => message };
    return { ...writePact(folder, [messageOf(0, schema)]), sends, samples: 1 };
  }),
  library('every producer misnamed', 10, 'interactions', (size, folder) => {
    const sends = Object.fromEntries(times(size, (n) => [`orders.${n}`, () => orderOf(2)]));
    const folders = writePact(folder, times(size, messageOf));
    return { ...folders, sends, outcome: 'undecided', samples: 0 };
  }),
  {
    name: 'describeSender, vitest included (wall time only)',
    covers: ['describeSender'],
    size: 10,
    unit: 'interactions',
    prepare(size, folder) {
      writePact(folder, times(size, messageOf));
      symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
      symlinkSync(join(ROOT, 'dist'), join(folder, 'dist'));
      writeFiles(folder, {
        'vitest.config.mjs':
          'export default { test: { server: { deps: { external: [/dist/] } } } };',
        'shop.test.js': `import { describeSender } from './dist/vitest.js';
          const entry = (_, n) => ['order.' + n, () => (${JSON.stringify(orderOf(2))})];
          describeSender('shop', { sends: Object.fromEntries(Array.from({ length: ${size} }, entry)) });`,
      });
      const args = ['node_modules/vitest/vitest.mjs', 'run', '--no-color'];
      return () => {
        const output = execFileSync(process.execPath, args, { cwd: folder, encoding: 'utf8' });
        assert.match(output, new RegExp(`Tests +${size} passed`));
      };
    },
  },
  command('--command', messageOf, () => ['--command', `echo '${JSON.stringify(orderOf(2))}'`]),
  command('--url', messageOf, async () => ['--url', await serveShop()]),
  command(
    '--a2a',
    (n) => callOf(n, 'a2a'),
    async () => ['--a2a', '--url', await serveShop()],
  ),
  command(
    '--mcp, proved and called',
    (n) => callOf(n, 'mcp'),
    (size) => ['--mcp', '--command', `node "${SHOP}" mcp ${size}`, '--call', '*'],
  ),
];
