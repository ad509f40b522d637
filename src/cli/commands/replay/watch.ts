import type { Server } from 'node:http';
import { listen } from '../../../support/http/listen.ts';
import { formatFindings, formatRoute } from '../../../model/format.ts';
import { formatTimeline } from '../../../checks/conversation/timeline.ts';
import type { Contract } from '../../../contracts/types.ts';
import type { ReplayJob } from '../../../checks/replay/job.ts';
import type { ReplayMetrics } from '../../../checks/replay/metrics.ts';
import { type OnTally, tallyInGroup, tallySource } from '../../../checks/replay/tally-source.ts';
import { toReport } from '../../../checks/replay/report/report.ts';
import { formatLocation } from '../../../checks/replay/report/text.ts';
import type { Tally } from '../../../checks/replay/tally/tally.ts';
import { followedSource } from '../../../traffic/sources/follow.ts';
import { streamOptionsOf } from '../../nats-options.ts';
import { note } from '../../output.ts';
import { stopSignal } from '../../serving.ts';
import { progressLine } from './progress.ts';
import { routeKey } from '../../../model/route.ts';
import { printable } from '../../../support/text.ts';
import type { Publisher } from './publisher.ts';
import type { ReplayFlags } from './flags.ts';

const MAX_ANNOUNCED = 1000;

/** With `--follow` the report comes only at the end, so each finding and lost file is also shown at once. */
function announcer(job: ReplayJob): (tally: Tally) => void {
  const scope = { contracted: [], filter: job.filter, waivers: job.waivers };
  const announced = new Set<string>();
  return (tally) => {
    const { groups, doubts, unreadableFiles } = toReport(tally, scope);
    for (const { file, reason } of unreadableFiles)
      note(printable(`${file} is unreadable: ${reason}`));
    for (const group of [...groups, ...doubts]) {
      const key = `${routeKey(group)} ${group.code} ${group.path} ${group.rule}`;
      if (announced.has(key) || announced.size >= MAX_ANNOUNCED) continue;
      announced.add(key);
      const where = 'first' in group ? `  ${formatLocation(group.first)}` : '';
      const timeline = formatTimeline(('first' in group && group.timeline) || []);
      note([`${formatRoute(group)}${where}`, formatFindings([group]), ...timeline].join('\n'));
    }
  };
}

/** Replays a stream or follows `paths`, and tells what it finds on the way. */
export async function watch(
  paths: string[],
  job: ReplayJob,
  flags: ReplayFlags,
  publisher?: Publisher,
  contracts?: readonly Contract[],
): Promise<Tally> {
  const { stream, group, follow, metricsPort, metricsHost } = flags;
  const followUntil = follow ? stopSignal() : undefined;
  const announce = follow ? announcer(job) : undefined;
  const progress = progressLine(flags.progress ?? (follow ? false : undefined));
  let metrics: ReplayMetrics | undefined;
  let server: Server | undefined;
  if (metricsPort !== undefined) {
    metrics = new (await import('../../../checks/replay/metrics.ts')).ReplayMetrics();
    server = metrics.createServer();
    note(`metrics on ${await listen(server, metricsHost ?? '127.0.0.1', metricsPort)}/metrics`);
  }
  const onTally: OnTally = (tally, lines) => {
    progress.show({ lines });
    announce?.(tally);
    publisher?.add(structuredClone(tally));
    metrics?.add(tally);
  };
  const watching = {
    followUntil,
    onBacklog(messages: number): void {
      if (metrics) metrics.backlog = messages;
    },
    onTrouble: (reason: string): void => note(`Trying again: ${printable(reason)}`),
  };
  const reading = { contracts, isFollowed: follow };
  try {
    if (stream === undefined)
      return await tallySource(
        followedSource(paths, followUntil!, !!job.mapping),
        job,
        onTally,
        reading,
      );
    const options = { ...streamOptionsOf(stream, flags), ...watching };
    if (group !== undefined) return await tallyInGroup(group, options, job, onTally, contracts);
    const { streamSource } = await import('../../../traffic/nats/stream-source.ts');
    return await tallySource(streamSource(options), job, onTally, reading);
  } finally {
    progress.clear();
    server?.close().closeAllConnections();
  }
}
