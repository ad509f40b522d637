import { isObject } from '../../finding/json.ts';
import { canonicalJson } from '../../schema/canonical.ts';
import { show } from '../../schema/diagnosis/fault.ts';
import { isUnconstrained } from '../../schema/nodes.ts';
import type { SchemaNode, SchemaObject } from '../../schema/types.ts';
import { unionTag } from '../../schema/union-tag.ts';
import { accepts } from '../../schema/validate.ts';
import { exampleOf } from '../../prove/example.ts';
import { childrenOf, forEachCycle } from '../cycles.ts';
import { type Check, fieldFixtures, type Hit, NUMBER, type Rule, TEXT } from '../rule.ts';
import { createSearch } from '../search.ts';

const MAX_BRANCH_PAIRS = 2000;

const BOUNDS = [
  ['minimum', 'maximum'],
  ['minimum', 'exclusiveMaximum'],
  ['exclusiveMinimum', 'maximum'],
  ['exclusiveMinimum', 'exclusiveMaximum'],
  ['minLength', 'maxLength'],
  ['minItems', 'maxItems'],
  ['minContains', 'maxContains'],
  ['minProperties', 'maxProperties'],
] as const;

function crossedBounds(node: SchemaNode): Hit | undefined {
  for (const [lower, upper] of BOUNDS) {
    const [least = -Infinity, most = Infinity] = [node[lower], node[upper]];
    if (least < most || (least === most && !`${lower}${upper}`.includes('exclusive'))) continue;
    return [
      `${node.pointer}/${lower}`,
      `is ${least} while ${upper} is ${most}, which nothing satisfies.`,
      `Lower ${lower} or raise ${upper}.`,
    ];
  }
  return undefined;
}

/** Whether a node has keywords that could work against each other. The others are not worth a search. */
function mayContradict(node: SchemaNode): boolean {
  if (node.not && isUnconstrained(node.not)) return false;
  const isBounded = BOUNDS.some(
    ([lower, upper]) => node[lower] !== undefined && node[upper] !== undefined,
  );
  const isCapped =
    (node.maxLength ?? node.maxProperties ?? node.minProperties ?? node.minItems) !== undefined;
  const isCombined =
    node.allOf && isObject(node.source) && Object.keys(node.source).join() !== '$ref';
  const needsForbidden = node.required?.some(
    (key) => node.properties?.get(key)?.types?.length === 0,
  );
  return !!(isBounded || isCapped || isCombined || needsForbidden || node.not);
}

const unsatisfiable: Check = ({ nodes, abandoned }) => {
  const hits: Hit[] = [];
  const empty = new Set<SchemaNode>();
  const isSatisfiable = createSearch(abandoned);
  const recursive = new Set<SchemaNode | undefined>();
  forEachCycle(nodes, childrenOf, ([first]) => recursive.add(first));
  // Inner nodes come first, so that a fault is not reported again for all that holds it.
  for (const node of nodes.toReversed()) {
    const crossed = crossedBounds(node);
    if (crossed) hits.push(crossed);
    else if (!childrenOf(node).some((child) => empty.has(child))) {
      const isEmpty = node.values
        ? !node.values.some((value) => accepts(node, value))
        : (recursive.has(node) || mayContradict(node)) && isSatisfiable(node) === false;
      if (!isEmpty) continue;
      const fix = recursive.has(node)
        ? 'Loosen one of its constraints, or let its recursion end.'
        : 'Loosen one of its constraints.';
      hits.push([node.pointer, 'has constraints that no value satisfies together.', fix]);
    }
    empty.add(node);
  }
  return hits.reverse();
};

/** The pairs of branches that no required tag keeps apart. */
function* rivals(branches: readonly SchemaNode[]): Generator<[SchemaNode, SchemaNode]> {
  const tag = unionTag(branches);
  const isTagged =
    tag?.untagged.length === 0 &&
    branches.every(
      ({ types, required }) => types?.join() === 'object' && required?.includes(tag.key),
    );
  // A long list of titled constants is common, and needs no search.
  const values = branches
    .flatMap((branch) => branch.values ?? [])
    .map((each) => canonicalJson(each));
  if (branches.every((branch) => branch.values) && new Set(values).size === values.length) return;
  for (const group of isTagged ? tag.tagged.values() : [branches]) {
    for (const [index, later] of group.entries())
      for (const earlier of group.slice(0, index)) yield [earlier, later];
  }
}

const overlaps: Check = ({ nodes, abandoned }) => {
  const isSatisfiable = createSearch(abandoned);
  return nodes.flatMap((node): Hit[] => {
    const { oneOf = [], pointer } = node;
    const beside = { ...node, oneOf: undefined, isReferenced: undefined };
    let pairs = 0;
    for (const pair of rivals(oneOf)) {
      if (++pairs > MAX_BRANCH_PAIRS) {
        abandoned.add(pointer);
        break;
      }
      // Branches that only require fields say "exactly one of these", and overlap on purpose.
      if (pair.every(({ source }) => Object.keys(source).join() === 'required')) continue;
      const witness = isSatisfiable(beside, ...pair) ? exampleOf([beside, ...pair]) : undefined;
      if (witness === undefined) continue;
      const [first, second] = pair.map((branch) => oneOf.indexOf(branch));
      const message = `refuses ${show(witness)}, which meets both branch ${first} and branch ${second}.`;
      return [
        [`${pointer}/oneOf`, message, 'Use anyOf, or give each branch a required tag of its own.'],
      ];
    }
    return [];
  });
};

const numbersBelow = (length: number): SchemaObject[] =>
  Array.from({ length }, (_, index) => ({
    ...NUMBER,
    minimum: index,
    exclusiveMaximum: index + 1,
  }));

export const SATISFIABILITY_RULES: Rule[] = [
  {
    id: 'unsatisfiable',
    severity: 'error',
    summary: 'Some value meets the bounds and the other constraints of each subschema.',
    source: 'agent-pact',
    ...fieldFixtures(
      { type: 'integer', exclusiveMinimum: 1, exclusiveMaximum: 2 },
      { ...NUMBER, exclusiveMinimum: 1, exclusiveMaximum: 2 },
    ),
    check: unsatisfiable,
  },
  {
    id: 'overlapping-one-of',
    severity: 'error',
    summary: 'No value meets two branches of a `oneOf`.',
    source: 'agent-pact',
    ...fieldFixtures({ oneOf: [NUMBER, { type: 'integer' }] }, { oneOf: [NUMBER, TEXT] }),
    check: overlaps,
  },
  {
    id: 'search-limit',
    severity: 'warning',
    summary: 'The two rules above could finish their search.',
    source: 'agent-pact',
    ...fieldFixtures({ oneOf: numbersBelow(70) }, { oneOf: numbersBelow(3) }),
    check: ({ abandoned }) =>
      Array.from(abandoned, (path) => [
        path,
        'was too hard to search in full, so it may be unsatisfiable or have branches that overlap.',
        'Simplify it, or give each branch of a union a required tag of its own.',
      ]),
  },
];
