import type { Json } from '../../../support/json.ts';
import { sum } from '../../../support/lists.ts';
import type { MergedSchema } from '../../diagnosis/merged-schema.ts';
import { IS_PROSE, MAY_HOLD_JSON } from '../../diagnosis/json-text.ts';
import { conjuncts } from '../../nodes.ts';
import type { JsonType, SchemaNode } from '../../types.ts';
import { isVersionKey } from '../../union-tag.ts';
import { ANYTHING, is, KINDS, not, NOTHING, type Term, type Terms } from '../logic/terms.ts';
import { narrowed, type SenderPlace } from './sender-place.ts';
import type { RejectionSampler } from './sampler.ts';

const HOLDS_A_NUMBER = String.raw`^\s*[-+]?\d+(\.\d+)?([eE][-+]?\d+)?\s*$`;
const HOLDS_A_BOOLEAN = String.raw`^\s*([tT][rR][uU][eE]|[fF][aA][lL][sS][eE])\s*$`;
const JSON_TEXTS = ['{}', '[]', '```{}```', '{', 'a['];
const TRIES_BEYOND_THE_LISTED = 4;

const whole = (terms: Terms): Term => terms.number('multipleOf', 1);

/** What tells the types of JSON Schema apart. */
export const typeTraits = (terms: Terms): Term[] => [...KINDS.map(is), whole(terms)];

export function unsafeInteger(terms: Terms): Term {
  return terms.or([terms.number('atLeast', 2 ** 53), terms.number('atMost', -(2 ** 53))]);
}

function ofType(terms: Terms, types: readonly JsonType[]): Term {
  const termOf = (type: JsonType): Term => {
    if (type !== 'integer' && type !== 'number') return is(type);
    if (types.includes('integer') && types.includes('number')) return is('number');
    return type === 'integer' ? whole(terms) : terms.and([is('number'), not(whole(terms))]);
  };
  return terms.or(types.map(termOf));
}

/** True of the values that have a right type and are listed, so that the diagnosis looks further. */
export function passesOutright(terms: Terms, { types, values }: MergedSchema): Term {
  return terms.and([ofType(terms, types), values ? terms.exactly(values) : ANYTHING]);
}

/** For strings whose code no term foretells: draws the `probes`, then any, until all `codes` are seen. */
function spell(
  sampler: RejectionSampler,
  place: SenderPlace,
  probes: string[],
  codes: string[],
): void {
  const { terms } = sampler;
  const isDone = (): boolean => codes.every((code) => sampler.has(place.pattern, code));
  const listed = sum(place.senderNodes, ({ values = [] }) => values.length);
  const drawn: string[] = [];
  while (!isDone() && drawn.length < listed + probes.length + TRIES_BEYOND_THE_LISTED) {
    const fresh = not(terms.among(drawn));
    const sample =
      (drawn.length > 0 && sampler.draw(place, terms.and([terms.among(probes), fresh]))) ||
      sampler.draw(place, fresh);
    if (!sample) return;
    drawn.push(sample.value as string);
  }
  if (!isDone()) sampler.isComplete = false;
}

/** Samples a place where the value is none of `values`. `key` is the name of its field. */
export function sampleUnlisted(
  sampler: RejectionSampler,
  place: SenderPlace,
  values: readonly unknown[],
  key: string,
): void {
  const words = values.filter((value) => typeof value === 'string');
  if (words.length === 0 || isVersionKey(key)) return void sampler.draw(place, ANYTHING);
  sampler.draw(place, not(is('string')));
  const misspelt = words
    .slice(0, 3)
    .flatMap((word) => [word.toLowerCase(), word.toUpperCase(), `${word}_`, word + word.slice(-1)]);
  const strings = narrowed(sampler.terms, place, is('string'));
  spell(sampler, strings, [...misspelt, 'other'], ['not-in-enum', 'enum-near-miss']);
}

function fitsAsOnlyItem(sampler: RejectionSampler, node: SchemaNode): Term {
  const fitsPart = ({ items, types, anyOf, oneOf }: SchemaNode): Term => {
    if (items) return sampler.meeting([items]);
    const branches = (anyOf ?? oneOf)?.map((branch) => fitsAsOnlyItem(sampler, branch));
    if (branches) return sampler.terms.or(branches);
    return types?.includes('array') ? ANYTHING : NOTHING;
  };
  return sampler.terms.or(conjuncts(node).map(fitsPart));
}

function sampleWrongType(
  sampler: RejectionSampler,
  place: SenderPlace,
  { types, parts }: MergedSchema,
): void {
  const { terms } = sampler;
  const expecting = (wanted: JsonType[], make: () => Term): Term =>
    wanted.some((type) => types.includes(type)) ? make() : NOTHING;
  const fits = expecting(['array'], () => terms.or(parts.map((p) => fitsAsOnlyItem(sampler, p))));
  const failedJson = place.pattern === '' ? `${MAY_HOLD_JSON}|${IS_PROSE}` : MAY_HOLD_JSON;
  const mayHoldJson = expecting(['object', 'array'], () => terms.string('pattern', failedJson));
  const traits = [
    ...typeTraits(terms),
    expecting(['string'], () => unsafeInteger(terms)),
    expecting(['integer'], () => terms.string('pattern', HOLDS_A_NUMBER)),
    expecting(['boolean'], () => terms.string('pattern', HOLDS_A_BOOLEAN)),
    mayHoldJson,
    fits,
  ];
  const classOf = (value: Json): Term => {
    const alike = sampler.alike(traits, value);
    if (!sampler.holds(mayHoldJson, value)) return alike;
    const plain = sampler.holds(fits, value) ? 'value-for-list' : 'wrong-type';
    spell(sampler, narrowed(terms, place, alike), JSON_TEXTS, [
      'json-as-string',
      'fenced-json',
      'invalid-json',
      plain,
    ]);
    return alike;
  };
  sampler.eachClass(place, ANYTHING, ({ value }) => classOf(value));
}

/** Samples the values that have a wrong type or are not listed. `key` is the name of their field. */
export function sampleOutright(
  sampler: RejectionSampler,
  place: SenderPlace,
  demands: MergedSchema,
  key: string,
): void {
  const { terms } = sampler;
  const { values, types, isForbidding } = demands;
  if (!sampler.draw(place, not(passesOutright(terms, demands))) || isForbidding) return;
  // One `undeclared-field` stands for every code at its place.
  if (sampler.undeclaredPlaces.has(place.pattern)) return;
  const typed = ofType(terms, types);
  const isJudgedByList = isVersionKey(key) ? terms.or([typed, not(is('null'))]) : typed;
  const unlisted = values ? terms.and([not(terms.exactly(values)), isJudgedByList]) : NOTHING;
  if (values) sampleUnlisted(sampler, narrowed(terms, place, unlisted), values, key);
  sampleWrongType(sampler, narrowed(terms, place, terms.and([not(typed), not(unlisted)])), demands);
}
