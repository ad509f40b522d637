import type { BrokerClient } from '../../../broker/client/broker.ts';
import { fetchVersionExtras } from '../../../broker/client/versions.ts';
import { formatRoute } from '../../../model/format.ts';
import { matchesPointer } from '../../../support/pointer.ts';
import { applyWaivers, type Waiver } from '../../../model/waiver.ts';
import type { JudgedInteraction } from './results.ts';

const covers = (wide: Waiver, narrow: Waiver): boolean =>
  (['from', 'to', 'type', 'code'] as const).every((key) => wide[key] === narrow[key]) &&
  matchesPointer(wide.path, narrow.path) &&
  wide.expires >= narrow.expires;

/** What every one of these versions of a receiver waives of the messages that it reads. */
export async function fetchReceiverWaivers(
  broker: BrokerClient,
  receiver: string,
  versions: readonly string[],
): Promise<Waiver[]> {
  const lists = await Promise.all(
    versions.map(
      async (version) => (await fetchVersionExtras(broker, receiver, version)).waivers ?? [],
    ),
  );
  return lists
    .flat()
    .filter(({ to }) => to === receiver)
    .filter((waiver) => lists.every((list) => list.some((other) => covers(other, waiver))));
}

/** The findings that only the sender waives, though another agent reads the message. */
export function unhonouredNotices(sender: string, judged: readonly JudgedInteraction[]): string[] {
  const notices = judged.flatMap(({ case: { pact }, report }) =>
    report.findings.flatMap((finding) => {
      const { route, code, path, waived } = finding;
      if (!waived || route.to === sender) return [];
      const [byReceiver] = applyWaivers(
        [{ ...finding, waived: undefined }],
        route,
        pact.waivers ?? [],
      );
      if (byReceiver?.waived) return [];
      return `can-i-deploy will not honour ${sender}'s waiver of ${code} at "${path}" on ${formatRoute(route)}. Only ${route.to}, which reads the message, can waive that, by publishing the waiver with its version.`;
    }),
  );
  return [...new Set(notices)];
}
