import type { Message } from '../../contracts/types.ts';
import { InputError } from '../../support/input-error.ts';
import type { Json } from '../../support/json.ts';
import { obtain } from '../../support/lists.ts';
import { listAt } from '../../support/shape.ts';
import { canonicalJson } from '../../support/canonical.ts';
import { overTheWire } from './examples.ts';
import { ExpectationError } from './expectation-error.ts';
import type { Route } from '../../model/route.ts';

/** A caller's request as it goes on the wire. Throws an ExpectationError if the contract refuses it. */
export async function checkedRequest(
  route: Route,
  message: Message,
  request: unknown,
): Promise<Json> {
  const parsed = await message.send(request, { reader: route.to, values: true });
  if (parsed.ok) return overTheWire(parsed.value, `The request ${route.type}`);
  const summary = `${route.from} made a request that the contract refuses:`;
  throw new ExpectationError(route, summary, parsed.findings, { cause: parsed.cause });
}

/** `verify` sends each, and each may cost a call of a model. */
const MAX_REQUESTS = 100;

interface MadeRequest {
  body: Json;
  /** What else tells it from another, such as its path. */
  address?: string;
}

/** What an example may say of the requests that led to it. */
export interface GivenRequests {
  request?: unknown;
  requests?: readonly unknown[];
}

/** The requests of one run of the caller, in order, and the example that answered them. */
export interface RequestsOfRun<Made extends MadeRequest = MadeRequest> {
  made: readonly Made[];
  example: GivenRequests | undefined;
}

/** How many requests its run had made before it. */
export interface Turn {
  turn: number;
}

const identityOf = ({ address, body }: MadeRequest): string => canonicalJson([address, body]);

async function requestsToWrite<Made extends MadeRequest>(
  { made, example = {} }: RequestsOfRun<Made>,
  check: (given: unknown) => Promise<Json>,
): Promise<readonly Made[]> {
  const [first] = made;
  if (!first) return [];
  if (example.requests !== undefined) {
    const bodies = await Promise.all(listAt(example.requests, '`requests`').map(check));
    if (bodies.length === 0 || example.request !== undefined) {
      throw new InputError('An example takes `request`, or `requests` with at least one.');
    }
    return bodies.map((body, index) => ({ ...(made[index] ?? first), body }));
  }
  if (example.request === undefined) return made;
  const [body, replaced] = [await check(example.request), identityOf(first)];
  return made.map((each) => (identityOf(each) === replaced ? { ...each, body } : each));
}

/** Each request once, in the order in which they were first made. An example's own come in their place. */
export async function distinctRequests<Made extends MadeRequest>(
  route: Route,
  message: Message,
  runs: readonly RequestsOfRun<Made>[],
): Promise<(Made & Turn)[]> {
  const distinct = new Map<string, Made & Turn>();
  // Each example may have a request of its own.
  const limit = Math.max(MAX_REQUESTS, runs.length);
  for (const run of runs) {
    const requests = await requestsToWrite(run, (given) => checkedRequest(route, message, given));
    for (const [turn, request] of requests.entries()) {
      obtain(distinct, identityOf(request), () => ({ ...request, turn }));
    }
    if (distinct.size <= limit) continue;
    throw new InputError(
      `${route.from} made more than ${MAX_REQUESTS} different requests of ${route.type}, and verify would send each. Make fewer, or list those to verify as \`requests\` in the example.`,
    );
  }
  return [...distinct.values()];
}
