import { type Language, StateGraph } from '../../regex/state-graph.ts';
import { acceptsEnd, NONE, type State } from '../../regex/states.ts';
import { completeAlphabet } from './alphabet.ts';
import type { Budget } from '../../budget.ts';

/** A way through the automaton, from its last letter back. */
interface Path {
  state: State;
  length: number;
  letter: string;
  before?: Path;
}

function spell(path: Path): string {
  const letters: string[] = [];
  for (let at: Path | undefined = path; at; at = at.before) letters.push(at.letter);
  return letters.reverse().join('');
}

/** A short string in all the languages, with a length in the range. Undefined proves that there is none. */
export function findString(
  languages: readonly Language[],
  { least, most }: { least: number; most: number },
  budget: Budget,
): string | undefined {
  const graph = new StateGraph(languages, budget);
  completeAlphabet(graph, budget);
  const { states, letters, start } = graph;
  const dead = new Set([NONE]);
  const endings = new Map<State, Path>();

  function onward(before: Path): Path[] {
    const paths = new Map<State, Path>();
    for (const [index, letter] of letters.entries()) {
      const next = states.step(before.state, index);
      // Alternatives are followed one by one, since their combinations can be countless.
      for (const state of next.op === 'or' ? next.parts : [next]) {
        if (dead.has(state) || paths.has(state)) continue;
        paths.set(state, { state, length: before.length + 1, letter, before });
      }
    }
    budget.spend(5 + 3 * paths.size);
    return [...paths.values()];
  }

  /** The shortest way from a state to an end, if there is one within `most` letters. */
  function shortestEnding(state: State): Path | undefined {
    if (endings.has(state) || dead.has(state)) return endings.get(state);
    const reached = new Map<State, Path>([[state, { state, length: 0, letter: '' }]]);
    let isCut = false;
    for (const path of reached.values()) {
      if (acceptsEnd(path.state)) return endings.set(state, path).get(state);
      isCut ||= path.length === most;
      if (path.length < most)
        for (const next of onward(path))
          if (!reached.has(next.state)) reached.set(next.state, next);
    }
    for (const hopeless of isCut ? [state] : reached.keys()) dead.add(hopeless);
    return undefined;
  }

  // Depth first, a string is lengthened until its shortest ending makes it long enough.
  const tried = new Set<string>();
  const stack: Path[] = [{ state: start, length: 0, letter: '' }];
  for (let path = stack.pop(); path; path = stack.pop()) {
    const key = `${path.state.id} ${path.length}`;
    const ending = tried.has(key) ? undefined : shortestEnding(path.state);
    if (!ending || path.length + ending.length > most) continue;
    if (path.length + ending.length >= least) return spell(path) + spell(ending);
    tried.add(key);
    stack.push(...onward(path).reverse());
  }
  return undefined;
}
