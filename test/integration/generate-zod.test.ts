import { join } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { prove } from '../../src/entries/testing.ts';
import { resolveSchema } from '../../src/schema/resolve.ts';
import { accepts } from '../../src/schema/validate.ts';
import { agentPact } from '../support/cli.ts';
import { projectWith, tsc } from '../support/project.ts';
import { Dice } from '../support/random-schema.ts';
import { readJsonLines, shared } from '../support/shared.ts';

async function generatedFrom(sources: unknown[]) {
  const files = sources.map((schema, n) => [`in/s${n}.schema.json`, JSON.stringify(schema)]);
  const cwd = projectWith(Object.fromEntries(files));
  const { json } = await agentPact(['generate', 'zod', 'in', '--json'], { cwd });
  expect(await tsc(join(cwd, 'contracts'))).toMatchObject({ status: 0, stdout: '' });
  return { json, generated: await import(join(cwd, 'contracts/dist/index.js')) };
}

test('generated schemas type-check, and each is its source or says what it leaves out', async () => {
  const pairs = readJsonLines(shared('data/schema-pairs/agent-messages.jsonl'));
  const sources = pairs.flatMap(({ sender, receiver }) => [sender, receiver]);
  const { json, generated } = await generatedFrom(sources);
  const isWithin = (a, b) => prove(a, b).verdict === 'compatible';
  const wrong = [];
  let admitted = 0;
  for (const [n, source] of sources.entries()) {
    const exported = { ...z.toJSONSchema(generated[`S${n}`], { io: 'input' }) };
    const checked = generated[`s${n}Contract`].message.accepted().schema;
    const isAdmitted = json.findings.some(({ message }) => message.startsWith(`of s${n} `));
    if (isAdmitted) admitted++;
    const isRight =
      isWithin(source, exported) &&
      (isAdmitted || isWithin(exported, source)) &&
      isWithin(source, checked) &&
      // Zod's multipleOf forgives rounding error, and the contract says so.
      (JSON.stringify(exported).includes('multipleOf') || isWithin(checked, source));
    if (!isRight) wrong.push(JSON.stringify({ source, exported }));
  }
  console.log(`${sources.length - admitted} of ${sources.length} are expressed in full`);
  expect(wrong).toEqual([]);
  expect(admitted).toBeLessThan(sources.length / 10);
});

test('a generated Zod schema and its contract accept just what a random schema does', async () => {
  const runs = Number(process.env.PROPERTY_RUNS ?? 150);
  const pairs = Array.from({ length: runs }, (_, seed) => new Dice(seed).pair());
  const { generated } = await generatedFrom(pairs.map(({ sender }) => sender));
  const wrong = pairs.flatMap(({ sender, values }, n) => {
    const root = resolveSchema(sender);
    const value = values().find((each) => {
      const byZod = generated[`S${n}`].safeParse(each).success;
      const { ok, findings } = generated[`s${n}Contract`].message.receive(each);
      // A contract also refuses valid messages whose fields all stand in a wrapper.
      const byContract = ok || (byZod && findings.every(({ code }) => code === 'wrapped-fields'));
      return byZod !== accepts(root, each) || byContract !== byZod;
    });
    return value === undefined ? [] : [JSON.stringify({ sender, value })];
  });
  expect(wrong).toEqual([]);
});
