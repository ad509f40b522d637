import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { directionsOf } from '../../src/contracts/pact/directions.ts';
import { parsePact } from '../../src/contracts/pact/parse-pact.ts';
import { readPact } from '../../src/contracts/pact/read-pacts.ts';
import { createChecker } from '../../src/schema/checker.ts';
import { verifySender } from '../../src/entries/testing.ts';
import { folderWith } from '../support/folder.ts';
import { shared } from '../support/shared.ts';

const FOLDERS = ['v2/response', 'v3/response', 'v4/response', 'v3/message', 'v4/message'];

const cases = FOLDERS.flatMap((folder) =>
  readdirSync(shared('data/pact-spec', folder, 'body'))
    .filter((name) => !/xml|plain text/.test(name))
    .map((name) => ({
      name: `${folder}/${name}`,
      isV4: folder.startsWith('v4'),
      ...JSON.parse(readFileSync(shared('data/pact-spec', folder, 'body', name), 'utf8')),
    })),
);

/** A pact whose one message expects what the case's message or response expects. */
function pactOf({ expected, isV4 }) {
  const { body, contents = body, matchingRules } = expected;
  const message = { description: 'case', contents, matchingRules };
  return {
    consumer: { name: 'receiver' },
    provider: { name: 'sender' },
    ...(isV4
      ? { interactions: [{ type: 'Asynchronous/Messages', ...message }] }
      : { messages: [message] }),
    metadata: { pactSpecification: { version: isV4 ? '4.0' : '3.0.0' } },
  };
}

function bodyOf({ actual, isV4 }) {
  const body = actual.contents ?? actual.body ?? null;
  return isV4 && body && 'content' in body ? body.content : body;
}

test("the specification's message and response-body cases get its verdicts", async () => {
  const wrong: string[] = [];
  let lifted = 0;
  for (const each of cases) {
    const pact = pactOf(each);
    if (parsePact(pact).interactions[0].origin === 'lifted') lifted++;
    const report = await verifySender('sender', {
      pacts: folderWith({ 'pact.json': pact }),
      sends: { case: { produce: () => bodyOf(each) } },
    });
    if (report.ok !== each.match) wrong.push(each.name);
  }
  const right = cases.length - wrong.length;
  console.log(`pact-spec: ${right} of ${cases.length} right, ${lifted} through a lifted schema`);
  expect(cases).toHaveLength(200);
  expect(wrong).toEqual([]);
  expect(lifted / cases.length).toBeGreaterThanOrEqual(0.95);
});

test('every real pact loads, and each lifted schema accepts its own example', () => {
  const pacts = readdirSync(shared('data/real-pacts'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.json'))
    .map((name) => readPact(shared('data/real-pacts', name)));
  const interactions = pacts.flatMap((pact) => pact.interactions);
  for (const { expected, examples, route } of interactions.flatMap(directionsOf)) {
    expect(createChecker(expected).check(examples[0]), route.type).toEqual([]);
  }
  const messages = interactions.filter(({ kind }) => kind !== 'http');
  const lifted = messages.filter(({ origin }) => origin === 'lifted');
  console.log(
    `real-pacts: ${pacts.length} loaded; ${lifted.length} of ${messages.length} message interactions lifted`,
  );
  expect(pacts).toHaveLength(35);
  expect(pacts.filter((pact) => pact.interactions.length === 0)).toEqual([]);
  expect(lifted.length).toBeGreaterThan(messages.length / 2);
});
