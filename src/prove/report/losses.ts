import type { Finding } from '../../finding/finding.ts';
import { pointerKeys } from '../../finding/pointer.ts';
import { inPlaceNodes, namedFieldNodes } from '../../schema/nodes.ts';
import type { Loss, SchemaNode } from '../../schema/types.ts';
import { ANYTHING, not, type Term } from '../logic/terms.ts';
import type { Pair, Side } from '../pair.ts';
import { EMPTY } from '../search/theory.ts';
import { placesOf } from './places.ts';

function unprovedPlace({ name }: Side, path: string, { kind }: Loss): Finding {
  return {
    code: 'unproved-place',
    severity: 'warning',
    path,
    message: `is unchecked, and so not proved: ${name} has a rule here (${kind}) that JSON Schema does not carry.`,
    fix: 'State the rule with checks that are exported, or rely on samples for this place.',
  };
}

/** The places where messages of `sent` meet a rule that the receiver's export lost. */
export function unprovedPlaces(pair: Pair, sent: Term): Finding[] {
  const { receiver, atMost, atLeast } = pair;
  const [anyLoss] = receiver.losses.values();
  if (!anyLoss) return [];
  const { root } = receiver.checker;
  if (pair.find(() => [sent, not(atLeast.termOf(root))]) === EMPTY) return [];
  const findings: Finding[] = [];
  const places = placesOf(atMost, receiver.nodes, new Set(receiver.losses.keys()));
  for (const { node, path, lift } of places) {
    if (pair.find(() => [sent, lift(ANYTHING)]) === EMPTY) continue;
    findings.push(unprovedPlace(receiver, path, receiver.losses.get(node) as Loss));
  }
  if (findings.length > 0) return findings;
  const unsure = pair.find(() => [sent, atMost.termOf(root), not(atLeast.termOf(root))]);
  return unsure === EMPTY ? [] : [unprovedPlace(receiver, '', anyLoss)];
}

function memberNodes(node: SchemaNode, key: string): (SchemaNode | undefined)[] {
  const named = namedFieldNodes(node, key);
  const item = /^\d+$/.test(key) ? (node.prefixItems?.[Number(key)] ?? node.items) : undefined;
  return named.length > 0
    ? [item, ...named]
    : [item, node.additionalProperties, node.propertyNames];
}

/** A loss of this side that may concern the place at `path`, or a value around it. */
export function lossOver({ checker, losses }: Side, path: string): Loss | undefined {
  let nodes = new Set(losses.size > 0 ? [checker.root] : []);
  const keys = pointerKeys(path);
  for (const [depth, key] of [...keys, ''].entries()) {
    for (const node of nodes) {
      const loss = losses.get(node);
      // A field whose presence is in doubt has a loss of its own, and casts none on its siblings.
      if (loss && (loss.kind !== 'presence' || depth === keys.length)) return loss;
      for (const inner of inPlaceNodes(node)) nodes.add(inner);
    }
    nodes = new Set(
      [...nodes].flatMap((node) => memberNodes(node, key)).filter((node) => node !== undefined),
    );
  }
  return undefined;
}
