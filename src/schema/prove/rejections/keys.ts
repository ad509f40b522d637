import { childPointer } from '../../../support/pointer.ts';
import type { MergedSchema } from '../../diagnosis/merged-schema.ts';
import { resemblingPairs } from '../../diagnosis/renames.ts';
import { isWrapperKey } from '../../lookalike-screen.ts';
import { listedValues } from '../../nodes.ts';
import { accepts } from '../../validate.ts';
import { is, not, type Term } from '../logic/terms.ts';
import type { SenderPlace } from './sender-place.ts';
import type { RejectedValue, RejectionSampler } from './sampler.ts';

const STEPS_FOR_A_COMPARISON = 5;

/** The keys that the sender's schema spells out at a place. */
export function namedBySender({ senderNodes }: SenderPlace): string[] {
  const keys = senderNodes.flatMap(({ properties, required = [], propertyNames }) => [
    ...(properties?.keys() ?? []),
    ...required,
    ...((propertyNames && listedValues(propertyNames)) ?? []),
  ]);
  return [...new Set(keys.filter((key) => typeof key === 'string'))];
}

/** Whether an object is rejected for holding this key, whatever its value. */
export function isRefusedKey(demands: MergedSchema, key: string): boolean {
  return (
    demands.ofKey(key).isForbidding ||
    demands.parts.some(({ propertyNames }) => propertyNames && !accepts(propertyNames, key))
  );
}

/** For each of the `keys` and each needed one, what is true of an object that has a fault there. */
function keyFaults(
  { terms }: RejectionSampler,
  demands: MergedSchema,
  keys: string[],
): Map<string, Term> {
  const faults = new Map<string, Term>();
  const add = (key: string, term: Term): void => {
    faults.set(key, terms.or([faults.get(key) ?? term, term]));
  };
  for (const key of demands.required) add(key, terms.and([is('object'), not(terms.field(key))]));
  for (const [trigger, needed] of demands.parts.flatMap((p) => [...(p.dependentRequired ?? [])])) {
    for (const key of needed) add(key, terms.and([terms.field(trigger), not(terms.field(key))]));
  }
  for (const key of keys) if (isRefusedKey(demands, key)) add(key, terms.field(key));
  return faults;
}

/** Keys that the diagnosis may take for renames of each other, and what it then goes by. */
interface SimilarKeys {
  keys: string[];
  traits: Term[];
}

function kinOf(
  sampler: RejectionSampler,
  demands: MergedSchema,
  strays: string[],
  fields: string[],
): Map<string, SimilarKeys> {
  const { terms } = sampler;
  const kin = new Map<string, SimilarKeys>();
  const of = (key: string): SimilarKeys =>
    kin.get(key) ?? { keys: [key], traits: [terms.field(key)] };
  terms.budget.spend(STEPS_FOR_A_COMPARISON * strays.length * fields.length);
  for (const stray of strays) {
    for (const field of fields) {
      if (stray === field || resemblingPairs([stray], [field], () => true).size === 0) continue;
      const both = [...new Set([of(stray), of(field)])];
      const fits = terms.field(stray, sampler.meeting(demands.ofKey(field).parts));
      const joined = {
        keys: both.flatMap(({ keys }) => keys),
        traits: [...both.flatMap(({ traits }) => traits), fits],
      };
      for (const key of joined.keys) kin.set(key, joined);
    }
  }
  return kin;
}

/** Samples the faults of an object's named keys: those that are missing, refused or renamed. */
export function sampleKeys(
  sampler: RejectionSampler,
  place: SenderPlace,
  demands: MergedSchema,
  named: string[],
): void {
  const faults = keyFaults(sampler, demands, named);
  const strays = named.filter((key) => !demands.fields.has(key));
  // What a wrapper holds decides how all the keys of a message are reported.
  if (place.pattern === '' && strays.some(isWrapperKey)) sampler.isComplete = false;
  const fields = [
    ...demands.fields.keys(),
    ...[...faults.keys()].filter((k) => !named.includes(k)),
  ];
  const note = (sample: RejectedValue, key: string): boolean =>
    sampler.note(place, sample, childPointer('', key));
  let kin: Map<string, SimilarKeys> | undefined;
  const settled = new Set<SimilarKeys>();

  sampler.eachCase(place, faults, (key, sample) => {
    const own = (kin ??= kinOf(sampler, demands, strays, fields)).get(key);
    if (!own && !note(sample, key)) sampler.isComplete = false;
    if (!own || settled.has(own)) return;
    settled.add(own);
    const theirFaults = own.keys.flatMap((other) => faults.get(other) ?? []);
    sampler.eachClass(place, sampler.terms.or(theirFaults), (next) => {
      for (const other of own.keys) note(next, other);
      return sampler.alike([...own.traits, ...theirFaults], next.value);
    });
  });
}
