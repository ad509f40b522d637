import { MergedSchema } from '../../schema/diagnosis/merged-schema.ts';
import { memoized } from '../../schema/nodes.ts';
import type { MessageSchema, SchemaNode } from '../../schema/types.ts';
import { branchesTaken } from '../../schema/union-branch.ts';
import { checkerOf } from '../../schema/checker.ts';

/** What a schema asks of a whole message. It shares the graph of the schema's checker. */
export const demandsOf = memoized((expected: MessageSchema) =>
  MergedSchema.NONE.and(checkerOf(expected).root),
);

const membersOf = memoized((branches: readonly SchemaNode[]) => new Set(branches));

/** Whether one of these branches is among what is asked. */
export const isChosen = ({ parts }: MergedSchema, branches: readonly SchemaNode[]): boolean =>
  parts.some((part) => membersOf(branches).has(part));

/**
 * What is asked of a valid value once each open union has the first branch that the value takes.
 * `onOther` hears what would be asked in each of the other branches.
 */
export function settle(
  given: MergedSchema,
  value: unknown,
  onOther?: (other: MergedSchema) => void,
): MergedSchema {
  let demands = given;
  // Each choice appends the parts of its branch, which may hold further unions.
  for (let index = 0; index < demands.parts.length; index++) {
    const { anyOf, oneOf } = demands.parts[index] as SchemaNode;
    for (const branches of [anyOf, oneOf]) {
      if (!branches || isChosen(demands, branches)) continue;
      const [taken] = branchesTaken(branches, value);
      for (const branch of branches) if (branch !== taken) onOther?.(demands.and(branch));
      demands = demands.and(taken);
    }
  }
  return demands;
}
