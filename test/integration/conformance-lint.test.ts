import { toStrictJsonSchema } from 'openai/lib/transform';
import { expect, test } from 'vitest';
import { forVendor } from '../../src/entries/index.ts';
import { lint } from '../../src/entries/tools.ts';
import { agentPact } from '../support/cli.ts';
import { readJsonLines, shared } from '../support/shared.ts';

const FIXES = {
  'openai-one-of': /Replace oneOf with anyOf.*the via tag keeps the branches apart/,
  'anthropic-numeric-bound':
    /Move the lower bound into the description and enforce it in the receiver/,
  'gemini-required-ref-cycle': /Take next out of required/,
};
const reports = readJsonLines(shared('data/field-reports.jsonl')).filter(
  ({ kind }) => kind === 'lint',
);

test.each(reports)(
  'the field report $id gets its path and its fix',
  async ({ id, schema, profile, path }) => {
    const { status, json } = await agentPact(['lint', '-', '--profile', profile, '--json'], {
      input: JSON.stringify(schema),
    });
    expect(status).toBe(1);
    expect(json.findings).toMatchObject([{ path, fix: expect.stringMatching(FIXES[id]) }]);
  },
);

const schemas = ['agent-messages', 'containment', 'evolution']
  .flatMap((name) => readJsonLines(shared(`data/schema-pairs/${name}.jsonl`)))
  .flatMap(({ sender, receiver }) => [sender, receiver]);
const distinct = [...new Map(schemas.map((schema) => [JSON.stringify(schema), schema]))];

function sdkRefusal(schema): string | undefined {
  try {
    toStrictJsonSchema(schema);
    return undefined;
  } catch (error) {
    return String(error);
  }
}

test('the OpenAI profile refuses whatever the openai package does', () => {
  const refused = distinct.filter(([, schema]) => sdkRefusal(schema));
  const isRefused = (schema) =>
    lint(schema, { profile: 'openai' }).findings.some(
      ({ code, severity }) => severity === 'error' && code.startsWith('openai-'),
    );
  expect(refused.length).toBeGreaterThan(500);
  expect(refused.filter(([, schema]) => !isRefused(schema)).map(([text]) => text)).toEqual([]);
});

test.each(['openai', 'anthropic', 'gemini'] as const)(
  'every schema derived for %s fits it',
  (profile) => {
    const faults = distinct.flatMap(([text, source]) => {
      const { schema } = forVendor(source, profile);
      const errors = lint(schema, { profile }).findings.filter(
        ({ code, severity }) => severity === 'error' && code.startsWith(profile),
      );
      const fault = errors[0] ?? (profile === 'openai' && sdkRefusal(schema));
      return fault ? [[text.slice(0, 400), fault]] : [];
    });
    expect(faults.slice(0, 5)).toEqual([]);
  },
);
