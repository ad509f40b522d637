import { canonicalJson } from '../../support/canonical.ts';
import { append, groupBy } from '../../support/lists.ts';
import type { OpenTrace } from './open-trace.ts';
import type { SeenCall } from './step.ts';

/** One real call: what the model asked for, what the tool's span says, or both. */
export type PairedCall =
  | { request: SeenCall; run?: undefined }
  | { request?: SeenCall | undefined; run: SeenCall };

const idOf = ({ id }: SeenCall): string | undefined => id;

const contentOf = ({ name, sent }: SeenCall): string =>
  `${name} ${canonicalJson(sent?.body ?? null)}`;

const isKnown = ({ sent }: SeenCall): boolean => sent !== undefined && !sent.isUnknown;

const mayBeSame = (a: SeenCall, b: SeenCall): boolean =>
  a.name === b.name && (!isKnown(a) || !isKnown(b) || contentOf(a) === contentOf(b));

function merge(kept: SeenCall, copy: SeenCall): void {
  if (!isKnown(kept)) kept.sent = copy.sent ?? kept.sent;
  kept.id ??= copy.id;
  kept.result ??= copy.result;
  kept.failure ??= copy.failure;
  kept.definition ??= copy.definition;
}

/**
 * Drops what a second tracer, or a span further out, says of the same call. Equal content alone
 * proves nothing: the two must share an id, or one's span must lie inside the other's.
 */
function withoutCopies(trace: OpenTrace, calls: SeenCall[]): SeenCall[] {
  if (calls.length < 2) return calls;
  const lastWithId = new Map<string | undefined, SeenCall>();
  const ofStep = groupBy(calls, ({ step }) => step);
  const copies = new Set<SeenCall>();
  for (const call of calls) {
    const { step, id } = call;
    if (copies.has(call)) continue;
    const earlier = id === undefined ? undefined : lastWithId.get(id);
    // A tool that ran again under the same id was called again.
    const ranAgain = step.run && (earlier?.step.end ?? Infinity) <= (step.start ?? 0);
    const isInside = earlier?.name === call.name && trace.lineOf(step).includes(earlier.step, 1);
    if (earlier && (isInside || (!ranAgain && mayBeSame(earlier, call)))) {
      const [kept, copy] = isInside && !step.run ? [call, earlier] : [earlier, call];
      merge(kept, copy);
      copies.add(copy);
      lastWithId.set(id, kept);
    } else lastWithId.set(id, call);
  }
  for (const call of calls) {
    if (copies.has(call)) continue;
    for (const above of trace.lineOf(call.step).slice(1)) {
      const outer = ofStep
        .get(above)
        ?.find((each) => !copies.has(each) && (!each.id || !call.id) && mayBeSame(each, call));
      if (outer) {
        // The outer span of a tool is its caller's. The inner span of a model is the nearer to it.
        const [kept, copy] = call.step.run ? [outer, call] : [call, outer];
        merge(kept, copy);
        copies.add(copy);
        if (copy === call) break;
      }
      if (above.kind === 'agent' || (above.kind === 'tool' && !call.step.run)) break;
    }
  }
  return calls.filter((call) => !copies.has(call));
}

/** Finds the request behind each run of a tool. Both lists are in the order of time. */
export function pairCalls(
  trace: OpenTrace,
  allRequests: SeenCall[],
  allRuns: SeenCall[],
): PairedCall[] {
  const runs = withoutCopies(trace, allRuns);
  const requests = withoutCopies(trace, allRequests);
  // Mostly each request was run, and in its turn.
  if (runs.length === requests.length && runs.every((run, at) => isRunOf(requests[at]!, run)))
    return runs.map((run, at) => ({ run, request: requests[at] }));
  const free = new Set(requests);
  const requestOf = new Map<SeenCall, SeenCall>();

  function pairBy(
    keyOf: (call: SeenCall) => string | undefined,
    fits: (request: SeenCall, run: SeenCall) => boolean,
  ): void {
    if (free.size === 0 || requestOf.size === runs.length) return;
    const candidates = new Map<string | undefined, SeenCall[]>();
    for (const request of free) append(candidates, keyOf(request), request);
    candidates.delete(undefined);
    for (const run of runs) {
      if (requestOf.has(run)) continue;
      const fitting =
        candidates.get(keyOf(run))?.filter((each) => free.has(each) && fits(each, run)) ?? [];
      // Of the model's turns, the last before the run; of that turn's calls, the first.
      const turn = (fitting.findLast((each) => isBefore(each, run)) ?? fitting[0])?.step;
      const request = fitting.find(({ step }) => step === turn);
      if (!request) continue;
      free.delete(request);
      requestOf.set(run, request);
    }
  }

  pairBy(idOf, (request, run) => request.name === run.name);
  pairBy(idOf, () => true);
  pairBy(contentOf, () => true);
  pairBy(
    ({ name }) => name,
    (request, run) => (!request.id || !run.id) && isBefore(request, run),
  );
  return [
    ...runs.map((run) => ({ run, request: requestOf.get(run) })),
    ...[...free].map((request) => ({ request })),
  ];
}

const isRunOf = (request: SeenCall, run: SeenCall): boolean =>
  run.id !== undefined && run.id === request.id && run.name === request.name;

const isBefore = (request: SeenCall, run: SeenCall): boolean =>
  (request.step.start ?? 0) <= (run.step.start ?? Infinity);
