import { expect, test } from 'vitest';
import { a2aExpectation } from '../../../src/adapters/msw/options.ts';
import { contract } from '../../../src/contracts/contract.ts';
import {
  refuseUnknown,
  requireChoice,
  requireFunction,
  requireList,
  requirePositive,
  wholeNumber,
} from '../../../src/support/options.ts';

const MANY = Array.from({ length: 11 }, (_, index) => `rule-${index}`);

test.each<[() => unknown, string | RegExp]>([
  [() => refuseUnknown('profile', ['opneai'], ['openai']), 'Did you mean openai?'],
  [() => refuseUnknown('profile', ['x'], ['a', 'b']), 'x is not a profile. Use one of a, b.'],
  [() => refuseUnknown('rule', ['x'], MANY), /^x is not a rule\.$/],
  [() => refuseUnknown('vendor', [undefined as never], ['a']), 'undefined is not a vendor.'],
  [() => wholeNumber('samples', 1.5), 'samples is 1.5. Give a whole number from 1.'],
  [() => wholeNumber('status', 600, 200, 599), 'Give a whole number from 200 to 599.'],
  [() => requirePositive('maxSteps', NaN), 'maxSteps is NaN. Give a number above 0.'],
  [() => requireChoice('mode', 'warn', ['throw']), 'mode is warn. Give one of throw.'],
  [() => requireList('allow', null), 'allow must be a list.'],
  [() => requireFunction('run', 1), 'run must be a function.'],
])('a wrong option is refused by its name (%#)', (check, reason) => {
  expect(check).toThrow(reason);
});

test('a whole number may be either of its bounds', () => {
  expect([200, 599].map((status) => wholeNumber('status', status, 200, 599))).toEqual([200, 599]);
});

test('a mocked A2A agent refuses a form of reply that does not exist', () => {
  const ask = contract('ask', { request: { type: 'object' }, response: { type: 'object' } });
  const given = { to: 'callee', url: 'https://callee.example/a2a', reply: 'Task' as never };
  expect(() => a2aExpectation('caller', ask, given)).toThrow('reply is Task');
});
