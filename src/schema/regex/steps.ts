import type { Expression } from './parse.ts';

/** One point in an expression, with all that has to match after it. */
export type Step = { id: number } & (
  | { kind: 'done' }
  | { kind: 'character'; source: string; next: Step }
  | { kind: 'assertion'; op: Expression['op']; next: Step }
  | { kind: 'lookahead'; body: Step; isNegated: boolean; next: Step }
  | { kind: 'fork'; options: () => Step[] }
);

export const DONE: Step = { id: 0, kind: 'done' };

let lastId = 0;

/** Its options are made when they are first needed, so `a{1,100000}` costs only what is read. */
function fork(makeOptions: (itself: Step) => Step[]): Step {
  let options: Step[] | undefined;
  const step: Step = { id: ++lastId, kind: 'fork', options: () => (options ??= makeOptions(step)) };
  return step;
}

function repeat(body: Expression, min: number, max: number, next: Step): Step {
  if (max === 0) return next;
  if (min > 0) return fork(() => [stepsOf(body, repeat(body, min - 1, max - 1, next))]);
  return fork((loop) => [
    stepsOf(body, max === Infinity ? loop : repeat(body, 0, max - 1, next)),
    next,
  ]);
}

function stepsOf(expression: Expression, next: Step): Step {
  switch (expression.op) {
    case 'sequence':
      return expression.parts.reduceRight((after, part) => stepsOf(part, after), next);
    case 'choice':
      return fork(() => expression.parts.map((part) => stepsOf(part, next)));
    case 'repeat':
      return repeat(expression.body, expression.least, expression.most, next);
    case 'ahead': {
      const body = stepsOf(expression.body, DONE);
      return { id: ++lastId, kind: 'lookahead', body, isNegated: expression.isNegated, next };
    }
    case 'character':
      return { id: ++lastId, kind: 'character', source: expression.source, next };
    default:
      return { id: ++lastId, kind: 'assertion', op: expression.op, next };
  }
}

export const ANY_CHARACTER = '[^]';

/** The first step of a search for `expression` anywhere in a text. */
export function searchSteps(expression: Expression): Step {
  const anything: Expression = { op: 'character', source: ANY_CHARACTER };
  return repeat(anything, 0, Infinity, stepsOf(expression, DONE));
}

/** False where there is a back reference or a lookbehind. */
export function hasSteps(expression: Expression): boolean {
  if (expression.op === 'behind' || expression.op === 'irregular') return false;
  if ('parts' in expression) return expression.parts.every(hasSteps);
  return !('body' in expression) || hasSteps(expression.body);
}
