import { expect, test } from 'vitest';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { tsc } from '../../support/project.ts';

const USE = `
import { z } from 'zod';
import { contract } from '${ROOT}/src/entries/index.ts';
import { mockCalls } from '${ROOT}/src/entries/msw.ts';
import { receiver } from '${ROOT}/src/entries/testing.ts';

const bill = contract('bill', z.object({ amount: z.number(), note: z.string().optional() }));
const quote = contract('quote', { request: z.object({ sku: z.string() }), response: z.object({ total: z.number() }) });
const agent = receiver('a');
const from = 'b';
const at = { to: 'b', url: 'https://b.example' };

agent.expects(bill, { from, examples: [{ amount: 1 }], onOutcome: ({ message }) => message.amount.toFixed() }, async (m) => m.amount);
agent.expects(bill, { from }, async (m) => m.amount).then(({ outcomes }) => outcomes[0]?.result.toFixed());
// @ts-expect-error an example is typed
agent.expects(bill, { from, examples: [{ amount: '1' }] }, () => {});
// @ts-expect-error the note may be absent
agent.expects(bill, { from }, (m) => m.note.trim());
// @ts-expect-error a call is stated by its caller
agent.expects(quote, { from }, () => {});

agent.calls(quote, { to: 'b' }, async (call) => (await call({ sku: 'a' })).total.toFixed());
// @ts-expect-error a request is typed
agent.calls(quote, { to: 'b' }, (call) => call({ id: 'a' }));

mockCalls(agent).http(quote, { ...at, status: 404, error: z.string(), examples: [{ response: 'no' }] });
// @ts-expect-error a reply is typed
mockCalls(agent).http(quote, { ...at, examples: [{ response: { total: '1' } }] });
`;

test('examples, handlers and requests take their types from the contract', async () => {
  const folder = folderWith({
    'package.json': { type: 'module' },
    'tsconfig.json': {
      extends: join(ROOT, 'tsconfig.json'),
      include: ['use.ts'],
      compilerOptions: {
        rootDir: '/',
        rewriteRelativeImportExtensions: false,
        allowImportingTsExtensions: true,
      },
    },
    'use.ts': USE,
  });
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  expect(await tsc(folder)).toMatchObject({ status: 0, stdout: '' });
});
