import { expect, test } from 'vitest';
import { findSensitive } from '../../../src/traffic/masking/sensitive-text.ts';
import { BYSTANDERS, LOOSE } from '../../support/loose-spellings.ts';

const KEYS = ['hT4nWq82KdPz0VbXy6Ms', 'c41d8e07b2a95f36d0e7a1b48c92f5e3', 'p3v8d1rt6ya0'];
const PASSWORDS = ['dragon77', 'Winter#2031', 'Tr0ub4dor&3'];

test.each(LOOSE)('the whole secret is found in %j', (spelling) => {
  const at = spelling.indexOf('§');
  for (const secret of /password/i.test(spelling) ? [...KEYS, ...PASSWORDS] : KEYS) {
    const spans = findSensitive(spelling.replace('§', () => secret));
    const isCovered = spans.some(({ start, end }) => start <= at && end >= at + secret.length);
    expect(isCovered, secret).toBe(true);
  }
});

test.each(BYSTANDERS)('nothing is found in %j', (text) => {
  expect(findSensitive(text)).toEqual([]);
});

test('a word two lines below a name is not near it', () => {
  expect(findSensitive(`The token expired.\nWe tried again.\n${KEYS[0]}`)).toEqual([]);
});

test('a name that occurs by chance in Base64 names nothing', () => {
  const bytes = 'hT4nWq82KdPz0VbXy6Ms'.repeat(20);
  expect(findSensitive(`${bytes}jwt+${bytes}`)).toEqual([]);
});
