import { attempt, Budget } from '../prove/logic/budget.ts';
import { Terms } from '../prove/logic/terms.ts';
import { Solver } from '../prove/search/solver.ts';
import { createTranslator } from '../prove/translate/translator.ts';
import type { SchemaNode } from '../schema/types.ts';

/** Lint asks many small questions, and says nothing where one is hard. */
const STEPS = 50_000;

/** Whether some value meets all of `nodes`, or undefined when that is not known. */
export function isSatisfiable(nodes: readonly SchemaNode[]): boolean | undefined {
  const terms = new Terms(new Budget(STEPS));
  const translator = createTranslator(terms);
  function search(): boolean | undefined {
    const goal = terms.and(nodes.map((node) => translator.termOf(node)));
    const { status } = new Solver(terms, {}).solve(goal);
    return status === 'unknown' ? undefined : status === 'found';
  }
  return attempt(search, () => undefined);
}
