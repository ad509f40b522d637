import { errorsFirst } from '../../model/finding.ts';
import { requestOf, resultType, type Route } from '../../model/route.ts';
import type { Shift } from '../../model/shift.ts';
import type { MessageSchema } from '../../schema/types.ts';
import { InputError } from '../../support/input-error.ts';
import { parseTime } from '../../support/time.ts';
import { listRecordings } from '../../traffic/sources/list-recordings.ts';
import { forEachMessage, type UnreadableLines } from '../../traffic/sources/read-messages.ts';
import { compareTraffic } from '../shift/compare-traffic.ts';
import { asError, asksToFail } from '../shift/severity.ts';
import { TrafficSample } from '../shift/traffic-sample.ts';
import { type Filter, filtersByTime, passesRoute, passesSpan } from './filter.ts';
import type { ReplayJob } from './job.ts';
import { namerOf } from './names.ts';
import type { ShiftReport } from './report/shifts.ts';

export interface BaselineOptions {
  /** Earlier recordings or traces. What has shifted since is reported. */
  baseline?: string | readonly string[];
  /** Every shift is an error, whatever the receivers' contracts ask for. */
  failOnShift?: boolean;
}

async function readInto(
  sample: TrafficSample,
  paths: readonly string[],
  job: ReplayJob,
  filter: Filter,
): Promise<UnreadableLines> {
  const nameOf = namerOf(job);
  return forEachMessage(paths, job.mapping, (message) => {
    const { route } = nameOf(message);
    if (!passesRoute(filter, route)) return;
    if (filtersByTime(filter)) {
      const time = parseTime(message.time);
      if (time === undefined || !passesSpan(filter, time, time)) return;
    }
    sample.add(route, requestOf(route)?.type, message);
  });
}

/** What the receiver's pacts expect on a route. */
function expectedOn({ from, to, type }: Route, { expectations }: ReplayJob): MessageSchema[] {
  return expectations
    .filter((each) => each.owner === 'receiver' && !each.isSilent)
    .filter((each) => each.from === from && each.to === to && each.type === type)
    .flatMap(({ choices }) => choices);
}

/** A call's errors concern whoever expects its result. */
const concerned = (shift: Shift): Route =>
  shift.kind === 'error-rate' ? { ...shift, type: resultType(requestOf(shift)!.type) } : shift;

/** What has shifted between the baseline and `paths`. Undefined without a baseline. */
export async function compareWithBaseline(
  paths: readonly string[],
  job: ReplayJob,
  { baseline, failOnShift }: BaselineOptions,
): Promise<ShiftReport | undefined> {
  if (baseline === undefined) {
    if (failOnShift) throw new InputError('To fail on a shift, give a baseline to compare with.');
    return undefined;
  }
  const earlier = [baseline].flat();
  if (!earlier.every((path) => typeof path === 'string'))
    throw new InputError("replay's baseline must be a path or a list of paths.");
  const pipe = listRecordings(paths, undefined, !!job.mapping).find(
    ({ size, fault }) => size === undefined && !fault,
  );
  if (pipe) {
    throw new InputError(
      `With a baseline the new traffic is read twice, and ${pipe.file} can be read only once. Save it to a file.`,
    );
  }
  const [before, after] = [new TrafficSample(false), new TrafficSample(true)];
  const anyTime = { ...job.filter, since: undefined, until: undefined };
  const unreadable = await readInto(before, earlier, job, anyTime);
  const [first] = unreadable.first;
  if (before.messages === 0) {
    const cause = first ? `: ${first.file}:${first.line} ${first.reason}` : '';
    throw new InputError(`The baseline ${earlier.join(', ')} has no message to compare${cause}.`);
  }
  await readInto(after, paths, job, job.filter);

  const { shifts, ...routes } = compareTraffic(before, after);
  const weighed = shifts.flatMap((shift) =>
    failOnShift || expectedOn(concerned(shift), job).some((expected) => asksToFail(expected, shift))
      ? asError(shift, job.waivers)
      : shift,
  );
  const isAsked = (route: Route): boolean =>
    expectedOn(route, job).some((each) => each.failOnShift);
  return {
    shifts: errorsFirst(weighed),
    baseline: {
      messages: before.messages,
      unreadable: unreadable.count,
      beyondLimit: before.beyondLimit + after.beyondLimit,
      ...routes,
      isRequired: !!failOnShift || [...after.routes.values()].some(isAsked),
      unmet: routes.uncompared.filter((route) => route.after > 0 && isAsked(route)).length,
    },
  };
}
