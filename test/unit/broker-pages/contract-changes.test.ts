import { expect, test } from 'vitest';
import { changesBetween } from '../../../src/broker/server/pages/changes.ts';
import { parsePact } from '../../../src/contracts/pact/parse-pact.ts';
import { callOf, messageOf, objectWith, pactOf } from '../../support/pacts.ts';

const changes = (...versions) =>
  changesBetween(...versions.map((interactions) => parsePact(pactOf('C', 'P', interactions))));
const text = (maxLength) => ({ type: 'string', maxLength });

test('a change names the message, the side of a call and the field', () => {
  const quote = (request) => callOf('quote', { request, response: {}, example: {} });
  expect(
    changes([quote(objectWith({ id: text(1) })), messageOf('old', {})], [quote(objectWith({}))]),
  ).toEqual([
    {
      kind: 'removed',
      message: 'quote request',
      path: '/id',
      before: 'string, required, length at most 1',
    },
    { kind: 'removed', message: 'old' },
  ]);
});

test('past the fields that a page reads, every changed message is still listed', () => {
  const version = (length) => {
    const fields = Object.fromEntries(
      Array.from({ length: 100 }, (_, index) => [`f${index}`, text(length)]),
    );
    return Array.from({ length: 50 }, (_, index) => messageOf(`t${index}`, objectWith(fields)));
  };
  const found = changes(version(1), version(2));
  expect(new Set(found.map(({ message }) => message)).size).toBe(50);
  expect(found.at(-1)).toEqual({ kind: 'changed', message: 't49' });
});
