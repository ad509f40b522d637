import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../../support/cli.ts';
import { folderWith } from '../../support/folder.ts';
import { tsc } from '../../support/project.ts';

test('types are inferred, and each marked mistake is an error', async () => {
  const folder = folderWith({
    'package.json': { type: 'module' },
    'tsconfig.json': {
      extends: join(ROOT, 'tsconfig.json'),
      compilerOptions: {
        typeRoots: [join(ROOT, 'node_modules/@types')],
        noUnusedLocals: false,
        noUnusedParameters: false,
      },
      include: [join(import.meta.dirname, 'types.fixture.ts')],
    },
  });
  expect(await tsc(folder)).toMatchObject({ stdout: '', status: 0 });
});
