import { isError } from '../../model/finding.ts';
import { pointerKeys, valueAt } from '../../support/pointer.ts';
import type { Party, ProofFinding } from '../../schema/prove/types.ts';
import { canonicalJson } from '../../support/canonical.ts';
import { checkerOf } from '../../schema/checker.ts';
import { reachableNodes } from '../../schema/nodes.ts';
import type { JsonSchema, Loss } from '../../schema/types.ts';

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

/**
 * Tells the breaks among a proof's findings. An old sender may send any field, but will hardly have
 * guessed the name of a new optional one. A new rule for all other fields does meet it.
 */
export function breakTest(
  findings: readonly ProofFinding[],
  receiver: Party,
): (finding: ProofFinding) => boolean {
  const undeclared = findings.filter(({ code }) => code === 'undeclared-field');
  if (undeclared.length === 0) return isError;
  const nodes = [...reachableNodes(checkerOf(receiver).root)];
  const names = new Set(nodes.flatMap(({ properties }) => [...(properties?.keys() ?? [])]));
  const newFields = new Set(
    undeclared
      .filter(({ rejectedAs }) => rejectedAs !== 'too-many-fields')
      .map(({ path }) => path)
      .filter((path) => names.has(pointerKeys(path).at(-1) ?? '')),
  );
  const isInNewField = (path: string): boolean =>
    path !== '' && (newFields.has(path) || isInNewField(path.slice(0, path.lastIndexOf('/'))));
  const isForOtherFields = ({ rejectedAs, path, group }: ProofFinding): boolean =>
    rejectedAs === 'extra-field' ||
    ((rejectedAs === 'too-many-fields' || !!group?.endsWith('/*')) && !isInNewField(path));
  return (finding) =>
    isError(finding) && (finding.code !== 'undeclared-field' || isForOtherFields(finding));
}
