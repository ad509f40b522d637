import type { JsonObject } from '../../../support/json.ts';
import type { LintSubject } from '../../../checks/lint/rule.ts';
import { GENERAL_RULES, refusedValue } from '../../../checks/lint/rules/general.ts';
import { SATISFIABILITY_RULES } from '../../../checks/lint/rules/satisfiability.ts';
import { memoized } from '../../../schema/nodes.ts';
import type { Api } from '../reference/read-reference.ts';
import { type DocumentRule, fixture, returning } from './rule.ts';

const FROM_LINT = new Set([
  'unsatisfiable',
  'search-limit',
  'required-undeclared',
  'invalid-default',
]);

/** The rules share it, so that `search-limit` learns where `unsatisfiable` gave up. */
const subjectOf = memoized(({ graphs }: Api): LintSubject => ({
  places: [],
  nodes: [...graphs.lenient.values()],
  losses: [],
  abandoned: new Set(),
}));

const lintRules = [...SATISFIABILITY_RULES, ...GENERAL_RULES]
  .filter(({ id }) => FROM_LINT.has(id))
  .map(({ id, severity, summary, failing, passing, check }): DocumentRule => ({
    id,
    severity,
    summary,
    failing: fixture(returning(failing as JsonObject)),
    passing: fixture(returning(passing as JsonObject)),
    check: (api) =>
      check(subjectOf(api)).map(([pointer, ...words]) => [api.graphs.originOf(pointer), ...words]),
  }));

const PET = { $ref: '#/components/schemas/Pet' };

export const SCHEMA_RULES: DocumentRule[] = [
  {
    id: 'unresolved-reference',
    severity: 'error',
    summary: 'Each `$ref`, and each type that a seed names, leads somewhere.',
    failing: fixture(returning(PET)),
    passing: fixture(returning(PET), { components: { schemas: { Pet: { type: 'object' } } } }),
  },
  {
    id: 'invalid-schema',
    severity: 'error',
    summary: 'Each keyword of a schema has a value of the right kind.',
    failing: fixture(returning({ type: 'int' })),
    passing: fixture(returning({ type: 'integer' })),
  },
  {
    id: 'invalid-example',
    severity: 'error',
    summary: 'An example of a schema, a parameter or a body meets its schema.',
    failing: fixture(returning({ type: 'integer' }, { example: '1' })),
    passing: fixture(returning({ type: 'integer' }, { example: 1 })),
    check: ({ notes, graphs }) =>
      notes.examples.flatMap(({ schema, value, at }) => {
        const node = graphs.lenient.get(schema);
        return node ? refusedValue(node, value, at) : [];
      }),
  },
  ...lintRules,
];
