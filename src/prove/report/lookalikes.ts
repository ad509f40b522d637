import type { Finding } from '../../finding/finding.ts';
import { childPointer } from '../../finding/pointer.ts';
import { foldName } from '../../finding/resemblance.ts';
import { mistakableFields } from '../../schema/lookalike-screen.ts';
import { conjuncts } from '../../schema/nodes.ts';
import type { SchemaNode } from '../../schema/types.ts';
import { TooCostly } from '../logic/budget.ts';
import { ANYTHING, not, type Term } from '../logic/terms.ts';
import type { Pair } from '../pair.ts';
import { placesOf } from './places.ts';

/** A field of the sender that resembles an optional `field` of the receiver's node `reader`. */
interface Suspect {
  key: string;
  field: string;
  reader: SchemaNode;
}

function suspectsByNode({ sender, receiver }: Pair): Map<SchemaNode, Suspect[]> {
  const readers = new Map<string, Map<string, SchemaNode[]>>();
  for (const reader of receiver.nodes) {
    for (const field of mistakableFields(reader)) {
      const spellings = readers.get(foldName(field)) ?? new Map<string, SchemaNode[]>();
      readers.set(foldName(field), spellings);
      if (!spellings.get(field)?.push(reader)) spellings.set(field, [reader]);
    }
  }
  const found = new Map<SchemaNode, Suspect[]>();
  for (const node of readers.size > 0 ? sender.nodes : []) {
    const suspects: Suspect[] = [];
    for (const key of new Set([...(node.properties?.keys() ?? []), ...(node.required ?? [])])) {
      for (const [field, nodes] of readers.get(foldName(key)) ?? []) {
        if (field === key) continue;
        for (const reader of nodes)
          if (!reader.properties?.has(key)) suspects.push({ key, field, reader });
      }
    }
    if (suspects.length > 0) found.set(node, suspects);
  }
  return found;
}

/** Fields of the sender that look like an optional field of the receiver, which the sender does not declare. */
export function* lookalikeFindings(pair: Pair): Generator<Finding> {
  const suspects = suspectsByNode(pair);
  if (suspects.size === 0) return;
  const { terms, atMost } = pair;
  for (const { node, lift, around } of placesOf(
    atMost,
    pair.sender.nodes,
    new Set(suspects.keys()),
  )) {
    const parts = [...around, node].flatMap(conjuncts);
    const isSent = (field: string): boolean =>
      parts.some(
        ({ properties }) => properties?.has(field) && properties.get(field)?.source !== false,
      );
    const settled = new Set<string>();
    for (const { key, field, reader } of suspects.get(node) ?? []) {
      if (isSent(field) || settled.has(key)) continue;
      // The diagnosis decides, on a message that is meant for this branch of the receiver if one can be.
      const mistaken = (aim: Term): Term =>
        lift(terms.and([terms.field(key), not(terms.field(field)), aim]));
      let outcome = pair.find(() => [pair.sent(true), mistaken(atMost.termOf(reader))]);
      if (outcome.status !== 'found')
        outcome = pair.find(() => [pair.sent(true), mistaken(ANYTHING)]);
      if (outcome.status === 'unknown') throw new TooCostly(outcome.reason);
      if (outcome.status === 'empty') continue;
      const step = childPointer('', key);
      const alike = pair
        .diagnose(outcome.value)
        .filter(({ code, path }) => code === 'lookalike-field' && path.endsWith(step));
      if (alike.length > 0) settled.add(key);
      yield* alike;
    }
  }
}
