import type { Json } from '../../../support/json.ts';
import { conjuncts, possibleTypes } from '../../nodes.ts';
import type { SchemaNode } from '../../types.ts';
import { unionTag } from '../../union-tag.ts';
import { holds } from '../logic/holds.ts';
import { is, not, NOTHING, type Scalar, type Term, type Terms } from '../logic/terms.ts';
import { CONSTRAINTS } from '../translate/constraints.ts';
import { allowedKinds } from '../translate/translator.ts';
import type { Translator } from '../translate/types.ts';
import { halvesByTag } from '../translate/unions.ts';
import { type MemberPlace, memberPlaces } from './places.ts';

/** A subschema, and the way to the values that it judges: members, or the value itself. */
type Inner = Omit<MemberPlace, 'path'>;

/** The ways in which a value can fail a node, each with the subschema that it then fails, if any. */
type Failures = Map<Term, Inner | undefined>;

/** For each branch, what marks a value as meant for it: its tag, or else its type and required fields. */
function branchMarks(terms: Terms, branches: readonly SchemaNode[]): [SchemaNode, Term][] {
  const tagged = (key: string, values: Scalar[]): Term => terms.field(key, terms.among(values));
  const halves = halvesByTag(branches);
  if (halves) return halves.map(({ node, key, values }) => [node, tagged(key, values)]);
  const tag = unionTag(branches);
  return branches.map((branch) => {
    const values = tag?.valuesOf.get(branch) as Scalar[] | undefined;
    if (tag && values?.length) return [branch, tagged(tag.key, values)];
    const kinds = allowedKinds({ types: possibleTypes(branch) });
    const required =
      branches.length > 2 ? conjuncts(branch).flatMap((part) => part.required ?? []) : [];
    const fields = required.map((key) => terms.field(key));
    return [branch, terms.and([terms.or(kinds.map(is)), ...fields])];
  });
}

function failuresOf(translator: Translator, parts: readonly SchemaNode[]): Failures {
  const { terms } = translator;
  const failures: Failures = new Map();
  const failsWhere = (condition: Term, node: SchemaNode | undefined): void => {
    const lift = (term: Term): Term => terms.and([condition, term]);
    const valuesIn = (value: Json): Json[] =>
      holds(condition, value, terms.budget) ? [value] : [];
    if (node) failures.set(lift(not(translator.termOf(node))), { node, lift, valuesIn });
  };
  for (const part of parts) {
    const kinds = allowedKinds(part);
    failures.set(not(terms.or(kinds.map(is))), undefined);
    if (part.values) failures.set(not(terms.exactly(part.values)), undefined);
    if (part.not) failures.set(translator.termOf(part.not), undefined);
    const members: Failures = new Map(
      memberPlaces(terms, part).map((place) => [
        place.lift(not(translator.termOf(place.node))),
        place,
      ]),
    );
    for (const kind of kinds) {
      for (const demand of CONSTRAINTS[kind](translator, part)) {
        failures.set(terms.and([is(kind), not(demand)]), members.get(not(demand)));
      }
    }
    const isRejected = not(translator.termOf(part));
    for (const branches of [part.anyOf, part.oneOf].filter((union) => union !== undefined)) {
      const marks = branchMarks(terms, branches);
      failures.set(terms.and([...marks.map(([, mark]) => not(mark)), isRejected]), undefined);
      for (const [branch, mark] of marks) failsWhere(terms.and([mark, isRejected]), branch);
    }
    if (!part.condition) continue;
    const when = translator.termOf(part.condition.when);
    failsWhere(when, part.condition.met);
    failsWhere(not(when), part.condition.unmet);
  }
  failures.delete(NOTHING);
  return failures;
}

/** A failure that no message has shown yet or, once one has, the list for the subschema that failed. */
interface ChecklistEntry {
  /** True of the values that would show something new. */
  open: Term;
  inner: Inner | undefined;
  list?: Checklist;
}

/** The demands of a node, and of all below it, that no message has been seen to fail. */
export class Checklist {
  readonly #translator: Translator;
  readonly #trail: readonly SchemaNode[];
  readonly #entries: ChecklistEntry[];

  /** `trail` holds the nodes on the way here. */
  constructor(translator: Translator, node: SchemaNode, trail: readonly SchemaNode[] = []) {
    // A recursive schema fails at every depth in the same way, so one round of it is enough.
    const parts = conjuncts(node).filter((part) => !trail.includes(part));
    this.#translator = translator;
    this.#trail = [...trail, ...parts];
    this.#entries = [...failuresOf(translator, parts)].map(([open, inner]) => ({ open, inner }));
  }

  /** True of the values that fail a demand which is still on the list. */
  get open(): Term {
    return this.#translator.terms.or(this.#entries.map(({ open }) => open));
  }

  /** Takes off the list what `value` fails. */
  tick(value: Json): void {
    const { budget } = this.#translator.terms;
    for (const entry of this.#entries) {
      if (holds(entry.open, value, budget)) entry.open = this.#openAfter(entry, value);
    }
  }

  #openAfter(entry: ChecklistEntry, value: Json): Term {
    const { inner } = entry;
    if (!inner) return NOTHING;
    const list = (entry.list ??= new Checklist(this.#translator, inner.node, this.#trail));
    for (const member of inner.valuesIn(value)) list.tick(member);
    return inner.lift(list.open);
  }
}
