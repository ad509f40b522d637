import { type Route, requestOf } from '../../model/route.ts';
import { groupBy } from '../../support/lists.ts';
import { type ContractedRoute, contractedRoutes } from './contracted.ts';
import type { ReplayJob } from './job.ts';

/** What a caller is called when its trace names no agent. OpenTelemetry chooses the second. */
const UNNAMED_CALLER = /^(?:client$|unknown_service)/;

/** A route under the names that the contracts use. */
export interface NamedRoute {
  route: Route;
  /** Present where a name stayed as it was, because it may stand for several agents. */
  ambiguity?: string | undefined;
}

/** The agents that `name` may stand for at one end of these calls. */
function agentsAt(end: 'from' | 'to', calls: readonly ContractedRoute[], name: string): string[] {
  const named = calls.filter((call) => call[end] !== undefined);
  // A pact that is only there to be compared with does not compete with a reported one.
  const reported = named.filter(({ isSilent }) => !isSilent);
  const agents = new Set(
    (reported.length > 0 ? reported : named).flatMap((call) => call[end] ?? []),
  );
  return agents.has(name) ? [name] : [...agents].sort();
}

/**
 * A trace knows a callee only by its tool's name, and often has no name for the caller. Each then
 * stands for the one agent whose contract has that type, unless the configuration names it.
 */
export function namerOf(job: ReplayJob): (recorded: Route) => NamedRoute {
  const names = new Map(Object.entries(job.names ?? {}));
  const callsByType = groupBy(
    contractedRoutes(job).map((route) => ({ ...route, ...requestOf(route) })),
    ({ type }) => type,
  );

  function nameCall(call: Route): NamedRoute {
    const route = {
      ...call,
      from: names.get(call.from) ?? call.from,
      to: names.get(call.to) ?? call.to,
    };
    const known = call.to === call.type ? (callsByType.get(call.type) ?? []) : [];
    const fitting = (end: 'from' | 'to'): ContractedRoute[] =>
      known.filter((each) => (each[end] ?? route[end]) === route[end]);
    let ambiguity: string | undefined;
    function settle(end: 'from' | 'to', calls: readonly ContractedRoute[]): void {
      const [agent, ...others] = agentsAt(end, calls, route[end]);
      if (others.length > 0) ambiguity = `${route[end]} may be ${[agent, ...others].join(' or ')}`;
      else route[end] = agent ?? route[end];
    }
    const isCallerUnnamed = UNNAMED_CALLER.test(call.from) && !names.has(call.from);
    if (!names.has(call.to)) {
      const ofCaller = isCallerUnnamed ? [] : fitting('from');
      settle('to', ofCaller.some(({ to }) => to !== undefined) ? ofCaller : known);
    }
    if (isCallerUnnamed && !ambiguity) settle('from', fitting('to'));
    return { route, ambiguity };
  }

  return ({ from, to, type }) => {
    const route = { from, to, type };
    if (names.size === 0 && to !== type && !type.startsWith(from)) return { route };
    const request = to === type ? undefined : requestOf(route);
    if (!request) return nameCall(route);
    const { route: call, ambiguity } = nameCall(request);
    return { route: { from: call.to, to: call.from, type }, ambiguity };
  };
}
