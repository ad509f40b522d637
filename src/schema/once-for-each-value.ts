import { obtain } from '../support/lists.ts';
import type { Test } from './to-typebox.ts';

/** Most messages nest no more references than this, and are spared the cost of remembering. */
const FEW_REFERENCES = 4;

let openReferences = 0;
/** Kept only while one message is checked, since its owner may change it afterwards. */
const answers = new Map<Test, Map<unknown, boolean>>();

/**
 * Wraps the test of a node that references lead to. Two subschemas that refer to it for the same
 * member would otherwise double the work at each level of a message.
 */
export function onceForEachValue(test: Test): Test {
  return (value) => {
    try {
      if (++openReferences <= FEW_REFERENCES) return test(value);
      const known = obtain(answers, test, () => new Map());
      return obtain(known, value, () => test(value));
    } finally {
      if (--openReferences === 0 && answers.size > 0) answers.clear();
    }
  };
}
