import { isComposite, isObject } from '../support/json.ts';
import type { Contract } from './types.ts';

/** Goes by shape, since a shared contracts package may bring its own copy of this one. */
export function isContract(value: unknown): value is Contract {
  return isObject(value) && value['~agentPact'] === 1;
}

/** The contracts in what may be one, or a list or an object of them. */
export function contractsIn(given: unknown): Contract[] {
  if (isContract(given)) return [given];
  return isComposite(given) ? Object.values(given as object).filter(isContract) : [];
}
