import fc from 'fast-check';
import { expect, test } from 'vitest';
import { childPointer, matchesPointer } from '../../../src/support/pointer.ts';
import { PointerTree } from '../../../src/schema/pointer-tree.ts';

const steps = fc.array(fc.constantFrom('a', '0', '*', 'a/b', ''), { maxLength: 3 });
const pointerOf = (keys: string[]) => keys.reduce(childPointer, '');

test('a tree names the places that one of its pointers matches', () => {
  const property = fc.property(fc.array(steps.map(pointerOf)), steps, (pointers, keys) => {
    const view = keys.reduce((tree, key) => tree?.at(key), PointerTree.of(pointers));
    expect(view?.isNamed ?? false).toBe(
      pointers.some((pointer) => matchesPointer(pointer, pointerOf(keys))),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
