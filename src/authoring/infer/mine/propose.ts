// Proposes the equalities, sums and orders that all the messages of a sample meet.
import { add, ARITHMETIC } from '../../../schema/rules/operators.ts';
import { asTimestamp } from '../../../schema/rules/values.ts';
import { canonicalJson } from '../../../support/canonical.ts';
import { isObject } from '../../../support/json.ts';
import { wordsOf } from '../../generate/unique-names.ts';
import { derived, haveSameName, isAlways, isNumber, pairsOf, type Term, termsOf } from './terms.ts';
import {
  OF_NAMESAKES,
  OF_ANY_FIELDS,
  OF_ORDERS,
  isEqual,
  isAtLeast,
  casesOf,
  distinctCount,
  isSignificant,
} from './significance.ts';

const MAX_NUMBERS = 12;
const MAX_LISTS = 8;

/** Compares the terms of a body, or of the items of one of its lists, and collects the rules that hold. */
class RuleProposer {
  readonly rules: string[] = [];
  readonly #own: Term[];
  readonly #asked: Term[];
  /** Those that equal an earlier term, or lie within one that does. They would only repeat its rules. */
  readonly #spent = new Set<Term>();

  /** With `asked`, only rules that read the request are proposed. */
  constructor(own: Term[], asked: Term[]) {
    [this.#own, this.#asked] = [own, asked];
    this.#echoes();
    if (asked.length === 0) this.#arithmetic();
    this.#sums();
    this.#orders();
  }

  #state(a: Term, operator: string, b: Term): void {
    const guards = [...new Set([...a.optional, ...b.optional])].map((field) => `!has(${field})`);
    this.rules.push([...guards, `${a.text} ${operator} ${b.text}`].join(' || '));
  }

  /** Takes a term, and all fields below it, out of further rules. */
  #spend(term: Term): void {
    for (const each of [...this.#own, ...this.#asked]) {
      if (`${each.text}.`.replaceAll('[', '.').startsWith(`${term.text.replaceAll('[', '.')}.`))
        this.#spent.add(each);
    }
  }

  #left = (terms: readonly Term[]): Term[] => terms.filter((term) => !this.#spent.has(term));

  #pairs(test: (term: Term) => boolean): [Term, Term][] {
    const [own, asked] = [this.#left(this.#own).filter(test), this.#asked.filter(test)];
    if (this.#asked.length === 0) return [...pairsOf(own)].map(([a, b]) => [b, a]);
    return own.flatMap((a) => asked.map((b): [Term, Term] => [a, b]));
  }

  #echoes(): void {
    // An object may gain a field on one side, so its fields are compared one by one.
    const pairs = this.#pairs((term) => !isAlways(term, isObject));
    for (const isNamesake of [true, false]) {
      for (const [a, b] of pairs) {
        if (haveSameName(a, b) !== isNamesake || this.#spent.has(a)) continue;
        if (!isSignificant(a, b, isEqual, isNamesake ? OF_NAMESAKES : OF_ANY_FIELDS)) continue;
        this.#state(a, '==', b);
        this.#spend(a);
      }
    }
  }

  #numbers = (terms: readonly Term[]): Term[] =>
    this.#left(terms).filter(isNumber).slice(0, MAX_NUMBERS);

  /** States that the first of `results` which does so equals `computed`. */
  #equate(computed: Term, results: readonly Term[]): Term | undefined {
    const result = results.find((each) => isSignificant(each, computed, isEqual, OF_ANY_FIELDS));
    if (result) this.#state(result, '==', computed);
    return result;
  }

  /** A number that is the sum or the product of two others. */
  #arithmetic(): void {
    const numbers = this.#numbers(this.#own);
    const stated = new Set<string>();
    for (const [a, b] of pairsOf(numbers)) {
      for (const operator of ['+', '*'] as const) {
        const computed = derived(`${a.text} ${operator} ${b.text}`, [a, b], ARITHMETIC[operator]);
        const results = numbers.filter(
          (each) => each !== a && each !== b && !stated.has(each.text),
        );
        // Adding what is always 0 says nothing.
        const isIdle = [a, b].some((each) => casesOf(each, computed, isEqual).length > 0);
        const result = isIdle ? undefined : this.#equate(computed, results);
        if (result) stated.add(result.text);
      }
    }
  }

  /** A number that is the size of a list or a sum over it, and lists whose amounts cancel out. */
  #sums(): void {
    const lists = (terms: readonly Term[]): Term[] =>
      this.#left(terms)
        .filter((term) => isAlways(term, Array.isArray))
        .slice(0, MAX_LISTS);
    const [own, asked] = [this.#numbers(this.#own), this.#numbers(this.#asked)];
    const isOfCall = this.#asked.length > 0;
    for (const list of lists(this.#own)) {
      for (const total of totalsOf(list)) {
        if (this.#equate(total, isOfCall ? asked : own) || isOfCall) continue;
        const balanced = list.values.filter((items) => Array.isArray(items) && items.length > 1);
        const cancelsOut =
          total.isMixed &&
          isAlways(total, (value) => value === 0) &&
          new Set(balanced.map((items) => canonicalJson(items))).size >= OF_ANY_FIELDS.cases;
        if (cancelsOut) this.#state(total, '==', { ...total, text: '0' });
      }
    }
    for (const total of lists(this.#asked).flatMap(totalsOf)) this.#equate(total, own);
  }

  /** Times and related numbers that are always in one order, without the orders that others imply. */
  #orders(): void {
    const isTime = (term: Term): boolean => isAlways(term, (value) => !!asTimestamp(value));
    const related = this.#pairs(isNumber).filter(([a, b]) => areRelated(a, b));
    const found = [...this.#pairs(isTime), ...related]
      .flatMap(([a, b]): [Term, Term][] => [
        [a, b],
        [b, a],
      ])
      .filter(([a, b]) => {
        if (casesOf(b, a, isAtLeast).length > 0) return false;
        // Two times of one object, such as a start and an end, mean an order even if they lie far apart.
        const areSiblings = isTime(a) && parentOf(a) === parentOf(b);
        if (areSiblings) return distinctCount(casesOf(a, b, isAtLeast)) >= OF_ORDERS.cases / 2;
        return isSignificant(a, b, isAtLeast, OF_ORDERS);
      });
    const isAbove = (a: Term, b: Term): boolean => found.some(([x, y]) => x === a && y === b);
    for (const [a, b] of found) {
      const isImplied = found.some(([x, between]) => x === a && isAbove(between, b));
      if (!isImplied) this.#state(a, '>=', b);
    }
  }
}

const parentOf = ({ text }: Term): string => text.replace(/[.[][^.[]*$/, '');

const OPPOSITES = /^(min|max|minimum|maximum|low|high|lower|upper|start|end|from|to|first|last)$/;

/** Any two numbers have an order. Only those whose names belong together are taken to mean one. */
function areRelated(a: Term, b: Term): boolean {
  const [first, second] = [a, b].map(({ key }) =>
    wordsOf(key).map((word) => word.toLowerCase()),
  ) as [string[], string[]];
  const isNoAmount = (words: string[]): boolean => /^(id|code|number|no)$/.test(words.at(-1) ?? '');
  if (isNoAmount(first) || isNoAmount(second)) return false;
  const isBound = (words: string[]): boolean => words.some((word) => OPPOSITES.test(word));
  return first.some((word) => second.includes(word)) || (isBound(first) && isBound(second));
}

/** The items of a list in all rows, and for each the row that it came from. */
function itemsOf({ values }: Term, most = Infinity): { items: unknown[]; rows: number[] } {
  const lists = values.map((list) =>
    Array.isArray(list) ? (list as unknown[]).slice(0, most) : [],
  );
  return { items: lists.flat(), rows: lists.flatMap((list, row) => list.map(() => row)) };
}

/** The size of a list, and the sums over its items. `isMixed` says that some are negative. */
function totalsOf(list: Term): (Term & { isMixed?: boolean })[] {
  const { items, rows } = itemsOf(list);
  const numbers = termsOf('item', items)
    .filter((term) => isNumber(term) && term.optional.length === 0)
    .slice(0, MAX_NUMBERS / 2);
  const products = [...pairsOf(numbers)].map(([a, b]) =>
    derived(`${a.text} * ${b.text}`, [a, b], ARITHMETIC['*']),
  );
  const sums = [...numbers, ...products].map(({ text, values }) => {
    const totals = list.values.map((each): unknown => (Array.isArray(each) ? 0 : undefined));
    for (const [index, row] of rows.entries()) totals[row] = add(totals[row], values[index]);
    const each = text === 'item' ? '' : `.map(item, ${text})`;
    const isMixed = !text.includes('*') && values.some((value) => Number(value) < 0);
    return { ...list, key: '', text: `${list.text}${each}.sum()`, values: totals, isMixed };
  });
  return [derived(`size(${list.text})`, [list], ({ length }: unknown[]) => length), ...sums];
}

/** Rules that all these bodies meet. With `requests`, one for each body, only rules that read them. */
export function proposeRules(bodies: unknown[], requests?: unknown[]): string[] {
  const own = termsOf('self', bodies);
  const rules = new RuleProposer(own, requests ? termsOf('request', requests) : []).rules;
  for (const list of own.filter((term) => isAlways(term, Array.isArray)).slice(0, MAX_LISTS)) {
    if (rules.some((rule) => rule.includes(`${list.text} == `))) continue;
    // One item of each message, since the items of one message are no independent cases.
    const { items, rows } = itemsOf(list, 1);
    const asked = requests
      ? termsOf(
          'request',
          rows.map((row) => requests[row]),
        )
      : [];
    const guard = list.optional.map((field) => `!has(${field}) || `).join('');
    for (const rule of new RuleProposer(termsOf('item', items), asked).rules) {
      if (!rule.includes('.map(item')) rules.push(`${guard}${list.text}.all(item, ${rule})`);
    }
  }
  return rules;
}
