import { expect, test } from 'vitest';
import { bodyOf } from '../../../src/traffic/sinks/tap.ts';

test('a body that redaction could not read is not kept', () => {
  expect(bodyOf(Buffer.from('{"password":"hunter2"}', 'utf16le'))).toBe('[not UTF-8 text]');
  expect(bodyOf(Buffer.from('plain words'))).toBe('plain words');
});
