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
type GivenExamples = Map<string, NewInteraction>;

interface RecordedPact {
  folder: string;
  pair: Pair;
  given: Map<string, GivenExamples>;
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

const firstOf = (given: GivenExamples | undefined): NewInteraction | undefined =>
  given?.values().next().value;

function merged(given: GivenExamples): NewInteraction {
  // Concurrent tests finish in any order.
  const sorted = [...given.keys()].toSorted().flatMap((text) => given.get(text) ?? []);
  return withExamples(sorted[0] as NewInteraction, (_, index) =>
    sorted.flatMap((each) => partsOf(each)[index]?.examples ?? []),
  );
}

const sizeOf = (file: string): number | undefined =>
  statSync(file, { throwIfNoEntry: false })?.size;

/** All that one writer has recorded in this run. */
export class PactDrafts {
  readonly #drafts = new Map<string, RecordedPact>();
  readonly #writerFor: (folder: string) => string;

  constructor(writerFor: (folder: string) => string) {
    this.#writerFor = writerFor;
  }

  /** Throws, and adds nothing, if an interaction contradicts one that is here. */
  add(recordings: readonly Recording[]): void {
    const firsts = new Map<string, NewInteraction>();
    const entries = recordings.flatMap(({ folder, consumer, interactions }) =>
      interactions.map((interaction) => {
        const draft = this.#draft(folder, { consumer, provider: interaction.provider });
        const key = keyOf(interaction);
        const id = receiptId({ folder, ...draft.pair, key });
        const first = firsts.get(id) ?? firstOf(draft.given.get(key)) ?? interaction;
        if (first !== interaction && demandOf(first) !== demandOf(interaction)) {
          throw disagreement(draft.pair, key, 'Two expectations');
        }
        firsts.set(id, first);
        return { draft, key, interaction };
      }),
    );
    for (const { draft, key, interaction } of entries) {
      const given = obtain(draft.given, key, (): GivenExamples => new Map());
      given.set(examplesText(interaction), interaction);
      draft.unsaved.add(key);
    }
  }

  /** Writes what is new. */
  save(): void {
    for (const draft of this.#drafts.values()) this.#write(draft);
  }

  /** Writes what is new to each pact that is small or not yet written. Says whether that was all. */
  saveSmall(): boolean {
    const drafts = [...this.#drafts.values()];
    for (const draft of drafts) if (!draft.isLarge) this.#write(draft);
    return drafts.every(({ unsaved }) => unsaved.size === 0);
  }

  receipts(): Receipt[] {
    return [...this.#drafts.values()].flatMap(({ folder, pair, given }) => {
      const interactions = [...given.values()].map((each) => firstOf(each) as NewInteraction);
      return receiptsOf({ folder, consumer: pair.consumer, interactions });
    });
  }

  #write(draft: RecordedPact): void {
    const { folder, pair, given, unsaved } = draft;
    if (unsaved.size === 0) return;
    const interactions = [...unsaved].map((key) => merged(given.get(key) as GivenExamples));
    unsaved.clear();
    draft.file = savePact(folder, pair, this.#writerFor(folder), interactions);
    draft.isLarge = (sizeOf(draft.file) ?? 0) > SMALL_PACT_BYTES;
  }

  #draft(folder: string, pair: Pair): RecordedPact {
    const id = receiptId({ folder, ...pair, key: '' });
    const known = this.#drafts.get(id);
    // Whoever deletes a pact wants to start it afresh.
    const isGone = known?.file && known.unsaved.size === 0 && sizeOf(known.file) === undefined;
    if (known && !isGone) return known;
    const draft: RecordedPact = { folder, pair, given: new Map(), unsaved: new Set() };
    this.#drafts.set(id, draft);
    return draft;
  }
}
