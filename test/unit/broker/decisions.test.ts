import fc from 'fast-check';
import { expect, test } from 'vitest';
import { keepNumbers, stringifyExactly } from '../../../src/support/exact-json.ts';
import { parseMatrixQuery } from '../../../src/broker/server/decisions/matrix-query.ts';
import { countAcrossWindows } from '../../../src/broker/server/decisions/observed.ts';

const SEEDED = { seed: 7, numRuns: 300 };

test('windows never add up to more than the messages in them, nor less than any one', () => {
  const second = fc.integer({ min: 0, max: 30 });
  const time = (seconds: number) => new Date(seconds * 1000).toISOString();
  fc.assert(
    fc.property(fc.array(second), fc.array(fc.tuple(second, second)), (messages, spans) => {
      const within =
        ([a, b]: number[]) =>
        (at: number) =>
          at >= Math.min(a!, b!) && at <= Math.max(a!, b!);
      const counts = spans.map((span) => ({
        window: { start: time(Math.min(...span)), end: time(Math.max(...span)) },
        count: messages.filter(within(span)).length,
      }));
      const total = countAcrossWindows(counts);
      expect(total).toBeLessThanOrEqual(
        messages.filter((at) => spans.some((span) => within(span)(at))).length,
      );
      expect(total).toBeGreaterThanOrEqual(Math.max(0, ...counts.map(({ count }) => count)));
      expect(countAcrossWindows([...counts, ...counts])).toBe(total);
    }),
    SEEDED,
  );
});

test('any JSON text keeps its numbers and its strings', () => {
  const number = fc.stringMatching(/^-?(0|[1-9]\d{0,24})(\.\d{1,20})?([eE][+-]?\d{1,3})?$/);
  const token = fc.oneof(
    number,
    fc.json({ maxDepth: 0 }),
    number.map((text) => JSON.stringify(`\\",${text}`)),
  );
  fc.assert(
    fc.property(fc.array(token), (tokens) => {
      const text = `{"a":[${tokens.join()}]}`;
      expect(stringifyExactly(keepNumbers(text, JSON.parse(text)))).toBe(text);
    }),
    SEEDED,
  );
});

test('the order of parameters groups the selectors of a matrix query', () => {
  const query =
    'q[][version]=1&q[][pacticipant]=A&q[][pacticipant]=B&q[][latest]=true&q[][tag]=x%2By&ignore[][pacticipant]=C';
  expect(parseMatrixQuery(new URLSearchParams(query))).toMatchObject({
    selectors: [
      { pacticipant: 'A', version: '1', latest: false },
      { pacticipant: 'B', version: undefined, tag: 'x+y', latest: true },
    ],
    ignore: [{ pacticipant: 'C' }],
  });
});

test('a selector with both a branch and a tag is refused', () => {
  const query = new URLSearchParams('q[][pacticipant]=A&q[][branch]=main&q[][tag]=x');
  expect(() => parseMatrixQuery(query)).toThrow('only one of branch, tag');
});
