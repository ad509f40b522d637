import type { Message, MessageContract, Received, Sendable } from '../../contracts/types.ts';
import type { JsonObject } from '../../support/json.ts';
import { nameAt, objectAt } from '../../support/shape.ts';
import type { ProviderState } from '../../contracts/pact/model.ts';
import type { NewInteraction } from '../../contracts/pact/write/new-interaction.ts';
import { examplesFor, overTheWire, type State, statesOf } from './examples.ts';
import type { Reception } from './kept/judge-samples.ts';
import { receptionOf } from './kept/reception.ts';
import { partWith } from './placeholders.ts';
import { runTrial, type TrialOptions, type TrialReport } from './trial.ts';

export interface ExpectOptions<Of extends MessageContract, Result> extends TrialOptions<
  Received<Of>,
  Result
> {
  /** The sender. */
  from: string;
  /** Real messages. Without any, one is made from the schema. */
  examples?: readonly Sendable<Of>[];
  /** What must hold for the sender when it makes the message. */
  state?: State | readonly State[];
  /** Values that must travel beside the message, such as its topic. */
  metadata?: Record<string, unknown>;
  /** Fields that only look like credentials, by name or JSON Pointer. They are written as they are. */
  keep?: readonly string[];
}

export interface HandlerContext {
  metadata: JsonObject;
  states: ProviderState[];
}

export type Handler<Of extends MessageContract, Result> = (
  message: Received<Of>,
  context: HandlerContext,
) => Result | PromiseLike<Result>;

/** What an expectation that held adds to the pact, and what it tells the test. */
export interface Held<Report> {
  interactions: NewInteraction[];
  /** How it takes the samples that its sender has kept. */
  receptions: Reception[];
  report: Report;
}

export function callHandler<Parsed, Result>(
  handler: (message: Parsed, context: HandlerContext) => Result,
  message: Parsed,
  context: HandlerContext,
): Result {
  // A second parameter with a default, such as a clock or a client, keeps that default.
  if (handler.length === 1) return (handler as (message: Parsed) => Result)(message);
  return handler(message, structuredClone(context));
}

export async function expectMessage<Of extends MessageContract, Result>(
  receiver: string,
  contract: Of,
  options: ExpectOptions<Of, Result>,
  handler: Handler<Of, Result>,
): Promise<Held<TrialReport<Received<Of>, Result>>> {
  const { type } = contract;
  const message: Message<Received<Of>> = contract.message;
  const route = { from: nameAt(options.from, '`from`'), to: receiver, type };
  const examples = examplesFor(message, options.examples);
  const states = statesOf(options.state);
  const metadata = objectAt(overTheWire(options.metadata ?? {}, 'The metadata'), '`metadata`');
  const isMadeUp = !options.examples;
  const trial = { route, message, examples, isMadeUp, isHandedOver: true, options };
  const report = await runTrial(trial, (tried) =>
    callHandler(handler, tried.message, { metadata, states }),
  );
  const expected = message.accepted();
  const written = isMadeUp ? { examples } : partWith(type, expected, examples, options.keep);
  const part = { ...written, expected, metadata };
  const interactions: NewInteraction[] = [
    { kind: 'message', provider: route.from, type, states, message: part },
  ];
  const reception = receptionOf(trial, options, interactions, (parsed, kept) =>
    callHandler(handler, parsed as Received<Of>, {
      metadata: { ...metadata, ...kept.metadata },
      states,
    }),
  );
  return { interactions, receptions: [reception], report };
}
