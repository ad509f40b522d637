import type { Json } from '../../finding/json.ts';
import { conjuncts, possibleTypes } from '../../schema/nodes.ts';
import type { SchemaNode } from '../../schema/types.ts';
import { unionTag } from '../../schema/union-tag.ts';
import { is, not, NOTHING, type Scalar, type Term } from '../logic/terms.ts';
import type { Pair } from '../pair.ts';
import { CONSTRAINTS } from '../translate/constraints.ts';
import { allowedKinds } from '../translate/translator.ts';
import type { Translator } from '../translate/types.ts';
import { memberPlaces, type Place } from './places.ts';

/** The ways in which a value can fail a node, each with the subschema that it then fails, if any. */
type Failures = Map<Term, Omit<Place, 'path'> | undefined>;

/** For each branch, what marks a value as meant for it: its tag, or else its type and required fields. */
function branchMarks({ terms }: Translator, branches: readonly SchemaNode[]): Term[] {
  const tag = unionTag(branches);
  return branches.map((branch) => {
    const values = tag?.valuesOf.get(branch) as Scalar[] | undefined;
    if (tag && values?.length) return terms.field(tag.key, terms.among(values));
    const kinds = allowedKinds({ types: possibleTypes(branch) });
    const required =
      branches.length > 2 ? conjuncts(branch).flatMap((part) => part.required ?? []) : [];
    return terms.and([terms.or(kinds.map(is)), ...required.map((key) => terms.field(key))]);
  });
}

function failuresOf(translator: Translator, parts: readonly SchemaNode[]): Failures {
  const { terms } = translator;
  const failures: Failures = new Map();
  const failsWhere = (condition: Term, node: SchemaNode | undefined): void => {
    const lift = (term: Term): Term => terms.and([condition, term]);
    if (node) failures.set(lift(not(translator.termOf(node))), { node, lift });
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
      const marks = branchMarks(translator, branches);
      failures.set(terms.and([not(terms.or(marks)), isRejected]), undefined);
      for (const [index, mark] of marks.entries())
        failsWhere(terms.and([mark, isRejected]), branches[index]);
    }
    if (!part.condition) continue;
    const when = translator.termOf(part.condition.when);
    failsWhere(when, part.condition.met);
    failsWhere(not(when), part.condition.unmet);
  }
  failures.delete(NOTHING);
  return failures;
}

/** Messages of `sent` that, together with `first`, fail every demand of the receiver which can be failed. */
export function* furtherWitnesses(pair: Pair, sent: Term, first: Json): Generator<Json> {
  const { terms, solver, atMost } = pair;

  /** `known` is a message that fails `node`. It shows some failures before any search does. */
  function* visit(
    node: SchemaNode,
    lift: Place['lift'],
    trail: readonly SchemaNode[],
    known: Json,
  ): Generator<Json> {
    // A recursive schema fails at every depth in the same way, so one round of it is enough.
    const parts = conjuncts(node).filter((part) => !trail.includes(part));
    const failures = failuresOf(atMost, parts);
    let message = known;
    while (true) {
      for (const [term, inner] of failures) {
        if (!solver.holds(lift(term), message)) continue;
        failures.delete(term);
        if (inner)
          yield* visit(
            inner.node,
            (deeper) => lift(inner.lift(deeper)),
            [...trail, ...parts],
            message,
          );
      }
      const outcome = pair.find(() => [sent, lift(terms.or([...failures.keys()]))]);
      if (outcome.status !== 'found') return;
      yield (message = outcome.value);
    }
  }

  yield* visit(pair.receiver.checker.root, (term) => term, [], first);
}
