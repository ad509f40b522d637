import { expect, test } from 'vitest';
import { pactContentHash } from '../../../src/broker/protocol/pact-document.ts';
import { joinPacts } from '../../../src/broker/client/join-pacts.ts';
import { parsePact } from '../../../src/contracts/pact/parse-pact.ts';
import { messageOf, pactOf } from '../../support/pacts.ts';

const pact = (consumer, ...types) =>
  parsePact(
    pactOf(
      consumer,
      'shop',
      types.map((type) => messageOf(type, {})),
    ),
  );

test('the files of one pair become the pact that one file would hold', () => {
  const [joined, other] = joinPacts([pact('C', 'a', 'b'), pact('D', 'a'), pact('C', 'c', 'b')]);
  expect(joined.interactions.map(({ type }) => type)).toEqual(['a', 'b', 'c']);
  expect(pactContentHash(joined.document)).toBe(pactContentHash(pact('C', 'c', 'b', 'a').document));
  expect(other).toEqual(pact('D', 'a'));
});
