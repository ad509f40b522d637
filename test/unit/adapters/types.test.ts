import { expect, test } from 'vitest';
import { tsc } from '../../support/project.ts';

test("what is guarded keeps its framework's types", async () => {
  expect(await tsc(import.meta.dirname)).toMatchObject({ stdout: '', status: 0 });
});
