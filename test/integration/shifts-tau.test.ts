import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { requestOf } from '../../src/model/route.ts';
import { compareTraffic } from '../../src/checks/shift/compare-traffic.ts';
import { TrafficSample } from '../../src/checks/shift/traffic-sample.ts';
import { drawFor } from '../../src/support/draw.ts';
import { shared } from '../support/shared.ts';

const linesOf = (model: string) =>
  gunzipSync(readFileSync(shared(`data/tau/airline-${model}.jsonl.gz`)))
    .toString()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

function shiftsBetween(...sides) {
  const [before, after] = sides.map((lines, side) => {
    const sample = new TrafficSample(side === 1);
    for (const { from, to, type, ...message } of lines)
      sample.add({ from, to, type }, requestOf({ type })?.type, { ...message, side: '' });
    return sample;
  });
  return compareTraffic(before!, after!).shifts;
}

test('random halves of one recording show a shift in at most 5% of trials', () => {
  const lines = linesOf('qwen2.5-7b');
  const alarms = Array.from({ length: 20 }, (_, trial) => {
    const isNew = ({ conversationId }) => drawFor(`${trial} ${conversationId}`) < 0.5;
    return shiftsBetween(
      lines.filter((line) => !isNew(line)),
      lines.filter(isNew),
    );
  }).filter((shifts) => shifts.length > 0);
  expect(alarms.length).toBeLessThanOrEqual(1);
}, 60_000);

test('a collapsed enum mostly shows in 200 messages of all routes together', () => {
  const lines = linesOf('gpt-4o');
  const found = Array.from({ length: 20 }, (_, trial) => {
    const drawOf = ({ conversationId }) => drawFor(`${trial} ${conversationId}`);
    const shuffled = lines.toSorted((a, b) => drawOf(a) - drawOf(b));
    const collapsed = shuffled
      .slice(-200)
      .map((line) =>
        line.body.cabin ? { ...line, body: { ...line.body, cabin: 'economy' } } : line,
      );
    return shiftsBetween(shuffled.slice(0, 200), collapsed);
  }).filter((shifts) => shifts.some(({ kind, path }) => kind === 'collapsed' && path === '/cabin'));
  expect(found.length).toBeGreaterThan(10);
}, 60_000);

test('qwen gets more errors than gpt-4o', () => {
  const errors = shiftsBetween(linesOf('gpt-4o'), linesOf('qwen2.5-7b')).filter(
    ({ kind, ratio = Infinity }) => kind === 'error-rate' && ratio > 2,
  );
  expect(errors.map(({ type }) => type).sort()).toEqual([
    '*.error',
    'get_reservation_details.error',
    'get_user_details.error',
  ]);
}, 60_000);
