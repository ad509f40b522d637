import type { Message } from '../../contracts/types.ts';
import type { Route } from '../../model/route.ts';
import { applyWaivers, type Waiver } from '../../model/waiver.ts';
import { memoized } from '../../schema/nodes.ts';
import { printable } from '../../support/text.ts';
import { withoutPersonalKeys } from '../../traffic/masking/personal-keys.ts';

/** A warning tells of a sender's habit, so after this many messages one in this many is enough. */
const SPOT_CHECKS = 100;

/** Kept with the message, since an adapter makes a new guard for each check. */
const stateOf = memoized((_message: Message) => ({ seen: 0, hasWarned: false }));

/** Gives what tells the process, once, that an accepted body holds something that stricter validators refuse. */
export function warnerOf(
  route: Route,
  message: Message | undefined,
  waivers: readonly Waiver[] = [],
): ((body: unknown) => void) | undefined {
  const warningsOn = message?.warningsOn;
  if (!warningsOn) return undefined;
  const state = stateOf(message);
  return (body) => {
    if (state.hasWarned || (++state.seen > SPOT_CHECKS && state.seen % SPOT_CHECKS !== 0)) return;
    const found = warningsOn(body);
    const finding = found[0] && applyWaivers(found, route, waivers).find(({ waived }) => !waived);
    if (!finding) return;
    state.hasWarned = true;
    const { code, path, group = path, fix } = finding;
    const place = `${route.type} from ${route.from}: ${withoutPersonalKeys(group) || 'it'}`;
    process.emitWarning(printable(`agent-pact: ${place} ${finding.message} ${fix}`), { code });
  };
}
