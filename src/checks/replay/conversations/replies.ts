import type { Eventually } from '../../../support/eventually.ts';
import { optionsFor } from '../../../traffic/masking/masked-body.ts';
import type { LinePosition } from '../../../traffic/sources/source.ts';
import type { OpenRoute } from '../open-route.ts';
import { hiddenRule } from '../route-checks.ts';
import { FLAG, type StoredTurn } from './records.ts';
import { parseNoting } from '../../../support/numerals.ts';

/** Counts and checks a reply that has waited for its call. */
export function checkReply(
  open: OpenRoute,
  reply: StoredTurn,
  call: StoredTurn | undefined,
  position: LinePosition,
  time: number | undefined,
): Eventually<void> {
  const { redacted = [], masked } = reply.marks ?? {};
  open.admit(position, time, redacted.length > 0);
  if (masked) open.noteMasks(masked);
  const isPlain = (reply.flags & FLAG.accepted) !== 0 && !reply.marks && !!call && !call.marks;
  const isAccepted = isPlain && open.meetsRules(reply.fields(), call.fields());
  if (isAccepted && !open.needsBodies) return;

  const body: unknown = parseNoting(reply.text());
  const request = call && {
    body: parseNoting(call.text()) as unknown,
    ...optionsFor(call.marks ?? {}, {}),
  };
  if (call?.marks) {
    const options = optionsFor({ redacted, masked }, { request });
    open.noteHidden(
      open.rules.flatMap((rules) => rules.judge(body, options).undecided.map(hiddenRule)),
    );
  }
  return open.judge({ body, redacted, masked, request, isAccepted, position, time });
}
