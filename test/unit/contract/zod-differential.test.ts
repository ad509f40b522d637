import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { contract } from '../../../src/contracts/contract.ts';
import { receiver, replay, verifySender } from '../../../src/entries/testing.ts';
import { folderWith } from '../../support/folder.ts';
import { VALUES, WITH_USER_CODE, WITHOUT_USER_CODE } from './zod-constructs.ts';

const BODIES = VALUES.map((field) => (field === undefined ? {} : { field }));

/** The oracle. A receiver that throws has not taken the message either. */
function isAccepted(schema: z.ZodType, body: unknown): boolean {
  try {
    return schema.safeParse(structuredClone(body)).success;
  } catch {
    return false;
  }
}

const named = (makers: (() => z.core.$ZodType)[]) =>
  makers.map((make) => [String(make).replace(/^\(\) =>|__vite\w+\.|\s/g, ''), make] as const);

/** Writes the pact of a receiver with this field, and gives what each check says of any messages. */
async function receiverOf(field: z.core.$ZodType) {
  const schema = z.object({ field });
  const good = BODIES.filter((body) => isAccepted(schema, body));
  const bad = BODIES.filter((body) => !good.includes(body));
  const cwd = folderWith({ 'schemas/.keep': '' });
  const folders = { pacts: join(cwd, 'pacts'), schemas: join(cwd, 'schemas') };
  const event = contract('event', schema);
  const expectation = { from: 'shop', examples: good.slice(0, 1) };
  await receiver('ledger', { pacts: folders.pacts }).expects(event, expectation, () => {});

  async function judge(bodies: object[], contracts: (typeof event)[] = []) {
    const produce = ({ sample }) => bodies[sample];
    const sends = { event: { produce, samples: bodies.length } };
    const { interactions } = await verifySender('shop', { ...folders, sends, contracts });
    const route = { time: '2027-01-31T09:30:00Z', from: 'shop', to: 'ledger', type: 'event' };
    const recording = join(cwd, 'traffic.jsonl');
    writeFileSync(
      recording,
      bodies.map((body) => `${JSON.stringify({ ...route, body })}\n`).join(''),
    );
    const replayed = await replay(recording, { ...folders, contracts });
    return {
      verify: [interactions[0]?.outcome, interactions[0]?.failed],
      replay: [replayed.outcome, replayed.violations],
    };
  }
  return { event, good, bad, judge };
}

const both = (outcome: string, failed: number) => ({
  verify: [outcome, failed],
  replay: [outcome, failed],
});

test('there are at least 150 constructs', () => {
  expect(new Set(named(WITHOUT_USER_CODE).map(([name]) => name)).size).toBeGreaterThan(150);
});

describe('verify and replay decide as Zod does, from the pact alone', () => {
  test.each(named(WITHOUT_USER_CODE))('%s', async (_, make) => {
    const { good, bad, judge } = await receiverOf(make());
    expect(await judge(good)).toEqual(both('holds', 0));
    if (bad.length > 0) expect(await judge(bad)).toEqual(both('broken', bad.length));
  });
});

describe("a receiver's own code leaves them undecided, until its contract is at hand", () => {
  test.each(named(WITH_USER_CODE))('%s', async (_, make) => {
    const { event, good, bad, judge } = await receiverOf(make());
    expect(await judge(good)).toEqual(both('undecided', 0));
    expect(await judge(good, [event])).toEqual(both('holds', 0));
    expect(await judge(bad, [event])).toEqual(both('broken', bad.length));
  });
});
