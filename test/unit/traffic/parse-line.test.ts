import { expect, test } from 'vitest';
import { parseLine } from '../../../src/traffic/sources/parse-line.ts';

const line = '{"from":"a","to":"b","type":"t","body":{"name":"Ada"}}';

test.each([
  [`[${line}]`, 'is a JSON array'],
  ['[', 'indented'],
  ['  "name": "Ada",', 'indented'],
  [`${line},`, 'ends in a comma'],
  [`${line}\r${line}\r`, 'CR alone'],
  [Buffer.from(line, 'utf16le').toString(), 'UTF-16'],
  [line + line, 'several objects'],
  [line.slice(0, -3), 'breaks off'],
  [line.replaceAll('"', "'"), 'single quotes'],
  [line.replace('"Ada"', 'NaN'), 'NaN'],
])('%j is unreadable for a named cause, and is not quoted', (text, cause) => {
  const { reason } = parseLine(Buffer.from(text));
  expect(reason).toContain(cause);
  expect(reason).not.toContain('Ada');
});
