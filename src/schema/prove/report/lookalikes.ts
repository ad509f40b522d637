import type { Finding } from '../../../model/finding.ts';
import { once } from '../../../support/eventually.ts';
import { append, obtain } from '../../../support/lists.ts';
import { lastKeyOf } from '../../../support/pointer.ts';
import { foldName } from '../../../support/resemblance.ts';
import { isWrapperKey, mayBeWrapped, mistakableFields } from '../../lookalike-screen.ts';
import { conjuncts, declaredFields, mentionedFields, withInPlace } from '../../nodes.ts';
import type { SchemaNode } from '../../types.ts';
import { not, type Term } from '../logic/terms.ts';
import type { SchemaPair } from '../pair.ts';
import type { SearchResult } from '../search/theory.ts';
import { type DescribedPlace, placesOf } from './places.ts';
import { TooCostly } from '../../budget.ts';

/** A field of the sender that resembles an optional `field` of the receiver's node `reader`. */
interface Suspect {
  key: string;
  field: string;
  reader: SchemaNode;
}

function suspectsByNode({ sender, receiver }: SchemaPair): Map<SchemaNode, Suspect[]> {
  const readers = new Map<string, Map<string, SchemaNode[]>>();
  for (const reader of receiver.nodes) {
    for (const field of mistakableFields(reader)) {
      const spellings = obtain(readers, foldName(field), () => new Map<string, SchemaNode[]>());
      append(spellings, field, reader);
    }
  }
  const found = new Map<SchemaNode, Suspect[]>();
  for (const node of readers.size > 0 ? sender.nodes : []) {
    for (const key of new Set(mentionedFields([node]))) {
      for (const [field, nodes] of readers.get(foldName(key)) ?? []) {
        if (field === key) continue;
        for (const reader of nodes) {
          if (!reader.properties?.has(key)) append(found, node, { key, field, reader });
        }
      }
    }
  }
  return found;
}

/** The look-alikes in a message that holds the keys of all the `suspects`, in place of their fields. */
function confirm(
  pair: SchemaPair,
  lift: DescribedPlace['lift'],
  suspects: readonly Suspect[],
): Finding[] {
  const { terms, atMost } = pair;
  const mistakes = suspects.flatMap(({ key, field }) => [
    terms.field(key),
    not(terms.field(field)),
  ]);
  const findWith = (aims: Term[]): SearchResult =>
    pair.find(() => [pair.sent(true), lift(terms.and([...mistakes, ...aims]))]);
  // The diagnosis decides, on a message that is meant for this branch of the receiver if one can be.
  const aimed = findWith(suspects.map(({ reader }) => atMost.termOf(reader)));
  const outcome = aimed.status === 'found' ? aimed : findWith([]);
  if (outcome.status === 'unknown' && suspects.length === 1) throw new TooCostly(outcome.reason);
  if (outcome.status !== 'found') return [];
  const keys = new Set(suspects.map(({ key }) => key));
  return pair
    .diagnose(outcome.value)
    .filter(({ code, path }) => code === 'lookalike-field' && keys.has(lastKeyOf(path)));
}

/** The keys in which the sender puts the optional fields that the receiver reads at the top level. */
function* wrapperFindings(pair: SchemaPair): Generator<Finding> {
  const { terms, sender, receiver } = pair;
  const outer = [...new Set(declaredFields(withInPlace([sender.checker.root])))];
  const sent = once(() => [...new Set(declaredFields(sender.nodes))]);
  for (const reader of withInPlace([receiver.checker.root])) {
    const isRead = (name: string): boolean => !!reader.properties?.has(name);
    // A sender that declares one of the fields beside the key does not mean it as their wrapper.
    if (outer.some(isRead) || mistakableFields(reader).length === 0) continue;
    const inside = sent()
      .filter(isRead)
      .map((name) => terms.field(name));
    if (inside.length === 0) continue;
    for (const key of mayBeWrapped(reader) ? outer : outer.filter(isWrapperKey)) {
      const outcome = pair.find(() => [pair.sent(true), terms.field(key, terms.or(inside))]);
      if (outcome.status === 'unknown') throw new TooCostly(outcome.reason);
      if (outcome.status === 'found')
        yield* pair.diagnose(outcome.value).filter(({ code }) => code === 'wrapped-fields');
    }
  }
}

/** Fields of the sender that look like an optional field of the receiver, which the sender does not declare. */
export function* lookalikeFindings(pair: SchemaPair): Generator<Finding> {
  yield* wrapperFindings(pair);
  const suspects = suspectsByNode(pair);
  const places = placesOf(pair.atMost, pair.sender.nodes, new Set(suspects.keys()));
  for (const { node, lift, around } of places) {
    const parts = [...around, node].flatMap(conjuncts);
    const isSent = (field: string): boolean =>
      parts.some(({ properties }) => (properties?.get(field)?.source ?? false) !== false);
    const unsent = (suspects.get(node) ?? []).filter(({ field }) => !isSent(field));
    // One message mostly shows them all. Those that it does not show get a message each.
    const trials = unsent.map((suspect) => [suspect]);
    const settled = new Set<string>();
    for (const trial of unsent.length > 1 ? [unsent, ...trials] : trials) {
      if (trial.every(({ key }) => settled.has(key))) continue;
      for (const finding of confirm(pair, lift, trial)) {
        settled.add(lastKeyOf(finding.path));
        yield finding;
      }
    }
  }
}
