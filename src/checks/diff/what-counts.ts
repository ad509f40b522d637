import { isError } from '../../model/finding.ts';
import { pointerKeys, valueAt } from '../../support/pointer.ts';
import type { Party, ProofFinding } from '../../schema/prove/types.ts';
import { canonicalJson } from '../../support/canonical.ts';
import { checkerOf } from '../../schema/checker.ts';
import { fieldNodes, isUnconstrained, withInPlace } from '../../schema/nodes.ts';
import type { JsonSchema, Loss, SchemaNode } from '../../schema/types.ts';

/** The branches of the widened place at `path`, or the whole schema if they refer to other parts. */
function contentAt(schema: JsonSchema, path: string): string {
  const text = canonicalJson(valueAt(schema, `${path}/anyOf`) ?? valueAt(schema, path));
  return text.includes('"$ref"') ? canonicalJson(schema) : text;
}

/**
 * A rule that both exports lost in the same place is, as far as the files show, no change.
 * A widened place would hide any change to what was meant there, so it must be the same in both.
 */
export function withoutSharedLosses(party: Party, other: Party): Party {
  if (!party.losses) return party;
  const shared = new Set(other.losses?.map((loss) => canonicalJson(loss)));
  const isSame = (path: string): boolean =>
    contentAt(party.schema, path) === contentAt(other.schema, path);
  const isShared = (loss: Loss): boolean =>
    shared.has(canonicalJson(loss)) && (loss.direction === 'accepts-less' || isSame(loss.path));
  return { ...party, losses: party.losses.filter((loss) => !isShared(loss)) };
}

const nodesUnder = (nodes: readonly SchemaNode[], key: string): SchemaNode[] =>
  withInPlace(
    nodes.flatMap((node) => [
      ...fieldNodes(node, key),
      /^\d+$/.test(key) ? (node.prefixItems?.[Number(key)] ?? node.items) : undefined,
    ]),
  );

const anyDeclares = (nodes: readonly SchemaNode[], key: string): boolean =>
  nodes.some(({ properties }) => properties?.has(key));

/** For each key of a path, the nodes that apply to the value which holds it. */
function holdersAlong(party: Party, keys: readonly string[]): SchemaNode[][] {
  const holders = [withInPlace([checkerOf(party).root])];
  for (const key of keys.slice(0, -1)) holders.push(nodesUnder(holders.at(-1)!, key));
  return holders;
}

/**
 * An old sender may send any field, but will hardly have guessed the name of a new optional one. A
 * new rule for all other fields does meet it.
 */
function isInNewField({ path, rejectedAs }: ProofFinding, sender: Party, receiver: Party): boolean {
  const keys = pointerKeys(path);
  const [sent, received] = [holdersAlong(sender, keys), holdersAlong(receiver, keys)];
  const isOpenToAnything = (key: string, at: number): boolean =>
    !anyDeclares(sent[at]!, key) && nodesUnder(sent[at]!, key).every(isUnconstrained);
  const isItem = (key: string, at: number): boolean =>
    /^\d+$/.test(key) && sent[at]!.some(({ types }) => types?.includes('array'));
  const first = keys.findIndex((key, at) => isOpenToAnything(key, at) && !isItem(key, at));
  // If the sender describes every key, it describes one of them only in another branch of a union.
  const at = first >= 0 ? first : keys.findLastIndex((key, index) => !isItem(key, index));
  const isRefusedItself =
    at === keys.length - 1 && (rejectedAs === 'extra-field' || rejectedAs === 'invalid-key');
  if (at < 0 || isRefusedItself || (first < 0 && rejectedAs === 'too-many-fields')) return false;
  return anyDeclares(received[at]!, keys[at]!);
}

/** Tells the breaks among a proof's findings. */
export const isBreak = (finding: ProofFinding, sender: Party, receiver: Party): boolean =>
  isError(finding) &&
  (finding.code !== 'undeclared-field' || !isInNewField(finding, sender, receiver));

/** Whether a closed receiver refuses a field that the sender has declared, and need not send. */
export function isOptionalField({ code, path }: ProofFinding, sender: Party): boolean {
  if (code !== 'extra-field') return false;
  const keys = pointerKeys(path);
  const [key = '', holders = []] = [keys.at(-1), holdersAlong(sender, keys).at(-1)];
  return anyDeclares(holders, key) && !holders.some(({ required }) => required?.includes(key));
}
