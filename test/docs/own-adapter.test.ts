import { expect, test } from 'vitest';
import { describePage, readersProject } from './page.ts';

describePage('docs/frameworks/adapters.md', (block) => {
  test('guards and records the tools of another framework', async () => {
    const output = await readersProject().program(
      block('guardToolbox'),
      `import { contract } from 'agent-pact';
      import { z } from 'zod';
      const schema = z.object({ sku: z.string(), dryRun: z.boolean().optional() });
      const contracts = [contract('quote', { request: schema, response: z.object({ price: z.number() }) })];
      const types: string[] = [];
      const [quote, plain, failing] = guardToolbox(
        [
          { name: 'quote', run: ({ sku }) => ({ price: sku === 'a' ? 1 : '1' }) },
          { name: 'plain', schema, run: () => 'ran' },
          { name: 'failing', run: () => Promise.reject(new Error('down')) },
        ],
        { contracts, recorder: { record: ({ type }) => types.push(type) } },
      );
      console.log(JSON.stringify([
        await quote.run({ sku: 'a' }),
        await quote.run({ sku: 'b' }),
        await plain.run({ sku: 'a', dry_run: true }),
        await failing.run({}).catch(String),
        types.join(' '),
      ]));`,
    );
    expect(JSON.parse(output)).toEqual([
      { price: 1 },
      expect.stringContaining('quote ran, but its result breaks its contract'),
      expect.stringContaining('Rename it to dryRun.'),
      'Error: down',
      'quote quote.result quote quote.error plain plain.error failing failing.error',
    ]);
  });
});
