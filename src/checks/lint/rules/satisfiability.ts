import { show } from '../../../schema/diagnosis/fault.ts';
import { isUnconstrained, possibleTypes } from '../../../schema/nodes.ts';
import type { SchemaNode } from '../../../schema/types.ts';
import { accepts } from '../../../schema/validate.ts';
import { exampleOf } from '../../../schema/prove/example.ts';
import { rivalGroups } from '../rivals.ts';
import { type RuleCheck, fieldFixtures, type RuleHit, NUMBER, type Rule, TEXT } from '../rule.ts';
import { createSearch } from '../search.ts';
import { requiredChildren, walk } from '../walk.ts';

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

function crossedBounds(node: SchemaNode): RuleHit | undefined {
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
  const isSized = node.maxLength ?? node.maxProperties ?? node.minProperties ?? node.minItems;
  const isCombined =
    node.allOf && (node.allOf.length > 1 || !isUnconstrained({ ...node, allOf: [] }));
  const needsForbidden = node.required?.some(
    (key) => node.properties?.get(key)?.types?.length === 0,
  );
  const hasNoType = node.types?.length && possibleTypes(node).length === 0;
  const hasRivalRules = node.not ?? node.contains ?? (node.pattern && node.minLength);
  return (
    isBounded ||
    isSized !== undefined ||
    !!(isCombined || needsForbidden || hasNoType || hasRivalRules)
  );
}

const unsatisfiable: RuleCheck = ({ nodes, abandoned }) => {
  const isSatisfiable = createSearch(abandoned);
  const recursive = new Set<SchemaNode | undefined>();
  const { innerFirst } = walk(nodes, {
    next: requiredChildren,
    onCycle: (path, start) => recursive.add(path[start]),
  });

  function contradiction(node: SchemaNode): RuleHit | undefined {
    const isEmpty = node.values
      ? !node.values.some((value) => accepts(node, value))
      : (recursive.has(node) || mayContradict(node)) && isSatisfiable(node) === false;
    if (!isEmpty) return undefined;
    const isUnquoted =
      node.types?.includes('string') && node.values?.some((value) => typeof value !== 'string');
    const fix = isUnquoted
      ? 'Put its values in quotes, or change its type.'
      : `Loosen one of its constraints${recursive.has(node) ? ', or let its recursion end' : ''}.`;
    return [node.pointer, 'has constraints that no value satisfies together.', fix];
  }

  // A fault is not reported again for all that requires it.
  const faulty = new Map<SchemaNode, RuleHit | undefined>();
  for (const node of innerFirst) {
    const holdsFault = faulty.size > 0 && requiredChildren(node).some((child) => faulty.has(child));
    const hit = crossedBounds(node) ?? (holdsFault ? undefined : contradiction(node));
    if (hit ?? holdsFault) faulty.set(node, hit);
  }
  return [...faulty.values()].filter((hit) => hit !== undefined);
};

function* rivals(branches: readonly SchemaNode[]): Generator<[SchemaNode, SchemaNode]> {
  for (const group of rivalGroups(branches)) {
    for (const [index, later] of group.entries())
      for (const earlier of group.slice(0, index)) yield [earlier, later];
  }
}

const overlaps: RuleCheck = ({ nodes, abandoned }) => {
  const isSatisfiable = createSearch(abandoned);
  return nodes.flatMap((node): RuleHit[] => {
    const { oneOf, pointer } = node;
    if (!oneOf) return [];
    const beside = { ...node, oneOf: undefined, isReferenced: undefined };
    let pairs = 0;
    for (const pair of rivals(oneOf)) {
      if (++pairs > MAX_BRANCH_PAIRS) {
        abandoned.add(pointer);
        break;
      }
      // Branches that only require fields say "exactly one of these", and overlap on purpose.
      if (pair.every(({ source }) => Object.keys(source).join() === 'required')) continue;
      if (!isSatisfiable(beside, ...pair)) continue;
      const witness = exampleOf([beside, ...pair]);
      if (witness === undefined) {
        abandoned.add(pointer);
        continue;
      }
      const [first, second] = pair.map((branch) => oneOf.indexOf(branch));
      const message = `refuses ${show(witness)}, which meets both branch ${first} and branch ${second}.`;
      return [
        [`${pointer}/oneOf`, message, 'Use anyOf, or give each branch a required tag of its own.'],
      ];
    }
    return [];
  });
};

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
    summary: 'Each search for a value that meets a subschema came to an answer.',
    source: 'agent-pact',
    ...fieldFixtures(
      { ...TEXT, pattern: '^(.)\\1$', minLength: 3 },
      { ...TEXT, pattern: '^.+$', minLength: 3 },
    ),
    check: ({ abandoned }) =>
      Array.from(abandoned, (path) => [
        path,
        'was too hard to search in full, so it may be unsatisfiable or have branches that overlap.',
        'Simplify it, or give each branch of a union a required tag of its own.',
      ]),
  },
];
