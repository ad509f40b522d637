import { statSync } from 'node:fs';
import { InputError } from '../../support/input-error.ts';
import { obtain } from '../../support/lists.ts';
import {
  demandOf,
  keyOf,
  type NewInteraction,
  partsOf,
  withExamples,
} from '../../contracts/pact/write/new-interaction.ts';
import { type Pair, type Receipt, savePact } from '../../contracts/pact/write/save-pact.ts';
import { canonicalJson } from '../../support/canonical.ts';

/** What expectations that held have to add to the pacts in one folder. */
export interface Recording {
  folder: string;
  consumer: string;
  interactions: readonly NewInteraction[];
}

/** One interaction, each time that it was given with other examples, by the text of those. */
type Given = Map<string, NewInteraction>;

interface Account {
  folder: string;
  pair: Pair;
  given: Map<string, Given>;
  unsaved: Set<string>;
  /** Its file, once that has been written. */
  file?: string;
  isLarge?: boolean;
}

/** Rewriting a larger pact for each expectation would take time that grows with its square. */
const SMALL_PACT_BYTES = 128 * 1024;

export const receiptId = ({ folder, consumer, provider, key }: Omit<Receipt, 'demand'>): string =>
  JSON.stringify([folder, consumer, provider, key]);

export const receiptsOf = ({ folder, consumer, interactions }: Recording): Receipt[] =>
  interactions.map((each) => ({
    folder,
    consumer,
    provider: each.provider,
    key: keyOf(each),
    demand: demandOf(each),
  }));

export function disagreement({ consumer, provider }: Pair, key: string, who: string): InputError {
  return new InputError(
    `${who} expect different things of ${key} between ${consumer} and ${provider}, and a pact holds one interaction for each type and state. Use one contract for both, or give each a state of its own.`,
  );
}

const examplesText = (interaction: NewInteraction): string =>
  canonicalJson(partsOf(interaction).map(({ examples }) => examples));

const firstOf = (given: Given | undefined): NewInteraction | undefined =>
  given?.values().next().value;

function merged(given: Given): NewInteraction {
  // Concurrent tests finish in any order.
  const sorted = [...given.keys()].toSorted().flatMap((text) => given.get(text) ?? []);
  return withExamples(sorted[0] as NewInteraction, (_, index) =>
    sorted.flatMap((each) => partsOf(each)[index]?.examples ?? []),
  );
}

const sizeOf = (file: string): number | undefined =>
  statSync(file, { throwIfNoEntry: false })?.size;

/** All that one writer has recorded in this run. */
export class Ledger {
  readonly #accounts = new Map<string, Account>();
  readonly #writerFor: (folder: string) => string;

  constructor(writerFor: (folder: string) => string) {
    this.#writerFor = writerFor;
  }

  /** Throws, and adds nothing, if an interaction contradicts one that is here. */
  add(recordings: readonly Recording[]): void {
    const firsts = new Map<string, NewInteraction>();
    const entries = recordings.flatMap(({ folder, consumer, interactions }) =>
      interactions.map((interaction) => {
        const account = this.#account(folder, { consumer, provider: interaction.provider });
        const key = keyOf(interaction);
        const id = receiptId({ folder, ...account.pair, key });
        const first = firsts.get(id) ?? firstOf(account.given.get(key)) ?? interaction;
        if (first !== interaction && demandOf(first) !== demandOf(interaction)) {
          throw disagreement(account.pair, key, 'Two expectations');
        }
        firsts.set(id, first);
        return { account, key, interaction };
      }),
    );
    for (const { account, key, interaction } of entries) {
      obtain(account.given, key, (): Given => new Map()).set(
        examplesText(interaction),
        interaction,
      );
      account.unsaved.add(key);
    }
  }

  /** Writes what is new. */
  save(): void {
    for (const account of this.#accounts.values()) this.#write(account);
  }

  /** Writes what is new to each pact that is small or not yet written. Says whether that was all. */
  saveSmall(): boolean {
    let isAll = true;
    for (const account of this.#accounts.values()) {
      if (account.unsaved.size === 0) continue;
      if (account.isLarge) isAll = false;
      else this.#write(account);
    }
    return isAll;
  }

  receipts(): Receipt[] {
    return [...this.#accounts.values()].flatMap(({ folder, pair, given }) => {
      const interactions = [...given.values()].map((each) => firstOf(each) as NewInteraction);
      return receiptsOf({ folder, consumer: pair.consumer, interactions });
    });
  }

  #write(account: Account): void {
    const { folder, pair, given, unsaved } = account;
    if (unsaved.size === 0) return;
    const interactions = [...unsaved].map((key) => merged(given.get(key) as Given));
    unsaved.clear();
    account.file = savePact(folder, pair, this.#writerFor(folder), interactions);
    account.isLarge = (sizeOf(account.file) ?? 0) > SMALL_PACT_BYTES;
  }

  #account(folder: string, pair: Pair): Account {
    const id = receiptId({ folder, ...pair, key: '' });
    const known = this.#accounts.get(id);
    // Whoever deletes a pact wants to start it afresh.
    const isGone = known?.file && known.unsaved.size === 0 && sizeOf(known.file) === undefined;
    if (known && !isGone) return known;
    const account: Account = { folder, pair, given: new Map(), unsaved: new Set() };
    this.#accounts.set(id, account);
    return account;
  }
}
