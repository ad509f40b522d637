import { lastKeyOf } from '../../../support/pointer.ts';
import type { SchemaNode } from '../../../schema/types.ts';
import {
  type RuleCheck,
  eachKeyword,
  either,
  fieldFixtures,
  type RuleHit,
  keywordWhere,
  NUMBER,
  referringTo,
  type Rule,
  strictObject,
  TEXT,
} from '../rule.ts';
import { requiredChildren, walk } from '../walk.ts';
import { besideReference, intoDescription, listedItems, LOGIC_FIXES } from './shared-checks.ts';

const error = {
  profile: 'gemini',
  severity: 'error',
  source: 'the documentation of responseJsonSchema in @google/genai',
} as const;
const uncertain = { ...error, severity: 'warning' } as const;

const requiredCycles: RuleCheck = ({ nodes }) => {
  const fields = new Set(nodes.flatMap(({ properties }) => [...(properties?.values() ?? [])]));
  const hits: RuleHit[] = [];
  function onCycle(path: readonly SchemaNode[], start: number): void {
    const index = path.findLastIndex((node, at) => at < start || fields.has(node));
    const field = index >= start ? path[index] : undefined;
    const fix = field
      ? `Take ${lastKeyOf(field.pointer)} out of required, so that the reference cycle passes through an optional property.`
      : 'Put the reference under an optional property of an object.';
    const { pointer = '' } = field ?? path.at(-1) ?? {};
    hits.push([pointer, 'is part of a reference cycle with no optional property.', fix]);
  }
  walk(nodes, { next: requiredChildren, onCycle });
  return hits;
};

const isTolerated = (keyword: string): boolean =>
  /^(description|default|definitions)$/.test(keyword);
const tree = strictObject({ children: { type: 'array', items: { $ref: '#' } } });

export const GEMINI_RULES: Rule[] = [
  {
    ...error,
    id: 'gemini-required-cycle',
    summary: 'A cycle of references passes through an optional property.',
    failing: tree,
    passing: { ...tree, required: [] },
    check: requiredCycles,
  },
  {
    ...error,
    id: 'gemini-ref-sibling',
    summary: 'Only keywords that begin with `$` stand beside a `$ref`.',
    failing: referringTo(NUMBER, { minimum: 1 }),
    passing: referringTo(NUMBER),
    check: besideReference((keyword) => !keyword.startsWith('$') && !isTolerated(keyword)),
  },
  {
    ...uncertain,
    id: 'gemini-ref-annotation',
    summary:
      'A description or a default beside a `$ref` is ruled out by the documentation, but reported to pass.',
    source: 'https://github.com/anomalyco/opencode/issues/12295',
    failing: referringTo(NUMBER, { description: 'A count.' }),
    passing: referringTo(NUMBER),
    check: besideReference(isTolerated, 'may not be supported beside a $ref.'),
  },
  {
    ...uncertain,
    id: 'gemini-keyword',
    summary:
      'A constraint that is not listed, such as `const`, `pattern`, a string length or `allOf`, may be refused or ignored.',
    ...fieldFixtures({ ...TEXT, const: 'a' }, { ...TEXT, enum: ['a'] }),
    check: either(
      listedItems,
      eachKeyword('is not listed as supported, so it may be refused or ignored.', {
        ...LOGIC_FIXES,
        const: 'Use an enum with one value.',
        allOf: 'Merge its members into one schema.',
        'exclusiveMinimum exclusiveMaximum':
          'Use minimum or maximum, and enforce the exact bound in the receiver.',
        'pattern minLength maxLength multipleOf': intoDescription('the constraint'),
        definitions: 'Rename it to $defs.',
      }),
    ),
  },
  {
    ...uncertain,
    id: 'gemini-enum',
    summary: 'An enum is only known to work with strings and numbers.',
    ...fieldFixtures({ enum: ['a', null] }, { enum: ['a', 1] }),
    check: keywordWhere<unknown[]>(
      'enum',
      (values) => values.some((value) => !/string|number/.test(typeof value)),
      'holds a value that is no string or number.',
      'Give that value a branch of its own in an anyOf.',
    ),
  },
];
