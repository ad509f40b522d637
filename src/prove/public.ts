import type { JsonSchema } from '../schema/types.ts';
import { proveParties } from './prove.ts';
import type { Proof, ProveOptions } from './types.ts';

export type { Proof, ProveOptions, Verdict } from './types.ts';

export function prove(sender: JsonSchema, receiver: JsonSchema, options?: ProveOptions): Proof {
  return proveParties({ schema: sender }, { schema: receiver }, options);
}
