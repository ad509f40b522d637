import type { JsonObject } from '../../finding/json.ts';
import { RULES } from '../../lint/catalogue.ts';
import type { Hit } from '../../lint/rule.ts';
import { diagnose } from '../../schema/diagnosis/diagnose.ts';
import { accepts } from '../../schema/validate.ts';
import type { Api } from '../reference/read-reference.ts';
import { type DocumentRule, fixture, returning } from './rule.ts';

const FROM_LINT = ['invalid-default', 'required-undeclared', 'unsatisfiable'];

function invalidExamples({ notes, graphs }: Api): Hit[] {
  return notes.examples.flatMap(({ schema, value, at }): Hit[] => {
    const node = graphs.lenient.get(schema);
    if (!node || accepts(node, value)) return [];
    const [fault] = diagnose(node, value, { reader: 'the schema' }, [], false);
    const message = `fails its schema: ${fault?.path || 'it'} ${fault?.message}`;
    return [[at, message, `Correct the example or the schema. ${fault?.fix}`]];
  });
}

const lintRules = RULES.filter(({ id }) => FROM_LINT.includes(id)).map(
  ({ id, severity, summary, failing, passing, check }): DocumentRule => ({
    id,
    severity,
    summary,
    failing: fixture(returning(failing as JsonObject)),
    passing: fixture(returning(passing as JsonObject)),
    check: ({ graphs }) =>
      check({
        places: [],
        nodes: [...graphs.lenient.values()],
        losses: [],
        abandoned: new Set(),
      }).map(([pointer, message, fix]) => [graphs.originOf(pointer), message, fix]),
  }),
);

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
    check: invalidExamples,
  },
  ...lintRules,
];
