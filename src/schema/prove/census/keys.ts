import { childPointer } from '../../../support/pointer.ts';
import type { Demands } from '../../diagnosis/demands.ts';
import { resemblingPairs } from '../../diagnosis/renames.ts';
import { listedValues } from '../../nodes.ts';
import { accepts } from '../../validate.ts';
import { is, not, type Term } from '../logic/terms.ts';
import type { Site } from './site.ts';
import type { Specimen, Survey } from './survey.ts';

const STEPS_FOR_A_COMPARISON = 5;

/** The keys that the sender's schema spells out at a site. */
export function namedBySender({ senderNodes }: Site): string[] {
  const keys = senderNodes.flatMap(({ properties, required = [], propertyNames }) => [
    ...(properties?.keys() ?? []),
    ...required,
    ...((propertyNames && listedValues(propertyNames)) ?? []),
  ]);
  return [...new Set(keys.filter((key) => typeof key === 'string'))];
}

/** Whether an object is rejected for holding this key, whatever its value. */
export function isRefusedKey(demands: Demands, key: string): boolean {
  return (
    demands.ofKey(key).isForbidding ||
    demands.parts.some(({ propertyNames }) => propertyNames && !accepts(propertyNames, key))
  );
}

/** For each of the `keys` and each needed one, what is true of an object that has a fault there. */
function keyFaults({ terms }: Survey, demands: Demands, keys: string[]): Map<string, Term> {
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
interface Kin {
  keys: string[];
  traits: Term[];
}

function kinOf(
  survey: Survey,
  demands: Demands,
  strays: string[],
  fields: string[],
): Map<string, Kin> {
  const { terms } = survey;
  const kin = new Map<string, Kin>();
  const of = (key: string): Kin => kin.get(key) ?? { keys: [key], traits: [terms.field(key)] };
  terms.budget.spend(STEPS_FOR_A_COMPARISON * strays.length * fields.length);
  for (const stray of strays) {
    for (const field of fields) {
      if (stray === field || resemblingPairs([stray], [field], () => true).size === 0) continue;
      const both = [...new Set([of(stray), of(field)])];
      const fits = terms.field(stray, survey.meeting(demands.ofKey(field).parts));
      const joined = {
        keys: both.flatMap(({ keys }) => keys),
        traits: [...both.flatMap(({ traits }) => traits), fits],
      };
      for (const key of joined.keys) kin.set(key, joined);
    }
  }
  return kin;
}

/** Surveys the faults of an object's named keys: those that are missing, refused or renamed. */
export function surveyKeys(survey: Survey, site: Site, demands: Demands, named: string[]): void {
  const faults = keyFaults(survey, demands, named);
  const strays = named.filter((key) => !demands.fields.has(key));
  const fields = [
    ...demands.fields.keys(),
    ...[...faults.keys()].filter((k) => !named.includes(k)),
  ];
  const note = (specimen: Specimen, key: string): boolean =>
    survey.note(site, specimen, childPointer('', key));
  let kin: Map<string, Kin> | undefined;
  const settled = new Set<Kin>();

  survey.eachCase(site, faults, (key, specimen) => {
    const own = (kin ??= kinOf(survey, demands, strays, fields)).get(key);
    if (!own && !note(specimen, key)) survey.isComplete = false;
    if (!own || settled.has(own)) return;
    settled.add(own);
    const theirFaults = own.keys.flatMap((other) => faults.get(other) ?? []);
    survey.eachClass(site, survey.terms.or(theirFaults), (next) => {
      for (const other of own.keys) note(next, other);
      return survey.alike([...own.traits, ...theirFaults], next.value);
    });
  });
}
