import { isObject } from '../support/json.ts';
import type { Contract } from './types.ts';

/** Goes by shape, since a shared contracts package may bring its own copy of this one. */
export function isContract(value: unknown): value is Contract {
  return isObject(value) && value['~agentPact'] === 1;
}
