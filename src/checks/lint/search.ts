import { attempt } from '../../schema/prove/logic/budget.ts';
import { Terms } from '../../schema/prove/logic/terms.ts';
import { Solver } from '../../schema/prove/search/solver.ts';
import { createTranslator } from '../../schema/prove/translate/translator.ts';
import type { SchemaNode } from '../../schema/types.ts';
import { Budget } from '../../schema/budget.ts';

const STEPS_A_QUESTION = 50_000;
const HARD_QUESTIONS = 20;

/**
 * A function that says whether some value meets all of `nodes`, or undefined when that is not known.
 * Lint asks many small questions, so after a few that prove too hard it asks no more.
 * `abandoned` gets the place of the first node of each question that stays open.
 */
export function createSearch(
  abandoned: Set<string>,
): (...nodes: [SchemaNode, ...SchemaNode[]]) => boolean | undefined {
  let hard = 0;
  return (...nodes) => {
    if (hard >= HARD_QUESTIONS) return void abandoned.add(nodes[0].pointer);
    const terms = new Terms(new Budget(STEPS_A_QUESTION));
    const translator = createTranslator(terms);
    const status = attempt(
      () =>
        new Solver(terms, {}).solve(terms.and(nodes.map((node) => translator.termOf(node)))).status,
      () => 'unknown',
    );
    if (status !== 'unknown') return status === 'found';
    if (terms.budget.left < 0) hard++;
    return void abandoned.add(nodes[0].pointer);
  };
}
