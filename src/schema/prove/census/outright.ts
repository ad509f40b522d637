import type { Json } from '../../../support/json.ts';
import { sum } from '../../../support/lists.ts';
import type { Demands } from '../../diagnosis/demands.ts';
import { conjuncts } from '../../nodes.ts';
import type { JsonType, SchemaNode } from '../../types.ts';
import { isVersionKey } from '../../union-tag.ts';
import { ANYTHING, is, KINDS, not, NOTHING, type Term, type Terms } from '../logic/terms.ts';
import { narrowed, type Site } from './site.ts';
import type { Survey } from './survey.ts';

const HOLDS_A_NUMBER = String.raw`^\s*[-+]?\d+(\.\d+)?([eE][-+]?\d+)?\s*$`;
const HOLDS_A_BOOLEAN = String.raw`^\s*([tT][rR][uU][eE]|[fF][aA][lL][sS][eE])\s*$`;
const MAY_HOLD_JSON = '^\\s*[\\[{]|```';
const JSON_TEXTS = ['{}', '[]', '```{}```', '{'];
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
export function passesOutright(terms: Terms, { types, values }: Demands): Term {
  return terms.and([ofType(terms, types), values ? terms.exactly(values) : ANYTHING]);
}

/** For strings whose code no term foretells: draws the `probes`, then any, until all `codes` are seen. */
function spell(survey: Survey, site: Site, probes: string[], codes: string[]): void {
  const { terms } = survey;
  const isDone = (): boolean => codes.every((code) => survey.has(site.pattern, code));
  const listed = sum(site.senderNodes, ({ values = [] }) => values.length);
  const drawn: string[] = [];
  while (!isDone() && drawn.length < listed + probes.length + TRIES_BEYOND_THE_LISTED) {
    const fresh = not(terms.among(drawn));
    const specimen =
      (drawn.length > 0 && survey.draw(site, terms.and([terms.among(probes), fresh]))) ||
      survey.draw(site, fresh);
    if (!specimen) return;
    drawn.push(specimen.value as string);
  }
  if (!isDone()) survey.isComplete = false;
}

/** Surveys a site where the value is none of `values`. `key` is the name of its field. */
export function surveyUnlisted(
  survey: Survey,
  site: Site,
  values: readonly unknown[],
  key: string,
): void {
  const words = values.filter((value) => typeof value === 'string');
  if (words.length === 0 || isVersionKey(key)) return void survey.draw(site, ANYTHING);
  survey.draw(site, not(is('string')));
  const misspelt = words
    .slice(0, 3)
    .flatMap((word) => [word.toLowerCase(), word.toUpperCase(), `${word}_`, word + word.slice(-1)]);
  const strings = narrowed(survey.terms, site, is('string'));
  spell(survey, strings, [...misspelt, 'other'], ['not-in-enum', 'enum-near-miss']);
}

function fitsAsOnlyItem(survey: Survey, node: SchemaNode): Term {
  const fitsPart = ({ items, types, anyOf, oneOf }: SchemaNode): Term => {
    if (items) return survey.meeting([items]);
    const branches = (anyOf ?? oneOf)?.map((branch) => fitsAsOnlyItem(survey, branch));
    if (branches) return survey.terms.or(branches);
    return types?.includes('array') ? ANYTHING : NOTHING;
  };
  return survey.terms.or(conjuncts(node).map(fitsPart));
}

function surveyWrongType(survey: Survey, site: Site, { types, parts }: Demands): void {
  const { terms } = survey;
  const expecting = (wanted: JsonType[], make: () => Term): Term =>
    wanted.some((type) => types.includes(type)) ? make() : NOTHING;
  const fits = expecting(['array'], () => terms.or(parts.map((p) => fitsAsOnlyItem(survey, p))));
  const mayHoldJson = expecting(['object', 'array'], () => terms.string('pattern', MAY_HOLD_JSON));
  const traits = [
    ...typeTraits(terms),
    expecting(['string'], () => unsafeInteger(terms)),
    expecting(['integer'], () => terms.string('pattern', HOLDS_A_NUMBER)),
    expecting(['boolean'], () => terms.string('pattern', HOLDS_A_BOOLEAN)),
    mayHoldJson,
    fits,
  ];
  const classOf = (value: Json): Term => {
    const alike = survey.alike(traits, value);
    if (!survey.holds(mayHoldJson, value)) return alike;
    const plain = survey.holds(fits, value) ? 'value-for-list' : 'wrong-type';
    spell(survey, narrowed(terms, site, alike), JSON_TEXTS, [
      'json-as-string',
      'fenced-json',
      plain,
    ]);
    return alike;
  };
  survey.eachClass(site, ANYTHING, ({ value }) => classOf(value));
}

/** Surveys the values that have a wrong type or are not listed. `key` is the name of their field. */
export function surveyOutright(survey: Survey, site: Site, demands: Demands, key: string): void {
  const { terms } = survey;
  const { values, types, isForbidding } = demands;
  if (!survey.draw(site, not(passesOutright(terms, demands))) || isForbidding) return;
  // One `undeclared-field` stands for every code at its place.
  if (survey.undeclaredPlaces.has(site.pattern)) return;
  const typed = ofType(terms, types);
  const isJudgedByList = isVersionKey(key) ? terms.or([typed, not(is('null'))]) : typed;
  const unlisted = values ? terms.and([not(terms.exactly(values)), isJudgedByList]) : NOTHING;
  if (values) surveyUnlisted(survey, narrowed(terms, site, unlisted), values, key);
  surveyWrongType(survey, narrowed(terms, site, terms.and([not(typed), not(unlisted)])), demands);
}
