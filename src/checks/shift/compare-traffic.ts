import { resultType, type Route } from '../../model/route.ts';
import type { Shift } from '../../model/shift.ts';
import { bodyMeasures } from './body-measures.ts';
import { areEnough, findShifts } from './find-shifts.ts';
import { averagesOf, type Measure, type Observation } from './measure.ts';
import { ANY, type CountGroup, type SampledRoute, type TrafficSample } from './traffic-sample.ts';

/** A route on which a shift could not have shown, with its conversations on each side. */
export interface UncomparedRoute extends Route {
  before: number;
  after: number;
}

export interface TrafficComparison {
  shifts: Shift[];
  /** How many routes had enough conversations on both sides. */
  compared: number;
  uncompared: UncomparedRoute[];
}

const bareRoute = ({ from, to, type }: Route): Route => ({ from, to, type });

function* countMeasures(group: CountGroup, seen: Observation<SampledRoute>[]): Generator<Measure> {
  const [kind, agent, callee, call = ANY] = group;
  const routes = new Map(seen.map(({ value }) => [value.key, value]));
  if (kind === 'mix') {
    for (const [key, route] of routes)
      yield {
        route: bareRoute(route),
        path: '',
        kind,
        ...averagesOf(seen, (on) => on.key === key),
      };
    return;
  }
  const [first, ...others] = routes.values();
  const isOneCallee = others.every(({ from }) => from === first?.from);
  // The errors of all an agent's calls say nothing new where it makes only one kind.
  if (callee === undefined && isOneCallee && others.every((on) => on.call === first?.call)) return;
  const route = { from: isOneCallee ? first!.from : ANY, to: agent, type: `${call}.error` };
  yield { route, path: '', kind, ...averagesOf(seen, (on) => on.type !== resultType(on.call!)) };
}

function* measuresOf(before: TrafficSample, after: TrafficSample): Generator<Measure> {
  for (const group of after.countGroups) {
    const [old, current] = [before.routesIn(group), after.routesIn(group)];
    if (old.length > 0 && current.length > 0)
      yield* countMeasures(JSON.parse(group) as CountGroup, old.concat(current));
  }
  for (const [key, route] of after.routes) {
    if (before.routes.has(key))
      yield* bodyMeasures(bareRoute(route), before.bodiesOn(key).concat(after.bodiesOn(key)));
  }
}

export function compareTraffic(before: TrafficSample, after: TrafficSample): TrafficComparison {
  const routes = [...new Map([...after.routes, ...before.routes])].map(([key, route]) => ({
    ...bareRoute(route),
    before: before.unitsOn(key),
    after: after.unitsOn(key),
  }));
  const uncompared = routes.filter((route) => !areEnough(route.before, route.after));
  const shifts = findShifts(measuresOf(before, after));
  return { shifts, compared: routes.length - uncompared.length, uncompared };
}
