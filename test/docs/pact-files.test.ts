import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readPublished } from '../../src/contracts/pact/published-files.ts';
import { folderWith } from '../support/folder.ts';
import { describePage } from './page.ts';

describePage('docs/pact-files.md', (block) => {
  test('reads the notes of a published schema', async () => {
    const folder = folderWith({
      'schemas/a/sends/tools%2Flist.schema.json': block('x-agent-pact'),
    });
    expect(await readPublished(join(folder, 'schemas'))).toEqual([
      {
        agent: 'a',
        direction: 'sends',
        type: 'tools/list',
        schema: { type: 'object' },
        allow: ['dry_run'],
      },
    ]);
  });
});
