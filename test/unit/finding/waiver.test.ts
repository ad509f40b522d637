import { expect, test } from 'vitest';
import { formatFindings } from '../../../src/model/format.ts';
import { applyWaivers } from '../../../src/model/waiver.ts';

const route = { from: 'a', to: 'b', type: 't' };
const finding = {
  code: 'extra-field',
  severity: 'error',
  path: '/rows/3/x',
  message: 'm.',
  fix: 'f.',
};
const waiver = {
  ...route,
  code: 'extra-field',
  path: '/rows/*/x',
  reason: 'soon',
  expires: '2027-03-01',
};
const waive = (change, now = '2027-03-01T23:59:00Z') =>
  applyWaivers([finding], route, [{ ...waiver, ...change }], new Date(now));

test('a waived finding stays visible, through its last day', () => {
  expect(waive({})).toMatchObject([{ severity: 'warning', waived: { reason: 'soon' } }]);
  expect(formatFindings(waive({}))).toBe('  /rows/3/x  m. f. (waived until 2027-03-01: soon)');
});

test('an expired waiver leaves the error, and says so', () => {
  expect(waive({}, '2027-03-02T00:00:00Z')).toMatchObject([
    { severity: 'error', fix: 'f. Its waiver expired on 2027-03-01.' },
  ]);
});

test.each([{ to: 'c' }, { code: 'wrong-type' }, { path: '/rows' }])(
  '%j waives nothing',
  (change) => {
    expect(waive(change)).toEqual([finding]);
  },
);

test('control characters in a key do not reach the terminal', () => {
  expect(formatFindings([{ ...finding, path: '/\u001b[2J' }])).toBe('  /\\u001b[2J  m. f.');
});

test.each([
  [{ code: 'extra-feild' }, 'A waiver would fit but for its code, extra-feild.'],
  [{ to: 'B' }, 'A waiver would fit but for its to, B.'],
  [{ from: 'b', to: 'a' }, 'A waiver would fit with its from and to swapped.'],
  [{ expires: '31 Jan 2020' }, 'Its waiver expired on 2020-01-31.'],
  [{ expires: 'never' }, 'Its waiver needs a date as YYYY-MM-DD in expires.'],
])('%j leaves the error, and says why', (change, remark) => {
  expect(waive(change)).toMatchObject([{ severity: 'error', fix: `f. ${remark}` }]);
});
