import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { diagnose } from '../../src/schema/diagnosis/diagnose.ts';
import { resolveSchema } from '../../src/schema/resolve.ts';
import { accepts } from '../../src/schema/validate.ts';
import { shared } from '../support/shared.ts';

const SUITE = shared('data/json-schema-test-suite');
const read = (...parts) => JSON.parse(readFileSync(join(SUITE, ...parts), 'utf8'));
const isJson = (file) => file.endsWith('.json');

const documents = Object.fromEntries(
  readdirSync(join(SUITE, 'remotes'), { recursive: true })
    .filter(isJson)
    .map((file) => [`http://localhost:1234/${String(file)}`, read('remotes', file)]),
);

test.each([
  ['draft7', 'draft-07'],
  ['draft2019-09', '2019-09'],
  ['draft2020-12', '2020-12'],
] as const)(
  'JSON Schema Test Suite, %s: at least 995 in 1,000 required cases pass',
  (folder, draft) => {
    const failed = [];
    const misdiagnosed = [];
    let total = 0;
    for (const file of readdirSync(join(SUITE, 'tests', folder)).filter(isJson)) {
      for (const group of read('tests', folder, file)) {
        const root = resolveSchema(group.schema, { documents, draft, formats: false });
        for (const { description, data, valid } of group.tests) {
          const name = `${file}: ${group.description}: ${description}`;
          // Asked often enough to get both the interpreted and the compiled validator's answer.
          const verdicts = Array.from({ length: 12 }, () => accepts(root, data));
          if (verdicts.some((verdict) => verdict !== valid)) failed.push(name);
          const findings = diagnose(root, data, {}, [], false);
          const rejections = findings.filter(({ code }) => code !== 'invalid-value');
          if (verdicts[0] ? rejections.length > 0 : findings.length === 0) misdiagnosed.push(name);
          total++;
        }
      }
    }
    console.log([`${folder}: ${total - failed.length} of ${total}`, ...failed].join('\n  '));
    expect(total).toBeGreaterThan(900);
    expect(failed.length / total).toBeLessThanOrEqual(0.005);
    expect(misdiagnosed).toEqual([]);
  },
);
