import { expect, test } from 'vitest';
import { createChecker } from '../../../src/schema/checker.ts';
import { toAnnotations } from '../../../src/cli/reports/github.ts';
import { toMarkdown } from '../../../src/cli/reports/markdown.ts';

const pet = (sound: string) => ({
  type: 'object',
  properties: { kind: { type: 'string' }, [sound]: { type: 'boolean' } },
});
const checker = createChecker({
  schema: {
    oneOf: [{ $ref: '#/$defs/Cat' }, { $ref: '#/$defs/Dog' }],
    discriminator: { propertyName: 'kind', mapping: { cat: '#/$defs/Cat' } },
    $defs: { Cat: pet('purrs'), Dog: pet('barks') },
  },
});

test.for([
  [{ kind: 'cat', barks: 1 }, []],
  [{ kind: 'Dog', barks: true }, []],
  [{ kind: 'cat', purrs: 1 }, ['wrong-type /purrs']],
  [{ kind: 'fish' }, ['not-in-enum /kind']],
  [{ purrs: true }, ['missing-field /kind']],
])(
  "a discriminator's mapping, or else a schema's name, chooses the branch of %j",
  ([body, found]) => {
    expect(checker.check(body).map(({ code, path }) => `${code} ${path}`)).toEqual(found);
  },
);

test('a pattern may have inline flags', () => {
  const words = createChecker({ schema: { pattern: '(?i)^müller$' } });
  expect(['MÜLLER', 'Miller'].map((text) => words.check(text).length)).toEqual([0, 1]);
});

test('reports keep the line breaks of a traceback', () => {
  const message = 'was not made: Traceback:\n  File "a.py"\nKeyError';
  const findings = [
    { code: 'sender-error', severity: 'error', path: '', message, fix: 'Mend it.' },
  ];
  const report = {
    title: 'verify',
    outcome: 'broken',
    summary: '',
    results: [{ name: 'a', outcome: 'broken', findings }],
  };
  expect(toAnnotations(report)).toContain('Mend it.%0A  File "a.py"%0AKeyError\n');
  expect(toMarkdown(report)).toContain('\n\n      File "a.py"\n    KeyError');
});
