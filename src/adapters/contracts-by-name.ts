import { isContract } from '../contracts/is-contract.ts';
import type { Contract } from '../contracts/types.ts';
import { InputError } from '../support/input-error.ts';
import { didYouMean } from '../support/resemblance.ts';

/** A list, where each contract's type is the name that it covers, or contracts under those names. */
export type Contracts = readonly Contract[] | Readonly<Record<string, Contract>>;

/** Tool names cannot hold dots, and some frameworks replace hyphens as well. */
const asToolName = (name: string): string => name.replace(/[^\p{L}\p{N}]/gu, '_');

const named = (contracts: Contracts): [string, Contract][] =>
  Object.entries(contracts).map(([key, each]) => [
    Array.isArray(contracts) ? each.type : key,
    each,
  ]);

export const namesOf = (contracts: Contracts): string[] => named(contracts).map(([name]) => name);

/** Finds the contract of a tool, a skill, a handoff or a node. */
export function contractFinder(
  method: string,
  contracts: Contracts = [],
): (name: string) => Contract | undefined {
  if (!Object.values(contracts).every(isContract)) {
    throw new InputError(`${method}'s contracts must be made by contract(), in a list or by name.`);
  }
  const exact = new Map(named(contracts));
  const respelt = new Map([...exact].map(([name, contract]) => [asToolName(name), contract]));
  return (name) => exact.get(name) ?? respelt.get(asToolName(name));
}

/** A contract that covers nothing checks nothing. A list may be shared, so only part need apply. */
export function requireUse(method: string, contracts: Contracts, names: readonly string[]): void {
  const [known, given] = [new Set(names.map(asToolName)), named(contracts)];
  const unused = given.filter(([name]) => !known.has(asToolName(name)));
  const first = unused[0]?.[0];
  if (first === undefined || (Array.isArray(contracts) && unused.length < given.length)) return;
  const hint = didYouMean(first, names) || ` It guards ${names.join(', ') || 'nothing'}.`;
  throw new InputError(
    `${method} has nothing named ${first}.${hint} Give a contract its name with contracts: { name: contract }.`,
  );
}
