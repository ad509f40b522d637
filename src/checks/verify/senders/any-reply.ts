import { receivedPart } from '../../../broker/protocol/kept-samples.ts';
import type { Interaction } from '../../../contracts/pact/model.ts';
import { isUnconstrained } from '../../../schema/nodes.ts';
import { resolveSchema } from '../../../schema/resolve.ts';

/** Whether the caller reads nothing of the reply as data, so that one of plain text will do. */
export function takesAnyReply(interaction: Interaction): boolean {
  const { expected } = receivedPart(interaction);
  return (
    expected !== undefined && !expected.rules && isUnconstrained(resolveSchema(expected.schema))
  );
}
