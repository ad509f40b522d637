import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createLineReader } from '../../../src/support/lines.ts';

test('gives the same lines however the bytes are cut, and tells of each long one once', () => {
  const texts = fc.array(fc.string({ unit: fc.constantFrom('a', 'é', '\u2028', '\r') }));
  const check = (lines: string[], cut: number) => {
    const seen: string[] = [];
    const read = createLineReader(
      (line) => seen.push(String(line)),
      12,
      () => seen.push('long'),
    );
    const ended = lines.map((line) => `${line}\n`);
    const bytes = Buffer.from(ended.join(''));
    for (let at = 0; at < bytes.length; at += cut) read(bytes.subarray(at, at + cut));
    expect(seen).toEqual(ended.map((line) => (Buffer.byteLength(line) > 12 ? 'long' : line)));
  };
  fc.assert(fc.property(texts, fc.integer({ min: 1, max: 40 }), check), { seed: 1 });
});
