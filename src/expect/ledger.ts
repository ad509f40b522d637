import { InputError } from '../finding/input-error.ts';
import {
  demandOf,
  keyOf,
  type NewInteraction,
  partsOf,
  withExamples,
} from '../pact/write/new-interaction.ts';
import { type Pair, pactSize, savePact } from '../pact/write/save-pact.ts';
import { canonicalJson } from '../schema/canonical.ts';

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

/** One interaction, under the text of each set of examples that it was given with. */
interface Given {
  demand: string;
  byExamples: Map<string, NewInteraction>;
}

interface Account {
  folder: string;
  pair: Pair;
  given: Map<string, Given>;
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

function merged({ byExamples }: Given): NewInteraction {
  // Concurrent tests finish in any order.
  const sorted = [...byExamples.keys()].toSorted().flatMap((text) => byExamples.get(text) ?? []);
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
    const demands = new Map<string, string>();
    const entries = recordings.flatMap(({ folder, consumer, interactions }) =>
      interactions.map((interaction) => {
        const account = this.#account(folder, { consumer, provider: interaction.provider });
        const [key, demand] = [keyOf(interaction), demandOf(interaction)];
        const id = receiptId({ folder, ...account.pair, key });
        if ((demands.get(id) ?? account.given.get(key)?.demand ?? demand) !== demand) {
          throw disagreement(account.pair, key, 'Two expectations');
        }
        demands.set(id, demand);
        return { account, key, demand, interaction };
      }),
    );
    for (const { account, key, demand, interaction } of entries) {
      const given = account.given.get(key) ?? { demand, byExamples: new Map() };
      given.byExamples.set(examplesText(interaction), interaction);
      account.given.set(key, given);
      account.unsaved.add(key);
    }
  }

  /** Writes what is new, to each pact whose file is no larger than `maxBytes`. */
  save(maxBytes = Infinity): void {
    for (const { folder, pair, given, unsaved } of this.#accounts.values()) {
      if (unsaved.size === 0 || (maxBytes < Infinity && pactSize(folder, pair) > maxBytes))
        continue;
      const interactions = [...unsaved].map((key) => merged(given.get(key) as Given));
      unsaved.clear();
      savePact(folder, pair, this.#writerFor(folder), interactions);
    }
  }

  receipts(): Receipt[] {
    return [...this.#accounts.values()].flatMap(({ folder, pair, given }) =>
      [...given].map(([key, { demand }]) => ({ folder, ...pair, key, demand })),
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
