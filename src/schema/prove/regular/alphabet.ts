import type { Budget } from '../../budget.ts';
import type { StateGraph } from '../../regex/state-graph.ts';

const LAST_CODE_POINT = 0x10ffff;
const READABLE = 'abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ-_.:/@ ';
const codesOf = (text: string): number[] =>
  Array.from(text, (character) => character.codePointAt(0) as number);
const range = (from: number, length: number): number[] =>
  Array.from({ length }, (_, index) => from + index);

/** All of ASCII and a few familiar others, the most readable first. */
const PREFERRED = [
  ...codesOf(READABLE),
  ...range(33, 94),
  ...codesOf('éÉяЯ中\n\t'),
  ...range(0, 128),
];

/** Beyond ASCII, where `\s`, `.`, case folding and the surrogates begin or end. */
const BUILT_IN_EDGES = [
  0x7f, 0xa0, 0x17f, 0x1680, 0x2000, 0x200a, 0x2028, 0x2029, 0x202f, 0x205f, 0x212a, 0x3000, 0xfeff,
  0xffff, 0xdfff, 0xdbff, 0xd7ff,
];

const STEPS_FOR_A_PROPERTY = 100_000;
const propertyEdges = new Map<string, number[]>();
let blocks: string[] | undefined;

/** The first and last code point of each run that has a Unicode property, as this engine knows it. */
function edgesOfProperty(property: string): number[] {
  let edges = propertyEdges.get(property);
  if (edges) return edges;
  // Blocks of 1,024 keep high and low surrogates apart, so that none pair up.
  blocks ??= range(0, (LAST_CODE_POINT + 1) / 1024).map((block) =>
    String.fromCodePoint(...range(block * 1024, 1024)),
  );
  const runs = new RegExp(`\\p${property}+`, 'gu');
  edges = blocks
    .flatMap((block) => block.match(runs) ?? [])
    .flatMap((run) => [run.codePointAt(0) as number, codesOf(run.slice(-2)).at(-1) as number]);
  propertyEdges.set(property, edges);
  return edges;
}

/** Code points at or next to which a class may begin or end. Listing too many does no harm. */
function edgesOf(source: string, budget: Budget): number[] {
  const escapes = [...source.matchAll(/\\u\{([\da-f]+)\}|\\u([\da-f]{4})|\\x([\da-f]{2})/gi)];
  const escaped = escapes.map((match) => parseInt(match[1] ?? match[2] ?? match[3] ?? '', 16));
  const pairs = escaped
    .slice(1)
    .flatMap((low, index) => codesOf(String.fromCharCode(escaped[index] as number, low)));
  const properties = [...source.matchAll(/\\(?:p(\{[^}]*\})|.)/gis)].flatMap(([, property]) => {
    if (property === undefined) return [];
    budget.spend(STEPS_FOR_A_PROPERTY);
    return edgesOfProperty(property);
  });
  return [...codesOf(source), ...escaped, ...pairs, ...properties].filter((code) => code > 127);
}

/** Gives the graph a letter for every kind of character that there is, the most readable first. */
export function completeAlphabet(graph: StateGraph, budget: Budget): void {
  const edges = [...graph.classes.values()].flatMap(({ source }) => edgesOf(source, budget));
  const around = [...edges, ...BUILT_IN_EDGES].flatMap((code) => [code, code + 1, code - 1]);
  const codes = new Set([...PREFERRED, ...around]);
  budget.spend(codes.size * (graph.classes.size + 1));
  for (const code of codes) if (code <= LAST_CODE_POINT) graph.letterOf(code);
}
