import type { Json } from '../../../support/json.ts';
import type { Budget } from '../../budget.ts';

export type Kind = 'string' | 'number' | 'boolean' | 'object' | 'array' | 'null';
export type Scalar = string | number | boolean | null;

/** In the order in which they make a readable example. */
export const KINDS: readonly Kind[] = ['string', 'number', 'boolean', 'object', 'array', 'null'];

export function kindOf(value: Json): Kind {
  return value === null ? 'null' : Array.isArray(value) ? 'array' : (typeof value as Kind);
}

/** Whether a test passes all that the test of this name passes. */
type Includes = (name: string) => boolean;

type Statement =
  | { op: 'and'; parts: readonly Term[] }
  | { op: 'not'; inner: Term }
  /** Stands for a term that is made when it is needed, which is how terms form cycles. */
  | { op: 'lazy'; force: () => Term; hints: readonly Json[] }
  | { op: 'is'; kind: Kind }
  | { op: 'in'; values: ReadonlySet<Scalar> }
  | { op: 'atLeast' | 'atMost' | 'multipleOf'; amount: number }
  /** Has at least so many characters, items or fields. */
  | { op: 'size'; least: number }
  | { op: 'pattern' | 'format'; text: string }
  /** Has an item at `index`, which meets `value`. */
  | { op: 'item'; index: number; value: Term }
  /** Has at least `least` items that meet `value`, from the index `from` on. */
  | { op: 'items'; from: number; least: number; value: Term }
  | { op: 'unique' }
  /** Passes a test that can only be run, on a value of any kind. */
  | { op: 'passes'; name: string; test: (value: Json) => boolean; includes?: Includes }
  /** Has the field `key`, which meets `value`. */
  | { op: 'field'; key: string; value: Term }
  /** Has some field whose key meets `keys` and which meets `value`. */
  | { op: 'fields'; keys: Term; value: Term };

/** A statement about one JSON value. One about a kind of value is false of every other kind. */
export type Term = Statement & { readonly id: number; negation: Term | undefined };

let nextId = 0;

const create = (statement: Statement): Term =>
  Object.assign(statement, { id: nextId++, negation: undefined });

export function not(term: Term): Term {
  if (term.negation) return term.negation;
  term.negation = create({ op: 'not', inner: term });
  term.negation.negation = term;
  return term.negation;
}

export const ANYTHING = create({ op: 'and', parts: [] });
export const NOTHING = not(ANYTHING);
export const UNIQUE = create({ op: 'unique' });

const IS = new Map(KINDS.map((kind) => [kind, create({ op: 'is', kind })]));
export const is = (kind: Kind): Term => IS.get(kind) as Term;

/** `hints` are values to try before searching. */
export function lazy(make: () => Term, hints: readonly Json[] = []): Term {
  let made: Term | undefined;
  return create({ op: 'lazy', force: () => (made ??= make()), hints });
}

const STEPS_FOR_A_TERM = 10;

/** Makes terms so that equal ones are one object, which lets equal subschemas cancel. */
export class Terms {
  readonly budget: Budget;
  readonly #made = new Map<string, Term>();

  constructor(budget: Budget) {
    this.budget = budget;
  }

  #shared(key: string, statement: Statement): Term {
    this.budget.spend(STEPS_FOR_A_TERM + (key.length >> 3));
    let term = this.#made.get(key);
    if (!term) this.#made.set(key, (term = create(statement)));
    return term;
  }

  and(terms: readonly Term[]): Term {
    if (terms.length < 2) return terms[0] ?? ANYTHING;
    const distinct = new Set<Term>();
    for (const term of terms) {
      if (term === NOTHING || (term.negation && distinct.has(term.negation))) return NOTHING;
      if (term !== ANYTHING) distinct.add(term);
    }
    const parts = [...distinct];
    if (parts.length < 2) return parts[0] ?? ANYTHING;
    const ids = parts.map(({ id }) => id).sort((a, b) => a - b);
    return this.#shared(ids.join(), { op: 'and', parts });
  }

  or(terms: readonly Term[]): Term {
    // One list is searched in one go, where a union of constants would be split.
    const lists = terms.filter((term) => term.op === 'in');
    if (lists.length < 2) return not(this.and(terms.map(not)));
    const merged = this.among(lists.flatMap(({ values }) => [...values]));
    return this.or([merged, ...terms.filter(({ op }) => op !== 'in')]);
  }

  implies(condition: Term, consequence: Term): Term {
    return not(this.and([condition, not(consequence)]));
  }

  among(values: readonly Scalar[]): Term {
    if (values.length === 0) return NOTHING;
    return this.#shared(JSON.stringify(values), { op: 'in', values: new Set(values) });
  }

  number(op: 'atLeast' | 'atMost' | 'multipleOf', amount: number): Term {
    return this.#shared(op + amount, { op, amount });
  }

  size(least: number): Term {
    return least === 0 ? ANYTHING : this.#shared(`size${least}`, { op: 'size', least });
  }

  string(op: 'pattern' | 'format', text: string): Term {
    return this.#shared(`${op} ${text}`, { op, text });
  }

  /** Tests with the same `name` are one term. */
  passes(name: string, test: (value: Json) => boolean, includes?: Includes): Term {
    return this.#shared(`passes ${name}`, { op: 'passes', name, test, includes });
  }

  item(index: number, value: Term): Term {
    if (value === NOTHING) return NOTHING;
    return this.#shared(`item${index} ${value.id}`, { op: 'item', index, value });
  }

  items(from: number, value: Term, least = 1): Term {
    if (least === 0) return ANYTHING;
    if (value === NOTHING) return NOTHING;
    return this.#shared(`items${from} ${least} ${value.id}`, { op: 'items', from, least, value });
  }

  field(key: string, value: Term = ANYTHING): Term {
    if (value === NOTHING) return NOTHING;
    return this.#shared(`field${value.id} ${key}`, { op: 'field', key, value });
  }

  fields(keys: Term, value: Term = ANYTHING): Term {
    if (keys === NOTHING || value === NOTHING) return NOTHING;
    return this.#shared(`fields${keys.id} ${value.id}`, { op: 'fields', keys, value });
  }

  /** True of these values and of no other. */
  exactly(values: readonly Json[]): Term {
    const scalars = values.filter((value) => typeof value !== 'object' || value === null);
    if (scalars.length === values.length) return this.among(scalars);
    const composites = values.flatMap((value) => {
      if (typeof value !== 'object' || value === null) return [];
      const members = Array.isArray(value)
        ? value.map((item, index) => this.item(index, this.exactly([item])))
        : Object.entries(value).map(([key, field]) => this.field(key, this.exactly([field])));
      return this.and([is(kindOf(value)), ...members, not(this.size(members.length + 1))]);
    });
    return this.or([this.among(scalars), ...composites]);
  }
}
