import type { Finding } from '../../../model/finding.ts';
import { RATHER_A_RULE } from '../../../model/rule.ts';
import { pointerKeys } from '../../../support/pointer.ts';
import { inPlaceNodes, namedFieldNodes } from '../../nodes.ts';
import type { Loss, SchemaNode } from '../../types.ts';
import { ANYTHING, not, type Term } from '../logic/terms.ts';
import type { SchemaPair, ProofSide } from '../pair.ts';
import { EMPTY } from '../search/theory.ts';
import { type DescribedPlace, MAX_VISITS, placesOf } from './places.ts';

function unprovedPlace({ name }: ProofSide, path: string, { kind }: Loss): Finding {
  return {
    code: 'unproved-place',
    severity: 'warning',
    path,
    message: `is unchecked: ${name} has a rule here (${kind}) that JSON Schema does not carry, so only its own validator can judge.`,
    fix: `Have ${name} judge the kept samples in its tests, or with agent-pact verify-receiver and --contracts, --pydantic or --command. Or ${name} can waive unproved-place here. ${RATHER_A_RULE}`,
  };
}

interface LossyPlaces {
  places: (DescribedPlace & { finding: Finding })[];
  /** Stands at the root for the rules that have no path, as those on keys, or too many. */
  rest?: Finding;
}

/** Where in a message the rules stand that the receiver's export lost. */
export function lossyPlaces({ atMost, receiver }: SchemaPair): LossyPlaces {
  const { nodes, losses } = receiver;
  const visits = new Map<SchemaNode, number>();
  const places = [...placesOf(atMost, nodes, new Set(losses.keys()))].map((place) => {
    visits.set(place.node, (visits.get(place.node) ?? 0) + 1);
    const loss = losses.get(place.node) as Loss;
    return { ...place, finding: unprovedPlace(receiver, place.path, loss) };
  });
  const unlisted = [...losses].find(([node]) => (visits.get(node) ?? MAX_VISITS) >= MAX_VISITS);
  return { places, rest: unlisted && unprovedPlace(receiver, '', unlisted[1]) };
}

/** The places where messages of `sent` meet a rule that the receiver's export lost. */
export function unprovedPlaces(pair: SchemaPair, sent: Term): Finding[] {
  const { receiver, atMost, atLeast } = pair;
  const [anyLoss] = receiver.losses.values();
  if (!anyLoss) return [];
  const { root } = receiver.checker;
  if (pair.find(() => [sent, not(atLeast.termOf(root))]) === EMPTY) return [];
  const { places, rest } = lossyPlaces(pair);
  const findings = places
    .filter(({ lift }) => pair.find(() => [sent, lift(ANYTHING)]) !== EMPTY)
    .map(({ finding }) => finding);
  if (findings.length > 0 && !rest) return findings;
  const unsure = pair.find(() => [sent, atMost.termOf(root), not(atLeast.termOf(root))]);
  return unsure === EMPTY ? findings : [...findings, rest ?? unprovedPlace(receiver, '', anyLoss)];
}

function memberNodes(node: SchemaNode, key: string): (SchemaNode | undefined)[] {
  const named = namedFieldNodes(node, key);
  const item = /^\d+$/.test(key) ? (node.prefixItems?.[Number(key)] ?? node.items) : undefined;
  return named.length > 0
    ? [item, ...named]
    : [item, node.additionalProperties, node.propertyNames];
}

/** A loss of this side that may concern the place at `path`, or a value around it. */
export function lossOver({ checker, losses }: ProofSide, path: string): Loss | undefined {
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
