import { join } from 'node:path';
import { replay, type ReplayOptions } from '../../../src/checks/replay/replay.ts';
import { folderWith } from '../../support/folder.ts';
import { messageOf, pactOf } from '../../support/pacts.ts';

export const ORDER = {
  type: 'object',
  properties: {
    amount: { type: 'number' },
    dryRun: { type: 'boolean' },
    currency: { enum: ['EUR', 'USD'] },
    lines: { type: 'array', items: { type: 'integer' } },
    byEmail: { type: 'object', additionalProperties: { type: 'integer' } },
  },
  required: ['amount'],
};

export const pactWith = (schema: unknown = ORDER) =>
  pactOf('billing', 'shop', [messageOf('order', schema)]);
export const PACTS = { 'pacts/billing-shop.json': pactWith() };

export const line = (body: unknown, more = {}) =>
  `${JSON.stringify({ time: '2027-01-31T09:30:00.000Z', from: 'shop', to: 'billing', type: 'order', body, ...more })}\n`;

export const [GOOD, BAD] = [line({ amount: 1 }), line({ amount: '1' })];

/** Replays one recording in a folder with the pact for `order`, or with these files instead. */
export function replayOf(traffic: string | Buffer, options: ReplayOptions = {}, files = {}) {
  const cwd = folderWith({ ...PACTS, 'schemas/.keep': '', 'traffic.jsonl': traffic, ...files });
  const folders = { pacts: join(cwd, 'pacts'), schemas: join(cwd, 'schemas') };
  return replay(join(cwd, 'traffic.jsonl'), { ...folders, ...options });
}

/** Each group as `path code count@line`. */
export const summary = ({ groups }) =>
  groups.map(({ path, code, count, first }) => `${path} ${code} ${count}@${first.line}`);

/** The pact of a receiver that expects this contract's message from `shop`. */
export function pactFor({ type, message }, receiver = 'billing') {
  const { schema, losses } = message.accepted();
  const comments = { agentPact: { format: 1, type, schema, losses } };
  return pactOf(receiver, 'shop', [messageOf(type, schema, { comments })]);
}
