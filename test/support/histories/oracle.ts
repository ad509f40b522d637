// What the gate may say, worked out with Zod's `safeParse` and none of our code.
import {
  type Batch,
  type Fleet,
  MESSAGES,
  RECEIVERS,
  SENDERS,
  TRAFFIC_MS,
  type Version,
} from './catalogue.ts';

/** The finding codes that a team would waive to live with one of Zod's issues. */
function codesFor(issue, message): string[] {
  if (issue.code === 'custom') return ['unproved-place'];
  const value = message[issue.path[0]];
  if (value === undefined) return ['missing-field'];
  if (issue.code === 'too_big') return ['out-of-range'];
  if (issue.code !== 'invalid_value') return [];
  return [issue.values.includes(value.toUpperCase()) ? 'enum-near-miss' : 'not-in-enum'];
}

function hasWaived(receiver: Version, route, code: string): boolean {
  const today = new Date().toISOString().slice(0, 10);
  return receiver.waivers.some(
    (each) =>
      each.from === route.from &&
      each.to === route.to &&
      each.code === code &&
      each.expires >= today,
  );
}

const issuesOf = (receiver: Version, route, message) =>
  RECEIVERS[receiver.expects[route.from]!].safeParse(message).error?.issues ?? [];

/** A refinement can be tried on real messages, but not on all that a schema allows. */
function rejects(receiver: Version, route, message, { withRefinements = true } = {}): boolean {
  return issuesOf(receiver, route, message).some(
    (issue) =>
      (withRefinements || issue.code !== 'custom') &&
      !codesFor(issue, message).some((code) => hasWaived(receiver, route, code)),
  );
}

const allowedBy = ({ sends }: Version) =>
  MESSAGES.filter((message) => SENDERS[sends!.schema]?.safeParse(message).success);

const isRecent = ({ time }: Batch) => time >= Date.now() - TRAFFIC_MS;

/** Each route on which the candidate would meet a live version, or that it receives on. */
function meetings({ routes, live }: Fleet, candidate: Version) {
  const versionOf = (agent) => (agent === candidate.agent ? candidate : live.get(agent));
  return routes
    .filter(({ from, to }) => [from, to].includes(candidate.agent) && versionOf(to))
    .map((route) => ({ route, sender: versionOf(route.from), receiver: versionOf(route.to)! }));
}

function trafficObjections(fleet: Fleet, candidate: Version, route): string[] {
  const batches = fleet.traffic.filter((batch) => batch.route === route);
  const shape = candidate.expects[route.from];
  if (!shape) {
    const isLive = batches.some(
      (batch) =>
        isRecent(batch) && batch.replays.some(({ receiver }) => receiver.expects[route.from]),
    );
    return isLive && !hasWaived(candidate, route, 'unexpected-type') ? ['drops a live type'] : [];
  }
  const live = fleet.live.get(candidate.agent);
  if (!live?.expects[route.from]) return [];
  const wasTried = ({ replays }: Batch) =>
    replays.some(({ receiver }) => receiver.expects[route.from] === shape);
  const isTriedLately = batches.some((batch) => isRecent(batch) && wasTried(batch));
  const last = batches.findLast(({ replays }) => replays.length > 0);

  // Old traffic counts until newer has been replayed, and traffic that was replayed only against
  // other versions counts until this one has had its turn.
  const counts = (batch: Batch) =>
    wasTried(batch)
      ? isRecent(batch) || batch === last
      : isRecent(batch) &&
        !isTriedLately &&
        batch.replays.length > 0 &&
        batch.sender === fleet.live.get(route.from);
  return batches.filter(counts).flatMap(({ messages, replays }) => {
    const withRefinements = replays.some(
      (each) => each.receiver === candidate && each.withContracts,
    );
    return messages
      .filter((message) => issuesOf(live, route, message).length === 0)
      .filter((message) => rejects(candidate, route, message, { withRefinements }))
      .map((message) => `rejects the replayed ${JSON.stringify(message)}`);
  });
}

/** Why the gate must not say yes to this version. */
export function objectionsTo(fleet: Fleet, candidate: Version): string[] {
  return meetings(fleet, candidate).flatMap(({ route, sender, receiver }) => {
    const found = receiver === candidate ? trafficObjections(fleet, candidate, route) : [];
    if (sender && receiver.expects[route.from]) {
      if (sender.made.has(-1) && !hasWaived(receiver, route, 'sender-error')) found.push('throws');
      const kept = sender.sends!.keepSamples ? [...sender.made].filter((index) => index >= 0) : [];
      for (const message of kept.map((index) => MESSAGES[index])) {
        // A sample that breaks the sender's own schema is not kept: the broker has only its fault.
        if (SENDERS[sender.sends!.schema]?.safeParse(message).success === false) continue;
        if (rejects(receiver, route, message))
          found.push(`rejects the sample ${JSON.stringify(message)}`);
      }
      for (const message of allowedBy(sender)) {
        if (!rejects(receiver, route, message, { withRefinements: false })) continue;
        found.push(`rejects ${JSON.stringify(message)}, which the schema allows`);
      }
    }
    return found.map((text) => `${route.from} → ${route.to}: ${text}`);
  });
}

/** Whether nothing at all is wrong between this version and the live ones, with no waiver needed. */
export function isSound(fleet: Fleet, candidate: Version): boolean {
  return meetings(fleet, candidate).every(({ route, sender, receiver }) => {
    const traffic =
      receiver === candidate ? fleet.traffic.filter((each) => each.route === route) : [];
    if (!receiver.expects[route.from]) return traffic.length === 0;
    if (!sender) return false;
    const { makes, schema } = sender.sends!;
    const samples = makes.map((index) => MESSAGES[index]);
    const real = [...samples, ...traffic.flatMap(({ messages }) => messages)];
    return (
      samples.every(
        (message) => message && SENDERS[schema]?.safeParse(message).success !== false,
      ) &&
      real.every((message) => issuesOf(receiver, route, message).length === 0) &&
      allowedBy(sender).every((message) =>
        issuesOf(receiver, route, message).every(({ code }) => code === 'custom'),
      )
    );
  });
}
