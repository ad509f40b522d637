import type { Shift } from '../../model/shift.ts';
import { applyWaivers, type Waiver } from '../../model/waiver.ts';
import { checkerOf } from '../../schema/checker.ts';
import { innerNodes, fieldNodes, withInPlace } from '../../schema/nodes.ts';
import type { MessageSchema, SchemaNode } from '../../schema/types.ts';
import { pointerKeys } from '../../support/pointer.ts';

const isForTheBetter = ({ kind, shares }: Shift): boolean =>
  (kind === 'error-rate' || kind === 'placeholder') && shares!.after < shares!.before;

/** A field that the receiver does not declare is none of its business, unless it declares none there. */
function concerns(nodes: readonly SchemaNode[], [key, ...rest]: readonly string[]): boolean {
  const all = withInPlace(nodes);
  if (key === undefined || all.every((node) => innerNodes(node).length === 0)) return true;
  const inner = all.flatMap((node) => (key === '*' ? innerNodes(node) : fieldNodes(node, key)));
  const possible = inner.filter(({ types }) => types?.length !== 0);
  return possible.length > 0 && concerns(possible, rest);
}

/** Whether the receiver that expects this wants the shift to be an error. */
export const asksToFail = (expected: MessageSchema | undefined, { kind, path }: Shift): boolean =>
  !!expected?.failOnShift?.includes(kind) &&
  concerns([checkerOf(expected).root], pointerKeys(path));

/** As an error, unless it is waived or a change for the better. */
export function asError(shift: Shift, waivers: readonly Waiver[] = []): Shift[] {
  if (isForTheBetter(shift)) return [shift];
  return applyWaivers([{ ...shift, severity: 'error' }], shift, waivers);
}
