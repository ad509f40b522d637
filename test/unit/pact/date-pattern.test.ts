import { expect, test } from 'vitest';
import { datePattern } from '../../../src/contracts/pact/lift/date-pattern.ts';

const matcher = (format) => new RegExp(`^(?:${datePattern(format)})$`);
const two = (number) => String(number).padStart(2, '0');

test('a date rule takes exactly the days that exist', () => {
  const [iso, european] = [matcher('yyyy-MM-dd'), matcher('ddMMyyyy')];
  for (const year of [1900, 2000, 2023, 2024]) {
    for (let month = 0; month <= 13; month++) {
      for (let day = 0; day <= 32; day++) {
        const exists = new Date(Date.UTC(year, month - 1, day)).getUTCMonth() === month - 1;
        expect(iso.test(`${year}-${two(month)}-${two(day)}`)).toBe(exists);
        expect(european.test(`${two(day)}${two(month)}${year}`)).toBe(exists);
      }
    }
  }
});

test('it takes short numbers and a leap second, as Pact does', () => {
  expect(matcher("yyyy-MM-dd'T'HH:mm:ss.SSSX").test('2024-1-5T9:05:60.1Z')).toBe(true);
  expect(matcher('ddMMyyyy').test('512024')).toBe(false);
});
