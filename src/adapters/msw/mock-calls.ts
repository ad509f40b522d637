import type { RequestHandler } from 'msw';
import { setupServer } from 'msw/node';
import type { CallContract } from '../../contracts/types.ts';
import type { Held } from '../../checks/expect/expect-message.ts';
import type { Reception } from '../../checks/expect/kept/judge-samples.ts';
import type { Receiver } from '../../checks/expect/receiver.ts';
import { refuseUnknownOptions } from '../../support/options.ts';
import { InputError } from '../../support/input-error.ts';
import { type AnyExpectation, expectationHandlers, unexpectedHandler } from './handlers.ts';
import {
  a2aExpectation,
  type A2aOptions,
  httpExpectation,
  type HttpOptions,
  type McpOptions,
  rpcExpectation,
} from './options.ts';
import type { Round } from './round.ts';
import { type RoundOptions, type RoundsReport, runRounds } from './run-rounds.ts';

export interface RunOptions<Result> extends RoundOptions<Result> {
  /** An msw server that is already listening. Without one, a server lasts for this run. */
  server?: { use(...handlers: RequestHandler[]): void };
  /** Handlers for requests that belong to no contract, such as one for a token. */
  handlers?: readonly RequestHandler[];
}

/** The calls that one test expects its code to make. */
export interface MockedCalls {
  /** Expects a plain HTTP request with JSON. */
  http<Of extends CallContract>(contract: Of, options: HttpOptions<Of>): MockedCalls;
  /** Expects a call of the MCP tool that has the contract's type as its name. */
  mcp<Of extends CallContract>(contract: Of, options: McpOptions<Of>): MockedCalls;
  /** Expects an A2A message with a data part. */
  a2a<Of extends CallContract>(contract: Of, options: A2aOptions<Of>): MockedCalls;
  /** Runs the real code against each example and variant, and records the calls if all hold. */
  run<Result>(
    code: () => Result | PromiseLike<Result>,
    options?: RunOptions<Result>,
  ): Promise<RoundsReport<Result>>;
}

async function runMocked<Result>(
  all: readonly AnyExpectation[],
  code: () => Result | PromiseLike<Result>,
  options: RunOptions<Result>,
): Promise<Held<RoundsReport<Result>>> {
  refuseUnknownOptions('run', options, [
    'variants',
    'skip',
    'onOutcome',
    'keptSamples',
    'server',
    'handlers',
  ]);
  if (all.length === 0) throw new InputError('No call is expected. Add one with http, mcp or a2a.');
  let current: Round | undefined;
  const { server, handlers: others = [] } = options;
  // On a shared server, other origins are its own business.
  const origins = server && new Set(all.map(({ url }) => new URL(url).origin));
  const handlers = [
    ...expectationHandlers(all, () => current),
    ...others,
    unexpectedHandler(() => current, origins),
  ];
  const own = server ? undefined : setupServer(...handlers);
  server?.use(...handlers);

  async function serve<Value>(work: () => Value): Promise<Awaited<Value>> {
    own?.listen();
    try {
      return await work();
    } finally {
      current = undefined;
      own?.close();
    }
  }

  const held = await serve(() =>
    runRounds(all, options, async (round) => {
      current = round;
      return code();
    }),
  );
  // The broker is asked for its kept replies in between, while nothing is intercepted.
  const receptions = held.receptions.map(({ handle, ...reception }): Reception => ({
    ...reception,
    handle: handle && ((...given) => serve(() => handle(...given))),
  }));
  return { ...held, receptions };
}

/** Makes msw handlers from a caller's contracts. `caller` is a `receiver` of either entry. */
export function mockCalls(caller: Receiver): MockedCalls {
  if (typeof caller?.conclude !== 'function') {
    throw new InputError("mockCalls takes a receiver: mockCalls(receiver('orchestrator')).");
  }
  const all: AnyExpectation[] = [];
  const add = (expectation: AnyExpectation): MockedCalls => {
    all.push(expectation);
    return calls;
  };
  const calls: MockedCalls = {
    http: (contract, options) => add(httpExpectation(caller.name, contract, options)),
    mcp: (contract, options) => add(rpcExpectation('mcp', caller.name, contract, options)),
    a2a: (contract, options) => add(a2aExpectation(caller.name, contract, options)),
    run: (code, options = {}) => caller.conclude(runMocked([...all], code, options)),
  };
  return calls;
}
