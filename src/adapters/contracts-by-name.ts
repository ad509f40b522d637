import { isContract } from '../contracts/is-contract.ts';
import type { Contract } from '../contracts/types.ts';
import { InputError } from '../support/input-error.ts';
import { didYouMean } from '../support/resemblance.ts';

/** A list, where each contract's type is the name that it covers, or contracts under those names. */
export type Contracts = readonly Contract[] | Readonly<Record<string, Contract>>;

/** Tool names cannot hold dots, and some frameworks replace hyphens as well. */
const asToolName = (name: string): string => name.replace(/[^\p{L}\p{N}]/gu, '_');

/** Finds the contract of a tool, a skill, a handoff or a node. */
export class ContractsByName {
  readonly #method: string;
  readonly #isList: boolean;
  readonly #exact: Map<string, Contract>;
  readonly #respelt: Map<string, Contract>;

  constructor(method: string, contracts: Contracts = []) {
    if (!Object.values(contracts).every(isContract)) {
      throw new InputError(
        `${method}'s contracts must be made by contract(), in a list or by name.`,
      );
    }
    this.#method = method;
    this.#isList = Array.isArray(contracts);
    const named = Object.entries(contracts).map(([key, contract]): [string, Contract] => [
      this.#isList ? contract.type : key,
      contract,
    ]);
    this.#exact = new Map(named);
    this.#respelt = new Map(named.map(([name, contract]) => [asToolName(name), contract]));
  }

  get(name: string): Contract | undefined {
    return this.#exact.get(name) ?? this.#respelt.get(asToolName(name));
  }

  /** A contract that covers nothing checks nothing. A list may be shared, so only part need apply. */
  requireUse(names: readonly string[]): void {
    const known = new Set(names.map(asToolName));
    const unused = [...this.#exact.keys()].filter((name) => !known.has(asToolName(name)));
    const [first] = unused;
    if (first === undefined || (this.#isList && unused.length < this.#exact.size)) return;
    const hint = didYouMean(first, names) || ` It guards ${names.join(', ') || 'nothing'}.`;
    throw new InputError(
      `${this.#method} has nothing named ${first}.${hint} Give a contract its name with contracts: { name: contract }.`,
    );
  }
}
