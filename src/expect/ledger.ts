import { InputError } from '../finding/input-error.ts';
import {
  demandOf,
  keyOf,
  type NewInteraction,
  partsOf,
  withExamples,
} from '../pact/write/new-interaction.ts';
import { type Pair, pactSize, savePact } from '../pact/write/save-pact.ts';
import { canonicalHash, canonicalJson } from '../schema/canonical.ts';

/** What expectations that held have to add to the pacts in one folder. */
export interface Recording {
  folder: string;
  consumer: string;
  interactions: readonly NewInteraction[];
}

/** That an interaction was recorded, with a digest of what it asks. Plain data. */
export interface Receipt extends Pair {
  folder: string;
  key: string;
  demand: string;
}

interface Account {
  folder: string;
  pair: Pair;
  /** By key, each interaction as it was given, in a fixed order. */
  given: Map<string, NewInteraction[]>;
  unsaved: Set<string>;
}

export const receiptId = ({ folder, consumer, provider, key }: Omit<Receipt, 'demand'>): string =>
  JSON.stringify([folder, consumer, provider, key]);

export function disagreement({ consumer, provider }: Pair, key: string, who: string): InputError {
  return new InputError(
    `${who} expect different things of ${key} between ${consumer} and ${provider}, and a pact holds one interaction for each type and state. Use one contract for both, or give each a state of its own.`,
  );
}

const examplesText = (interaction: NewInteraction): string =>
  canonicalJson(partsOf(interaction).map(({ examples }) => examples));

function merged(given: readonly NewInteraction[]): NewInteraction {
  // Concurrent tests finish in any order.
  const sorted =
    given.length > 1
      ? given.toSorted((a, b) => (examplesText(a) < examplesText(b) ? -1 : 1))
      : given;
  return withExamples(sorted[0] as NewInteraction, (_, index) =>
    sorted.flatMap((each) => partsOf(each)[index]?.examples ?? []),
  );
}

/** All that one writer has recorded in this run. */
export class Ledger {
  readonly #accounts = new Map<string, Account>();
  readonly #writerFor: (folder: string) => string;

  constructor(writerFor: (folder: string) => string) {
    this.#writerFor = writerFor;
  }

  /** Throws, and adds nothing, if an interaction contradicts one that is here. */
  add(recordings: readonly Recording[]): void {
    const added: NewInteraction[][] = [];
    const touched: [Account, string][] = [];
    for (const { folder, consumer, interactions } of recordings) {
      for (const interaction of interactions) {
        const account = this.#account(folder, { consumer, provider: interaction.provider });
        const key = keyOf(interaction);
        const given = account.given.get(key) ?? [];
        if (given[0] && demandOf(given[0]) !== demandOf(interaction)) {
          for (const list of added) list.pop();
          throw disagreement(account.pair, key, 'Two expectations');
        }
        account.given.set(key, given);
        given.push(interaction);
        added.push(given);
        touched.push([account, key]);
      }
    }
    for (const [account, key] of touched) account.unsaved.add(key);
  }

  /** Writes what is new, to each pact whose file is no larger than `maxBytes`. */
  save(maxBytes = Infinity): void {
    for (const { folder, pair, given, unsaved } of this.#accounts.values()) {
      if (unsaved.size === 0 || (maxBytes < Infinity && pactSize(folder, pair) > maxBytes))
        continue;
      const interactions = [...unsaved].map((key) => merged(given.get(key) ?? []));
      unsaved.clear();
      savePact(folder, pair, this.#writerFor(folder), interactions);
    }
  }

  receipts(): Receipt[] {
    return [...this.#accounts.values()].flatMap(({ folder, pair, given }) =>
      [...given].flatMap(([key, [first]]) =>
        first ? { folder, ...pair, key, demand: canonicalHash(demandOf(first)) } : [],
      ),
    );
  }

  #account(folder: string, pair: Pair): Account {
    const id = receiptId({ folder, ...pair, key: '' });
    const account = this.#accounts.get(id) ?? {
      folder,
      pair,
      given: new Map(),
      unsaved: new Set(),
    };
    this.#accounts.set(id, account);
    return account;
  }
}
