import { spellNumbers } from '../../../support/exact-json.ts';
import { InputError } from '../../../support/input-error.ts';
import { isObject, type Json, type JsonObject } from '../../../support/json.ts';
import { canonicalHash, canonicalJson } from '../../../support/canonical.ts';
import type { Pact } from '../model.ts';
import { layOut } from './layout.ts';
import {
  demandOf,
  interactionKey,
  keyOf,
  type NewInteraction,
  partsOf,
  withExamples,
} from './new-interaction.ts';
import { sourceInV4, toV4 } from './to-v4.ts';
import { inTextOrder } from '../../../support/lists.ts';

/** For each writer of an interaction, the digests of the examples that it gave, in order. */
type Claims = Map<string, string[]>;

interface DraftEntry {
  key: string;
  /** Absent for an interaction of another tool, which is never changed. */
  own?: NewInteraction;
  claims: Claims;
  /** The interaction, and its line among the writers, as they stand in the file after a comma. */
  bytes: Buffer;
  claimBytes: Buffer;
}

const digestOf = (example: Json): string => canonicalHash(example).slice(0, 10);

function entryOf(
  key: string,
  source: JsonObject,
  claims: Claims,
  own?: NewInteraction,
): DraftEntry {
  const line = `,\n        ${JSON.stringify(key)}: ${canonicalJson(Object.fromEntries(claims))}`;
  const text = layOut(source, '    ');
  const bytes = Buffer.from(`,\n    ${own ? text : spellNumbers(text)}`);
  return { key, own, claims, bytes, claimBytes: Buffer.from(claims.size > 0 ? line : '') };
}

/** Each writer's examples in turn, so that the order in which the writers ran leaves no trace. */
function ownEntry(
  interaction: NewInteraction,
  claims: Claims,
  earlier?: NewInteraction,
): DraftEntry {
  const digests = [...claims.keys()].toSorted().flatMap((writer) => claims.get(writer) ?? []);
  const own = withExamples(interaction, ({ examples }, index) => {
    const known = [...examples, ...((earlier && partsOf(earlier)[index]?.examples) ?? [])];
    const byDigest = new Map(known.map((example) => [`${index}${digestOf(example)}`, example]));
    const claimed = digests.filter((digest) => byDigest.has(digest));
    return claimed.length > 0 ? claimed.map((digest) => byDigest.get(digest) as Json) : examples;
  });
  return entryOf(keyOf(own), toV4(own), claims, own);
}

function withoutFirstComma(pieces: Buffer[]): Buffer[] {
  const first = pieces.findIndex((piece) => piece.length > 0);
  return pieces.map((piece, index) => (index === first ? piece.subarray(1) : piece));
}

function claimsIn(writers: unknown, key: string): Claims {
  const claims = isObject(writers) && Object.hasOwn(writers, key) ? writers[key] : undefined;
  const entries = Object.entries(isObject(claims) ? claims : {});
  return new Map(entries.map(([writer, digests]) => [writer, [digests].flat().map(String)]));
}

/** A pact that is being changed. It keeps each interaction's text, so a change renders only itself. */
export class PactDraft {
  readonly consumer: string;
  readonly provider: string;
  readonly #metadata: JsonObject;
  /** Sorted by key. */
  #entries: DraftEntry[];

  constructor({ consumer, provider, interactions, document }: Pact) {
    this.consumer = consumer;
    this.provider = provider;
    const { agentPact, ...metadata } = isObject(document.metadata) ? document.metadata : {};
    const writers = isObject(agentPact) ? agentPact.writers : undefined;
    // Older spellings of the version would contradict the one that is written.
    const kept = Object.entries(metadata).filter(([name]) => !/^pact-?specification/i.test(name));
    this.#metadata = { ...Object.fromEntries(kept), pactSpecification: { version: '4.0' } };
    const sources = [document.interactions ?? [], document.messages ?? []].flat();
    this.#entries = interactions
      .map((each, index) => {
        const key = interactionKey(each.description, each.states);
        return each.origin === 'agent-pact'
          ? entryOf(key, sourceInV4(each.source, each.kind), claimsIn(writers, key), each)
          : entryOf(key, sourceInV4(sources[index] as JsonObject, each.kind), new Map());
      })
      .toSorted((a, b) => inTextOrder(a.key, b.key));
  }

  get isEmpty(): boolean {
    return this.#entries.length === 0;
  }

  /** Adds or replaces what `writer` expects. Says whether that changed anything. */
  put(interaction: NewInteraction, writer: string, isGone?: (other: string) => boolean): boolean {
    const key = keyOf(interaction);
    const index = this.#placeOf(key);
    const old = this.#entries[index]?.key === key ? this.#entries[index] : undefined;
    if (old && !old.own) {
      throw new InputError(
        `holds an interaction ${key} from another tool. Remove it, or give one of the two a state.`,
      );
    }
    const digests = partsOf(interaction).flatMap(({ examples }, part) =>
      examples.map((example) => `${part}${digestOf(example)}`),
    );
    // The other writers' examples may not meet a new schema. They bring them again when they run.
    const shared = [...(old?.claims ?? [])].filter(([name]) => name !== writer && !isGone?.(name));
    const isAgreed = shared.length > 0 && old?.own && demandOf(old.own) === demandOf(interaction);
    const others = shared.map(([name, its]) => [name, isAgreed ? its : []]);
    const claims: Claims = new Map([...others, [writer, digests]] as [string, string[]][]);
    const isAlone = claims.size === 1 && new Set(digests).size === digests.length;
    const entry = isAlone
      ? entryOf(key, toV4(interaction), claims, interaction)
      : ownEntry(interaction, claims, isAgreed ? old?.own : undefined);
    this.#entries.splice(index, old ? 1 : 0, entry);
    return !old?.bytes.equals(entry.bytes) || !old.claimBytes.equals(entry.claimBytes);
  }

  /** Withdraws the claims that are stale, and drops each interaction that loses its last one. */
  withdraw(isStale: (writer: string, key: string) => boolean): {
    isChanged: boolean;
    dropped: string[];
  } {
    const dropped: string[] = [];
    let isChanged = false;
    this.#entries = this.#entries.flatMap((entry) => {
      const claims = new Map([...entry.claims].filter(([writer]) => !isStale(writer, entry.key)));
      if (!entry.own || claims.size === entry.claims.size) return [entry];
      isChanged = true;
      if (claims.size > 0) return [ownEntry(entry.own, claims)];
      dropped.push(entry.key);
      return [];
    });
    return { isChanged, dropped };
  }

  /** The pieces of the file, in order. */
  toBuffers(): Buffer[] {
    const metadata = Object.entries(this.#metadata)
      .toSorted(([a], [b]) => inTextOrder(a, b))
      .map(
        ([name, value]) => `,\n    ${JSON.stringify(name)}: ${spellNumbers(layOut(value, '    '))}`,
      );
    const party = (name: string): string => layOut({ name }, '  ');
    return [
      Buffer.from(`{\n  "consumer": ${party(this.consumer)},\n  "interactions": [`),
      ...withoutFirstComma(this.#entries.map(({ bytes }) => bytes)),
      Buffer.from('\n  ],\n  "metadata": {\n    "agentPact": {\n      "writers": {'),
      ...withoutFirstComma(this.#entries.map(({ claimBytes }) => claimBytes)),
      Buffer.from(
        `\n      }\n    }${metadata.join('')}\n  },\n  "provider": ${party(this.provider)}\n}\n`,
      ),
    ];
  }

  #placeOf(key: string): number {
    let [low, high] = [0, this.#entries.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#entries[middle] as DraftEntry).key < key) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
