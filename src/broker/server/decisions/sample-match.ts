// Which of a sender's sample sets speak of an interaction.

import { promptOf } from '../../protocol/kept-samples.ts';
import type { PairingFacts, StoredSet } from '../model.ts';
import type { InteractionOutline } from './outline.ts';

type SetsByType = PairingFacts['sampleSets'];

/** Of the sets of one type, those made for this receiver alone, or else the general ones. */
export function setsSentTo(receiver: string, sets: readonly StoredSet[] = []): StoredSet[] {
  const own = sets.filter(({ peer }) => peer === receiver);
  return own.length > 0 ? own : sets.filter(({ peer }) => peer === undefined);
}

export const setsOfRoute = (
  { received }: InteractionOutline,
  sampleSets: SetsByType,
): StoredSet[] => setsSentTo(received.to, sampleSets.get(received.type));

/** Of those, the ones made in its states and for one of its requests. */
export function setsFor(outline: InteractionOutline, sampleSets: SetsByType): StoredSet[] {
  const { prompts } = outline;
  if (!prompts) return [];
  return setsOfRoute(outline, sampleSets).filter((set) => prompts.includes(promptOf(set)));
}

/** Whether these sets have kept messages, from a run that was not cut short, for all that it asks. */
export function coverAll({ prompts }: InteractionOutline, sets: readonly StoredSet[]): boolean {
  const usable = sets.filter(
    ({ isIncomplete, made, faults, keptCount }) =>
      !isIncomplete && made > 0 && (keptCount > 0 || faults.count === made),
  );
  const answered = new Set(usable.map(promptOf));
  return prompts?.every((prompt) => answered.has(prompt)) ?? false;
}
