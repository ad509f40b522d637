import { toStandardJsonSchema } from '@valibot/to-json-schema';
import * as v from 'valibot';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { contract } from '../../../src/contracts/contract.ts';
import { unprovedPlacesOf } from '../../../src/schema/prove/unproved-places.ts';
import type { MessageSchema } from '../../../src/schema/types.ts';

const pathsOf = (expected: MessageSchema): string[] =>
  unprovedPlacesOf(expected, 'ledger').map(({ path }) => path);
const pathsIn = (schema: z.ZodType): string[] => pathsOf(contract('t', schema).message.accepted());

const refined = z.string().refine((text) => text !== 'no');

describe('unprovedPlacesOf', () => {
  it.each<[string, z.ZodType]>([
    ['refine', refined],
    ['superRefine', z.number().superRefine(() => {})],
    ['check', z.boolean().check(() => {})],
    ['preprocess', z.preprocess(String, z.string())],
    ['transform', z.string().transform((text) => JSON.parse(text))],
    ['codec', z.codec(z.string(), z.number(), { decode: Number, encode: String })],
    ['custom', z.custom(() => false)],
    ['overwrite', z.string().overwrite(decodeURI).min(1)],
    ['a branch beside one that takes anything', z.union([refined, z.unknown()])],
  ])('names the place of %s', (_, field) => {
    expect(pathsIn(z.object({ id: z.string(), list: z.array(z.object({ field })) }))).toEqual([
      '/list/*/field',
    ]);
  });

  it('names the root for a rule on keys, beside the other places', () => {
    const schema = z.object({ id: refined, tags: z.record(refined, z.number()) });
    expect(pathsIn(schema)).toEqual(['/id', '']);
  });

  it('names the root when a shared rule has more places than are listed', () => {
    const shared = refined.meta({ id: 'shared-rule' });
    const fields = Array.from({ length: 30 }, (_, index) => [`field${index}`, shared]);
    expect(pathsIn(z.object(Object.fromEntries(fields)))).toContain('');
  });

  it('names a widened place of an earlier pact, and a loss that has no place', () => {
    const schema = { properties: { amount: { anyOf: [{ type: 'number' }, {}] } } };
    const loss = { kind: 'coercion', direction: 'accepts-more' } as const;
    expect(pathsOf({ schema, losses: [{ ...loss, path: '/properties/amount' }] })).toEqual([
      '/amount',
    ]);
    expect(pathsOf({ schema, losses: [{ ...loss, path: '/nowhere' }] })).toEqual(['']);
  });

  it("names the root for another library's rule", () => {
    const schema = v.pipe(
      v.string(),
      v.check((text) => text !== 'no'),
    );
    expect(pathsOf(contract('t', toStandardJsonSchema(schema)).message.accepted())).toEqual(['']);
  });

  it('says who can judge, and names nothing in an exact schema', () => {
    const [finding] = unprovedPlacesOf(contract('t', refined).message.accepted(), 'ledger');
    expect(finding?.fix).toMatch(
      /verify-receiver.*--contracts, --pydantic or --command.*ledger can waive/,
    );
    expect(pathsIn(z.object({ id: z.uuid() }))).toEqual([]);
  });
});
