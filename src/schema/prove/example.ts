import { isObject, type Json } from '../../support/json.ts';
import { resolveSchema } from '../resolve.ts';
import type { SchemaNode, SchemaObject } from '../types.ts';
import { accepts } from '../validate.ts';
import { attempt, DEFAULT_STEPS } from './logic/budget.ts';
import { lazy, Terms } from './logic/terms.ts';
import { FORMAT_SAMPLES } from './regular/formats.ts';
import { Solver } from './search/solver.ts';
import { createTranslator } from './translate/translator.ts';
import { writtenOut } from './written-out.ts';
import { Budget } from '../budget.ts';

const FILLED_DEPTHS = [8, 4, 3];
const READABLE_LENGTH = 50_000;

interface ExampleOptions {
  /** Whether optional fields are filled too, and lists hold an item. */
  full?: boolean;
  /** Further keywords that the value must meet, such as `{ minLength: 3, maxLength: 3 }`. */
  bounds?: SchemaObject;
}

/** The values that a schema's author suggests. An empty default would leave a full example bare. */
function suggestions({ source }: SchemaNode, full: boolean): Json[] {
  if (!isObject(source)) return [];
  const { examples, example, default: fallback } = source;
  const isBare = typeof fallback === 'object' && Object.keys(fallback ?? {}).length === 0;
  const all = [
    ...(Array.isArray(examples) ? examples : []),
    example,
    full && isBare ? undefined : fallback,
  ];
  // An export from Zod names a format this way where its own pattern is the definition.
  const formatted = FORMAT_SAMPLES.get(source['x-format'] as string) ?? [];
  return [...all, ...formatted].filter((value) => value !== undefined) as Json[];
}

function exampleFilledTo(nodes: readonly SchemaNode[], filledDepth?: number): Json | undefined {
  const terms = new Terms(new Budget(DEFAULT_STEPS));
  // Each node keeps a term of its own, so that its suggestions and its place in the order survive.
  const translator = createTranslator(terms, (node, term) =>
    lazy(() => term, suggestions(node, filledDepth !== undefined)),
  );
  function search(): Json | undefined {
    const goal = terms.and(nodes.map((node) => translator.termOf(node)));
    const outcome = new Solver(terms, { hints: true, filledDepth }).solve(goal);
    if (outcome.status !== 'found') return undefined;
    const value = writtenOut(outcome.value, terms.budget);
    return nodes.every((node) => accepts(node, value)) ? value : undefined;
  }
  return attempt(search, () => undefined);
}

/** A small, readable value that meets all of `nodes`, the same every time. Undefined if none is found. */
export function exampleOf(
  nodes: readonly SchemaNode[],
  { full = false, bounds }: ExampleOptions = {},
): Json | undefined {
  const all = bounds ? [...nodes, resolveSchema(bounds)] : nodes;
  if (!full) return exampleFilledTo(all);
  // Definitions that refer to each other multiply at every level that is filled.
  let example: Json | undefined;
  for (const depth of FILLED_DEPTHS) {
    example = exampleFilledTo(all, depth);
    if (example === undefined || JSON.stringify(example).length <= READABLE_LENGTH) break;
  }
  return example;
}
