// What a receiver's own validator and handler make of the samples that a sender's version kept.

import {
  type KeptMessage,
  type KeptSamples,
  promptOf,
  type Validation,
} from '../../../broker/protocol/kept-samples.ts';
import { valueHider } from '../../../contracts/hide-values.ts';
import type { Message } from '../../../contracts/types.ts';
import { atRoot, errorsFirst, type Finding, findingKey, isError } from '../../../model/finding.ts';
import { sum } from '../../../support/lists.ts';
import { applyWaivers, type Waiver } from '../../../model/waiver.ts';
import { checkerOf } from '../../../schema/checker.ts';
import { checkMasked, despiteMasks } from '../../../traffic/masking/masked-body.ts';
import { shareable } from '../../../traffic/masking/shareable.ts';
import { excerptOf, sentenceOf } from '../trial.ts';
import type { Route } from '../../../model/route.ts';
import { cloneAsRead } from '../../../support/numerals.ts';

const MAX_KINDS = 100;
/** What only code can find. */
const OWN_CODES = new Set(['refinement', 'validator-threw', 'upgrade-failed']);

export type SenderVersion = KeptSamples['senders'][number];
type KeptSet = SenderVersion['sets'][number];

/** How a receiver takes one type of message from one sender. */
export interface Reception {
  route: Route;
  message: Message;
  /** Whether it is meant for samples that were made for this `promptOf`. */
  takes(prompt: string): boolean;
  /** The request that a set's replies answer, for the rules that read it. */
  requestOf?: (set: KeptSet) => { body: unknown } | undefined;
  /** Whether a handler runs as part of `message.receive`, as it does in a receiver's program. */
  isHandled?: boolean;
  /** Throws if the receiver's code fails on a message that its validator has parsed. */
  handle?: (parsed: unknown, kept: KeptMessage, set: KeptSet) => unknown;
}

export interface SampleFinding extends Finding {
  /** The number of samples that showed it. */
  count: number;
}

/** Samples count as often as they were made. */
export interface SamplesVerdict {
  samples: number;
  /** Those that the receiver's own code rejects, beyond its waivers. */
  rejected: number;
  /** Those that the schema alone rejects, as the sender's own verification shows. */
  misshapen: number;
  /** Those that the validator refused only for a mask, and which so reached no handler. */
  masked: number;
  /** After waivers. */
  findings: SampleFinding[];
  /** The first error that the receiver's code threw. */
  cause?: unknown;
  /** Without what the schema finds, since the broker judges that itself. */
  validations: Validation[];
}

interface MessageVerdict {
  ofSchema: Finding[];
  own: Finding[];
  isMasked?: boolean;
  cause?: unknown;
}

async function judgeMessage(
  reception: Reception,
  kept: KeptMessage,
  set: KeptSet,
): Promise<MessageVerdict> {
  const { route, message } = reception;
  const options = { reader: route.to, request: reception.requestOf?.(set) };
  const parsed = await message.receive(cloneAsRead(kept.body), options);
  if (!parsed.ok) {
    const checker = checkerOf(message.accepted());
    const ofSchema = checkMasked(checker, kept, { ...options, values: true });
    const own = despiteMasks(parsed.findings, kept)
      .filter(({ code }) => code !== 'broken-rule')
      .filter(({ code }) => ofSchema.length === 0 || OWN_CODES.has(code))
      .map((finding) => ({ ...finding, actual: excerptOf(kept.body) }));
    return { ofSchema, own, isMasked: ofSchema.length + own.length === 0, cause: parsed.cause };
  }
  try {
    await reception.handle?.(parsed.value, kept, set);
    return { ofSchema: [], own: [] };
  } catch (cause) {
    const hide = valueHider(kept.body, checkerOf(message.accepted()).root);
    const finding = atRoot(
      'handler-failed',
      `makes the code of ${route.to} fail: ${hide(sentenceOf(cause))}`,
      `${route.from} sends such messages: handle them, or narrow the contract.`,
    );
    const own = despiteMasks([{ ...finding, actual: excerptOf(kept.body) }], kept);
    return { ofSchema: [], own, isMasked: own.length === 0, cause };
  }
}

/** Findings of one kind at one place are told once, with their number. */
class FindingKinds {
  readonly #kinds = new Map<string, SampleFinding>();

  add(findings: readonly Finding[], count: number): void {
    const keyOf = ({ code, severity, group, path, message }: Finding): string =>
      JSON.stringify([code, severity, group ?? path, message]);
    for (const [key, finding] of new Map(findings.map((each) => [keyOf(each), each]))) {
      const known = this.#kinds.get(key);
      if (known) known.count += count;
      else this.#kinds.set(key, { ...finding, count });
    }
  }

  /** One of each code and place comes first, so that no waiver of the others can hide it. */
  list(): SampleFinding[] {
    const seen = new Set<string>();
    const isNew = (finding: Finding): boolean => seen.size < seen.add(findingKey(finding)).size;
    const all = errorsFirst([...this.#kinds.values()]);
    const firsts = new Set(all.filter(isNew));
    return [...new Set([...firsts, ...all])].slice(0, Math.max(MAX_KINDS, firsts.size));
  }
}

export function setsFor(reception: Reception, { sets }: SenderVersion): KeptSet[] {
  return sets.filter(
    (set) =>
      set.type === reception.route.type && set.kept.length > 0 && reception.takes(promptOf(set)),
  );
}

/** `by` names the judge, so that its verdict replaces its own earlier one and nobody else's. */
export async function judgeSamples(
  reception: Reception,
  sets: readonly KeptSet[],
  waivers: readonly Waiver[],
  by: string,
): Promise<SamplesVerdict> {
  const waive = (findings: Finding[]): Finding[] =>
    applyWaivers(findings, reception.route, waivers);
  const samples = sum(sets, ({ kept }) => sum(kept, ({ count }) => count));
  const verdict = { samples, rejected: 0, misshapen: 0, masked: 0, cause: undefined as unknown };
  const [shown, validations] = [new FindingKinds(), [] as Validation[]];
  for (const set of sets) {
    const published = new FindingKinds();
    let failed = 0;
    for (const { messages, count } of set.kept) {
      const parts: MessageVerdict[] = [];
      for (const kept of messages) parts.push(await judgeMessage(reception, kept, set));
      const own = parts.flatMap((part) => part.own);
      published.add(own, count);
      if (own.some(isError)) failed += count;

      const [ownLeft, schemaLeft] = [waive(own), waive(parts.flatMap((part) => part.ofSchema))];
      shown.add([...schemaLeft, ...ownLeft], count);
      if (schemaLeft.some(isError)) verdict.misshapen += count;
      else if (ownLeft.some(isError)) {
        verdict.rejected += count;
        verdict.cause ??= parts.find((part) => part.cause !== undefined)?.cause;
      } else if (parts.some(({ isMasked }) => isMasked)) verdict.masked += count;
    }
    validations.push({ setId: set.id, by, failed, findings: published.list().map(shareable) });
  }
  return { ...verdict, findings: shown.list(), validations };
}

/** Whether a version's failure counts: one that is not live must not hold up a receiver's build. */
export function countsForOutcome(version: SenderVersion, all: readonly SenderVersion[]): boolean {
  return version.isLive || !all.some(({ sender, isLive }) => isLive && sender === version.sender);
}
