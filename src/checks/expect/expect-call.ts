import type {
  CallContract,
  Message,
  ReceivedResponse,
  Sendable,
  SendableResponse,
} from '../../contracts/types.ts';
import { InputError } from '../../support/input-error.ts';
import { isObject, type Json } from '../../support/json.ts';
import { nameAt } from '../../support/shape.ts';
import { examplesFor, type State, statesOf } from './examples.ts';
import type { Held } from './expect-message.ts';
import { ExpectationError } from './expectation-error.ts';
import { FittedReplies } from './fitted-replies.ts';
import { receptionOf, turnsOf } from './kept/reception.ts';
import { checkedRequest, distinctRequests, type RequestsOfRun } from './requests.ts';
import {
  caseOf,
  exampleCases,
  runTrial,
  type TrialCase,
  type TrialOptions,
  type TrialReport,
} from './trial.ts';
import { exampleVariant, type Variant } from './variants.ts';
import { partWith } from './placeholders.ts';

export interface CallExample<Of extends CallContract> {
  /** Written to the pact in place of the code's first request, which may hold a clock or an id. */
  request?: Sendable<Of>;
  /** Written to the pact in place of all the requests that the code makes. */
  requests?: readonly Sendable<Of>[];
  response: SendableResponse<Of>;
}

/** What every way of expecting a call is told. */
export interface Callee {
  /** The callee. */
  to: string;
  /** What must hold for the callee when it answers. */
  state?: State | readonly State[];
  /** Fields that only look like credentials, by name or JSON Pointer. They are written as they are. */
  keep?: readonly string[];
}

export interface CallOptions<Of extends CallContract, Result>
  extends Callee, TrialOptions<ReceivedResponse<Of>, Result> {
  /** Real replies. Without any, one is made from the schema. */
  examples?: readonly CallExample<Of>[];
}

/** The caller's real code. It makes its request through `call`, which stands in for the callee. */
export type CallerCode<Of extends CallContract, Result> = (
  call: (request: Sendable<Of>) => Promise<ReceivedResponse<Of>>,
) => Result | PromiseLike<Result>;

export function repliesOf(message: Message, examples: readonly unknown[] | undefined): Json[] {
  if (!Array.isArray(examples)) return examplesFor(message, examples);
  const replies = examples.map((example) => {
    if (isObject(example) && 'response' in example) return example.response;
    throw new InputError(
      `An example of ${message.type} must be { response } or { request, response }.`,
    );
  });
  return examplesFor(message, replies);
}

export async function expectCall<Of extends CallContract, Result>(
  caller: string,
  contract: Of,
  options: CallOptions<Of, Result>,
  code: CallerCode<Of, Result>,
): Promise<Held<TrialReport<ReceivedResponse<Of>, Result>>> {
  const { type } = contract;
  const message = contract.response as Message<ReceivedResponse<Of>>;
  const outward = { from: caller, to: nameAt(options.to, '`to`'), type };
  const route = { from: outward.to, to: caller, type: message.type };
  const examples = repliesOf(message, options.examples);
  const states = statesOf(options.state);
  // An example may be run again, and then its last run counts.
  const runs = new Map<Variant, Json[]>();

  const replies = new FittedReplies(route, message, examples, options.examples);
  const { answers } = replies;
  const isMadeUp = !options.examples;
  const trial = { route, message, examples, isMadeUp, isHandedOver: true, options, answers };

  async function fitted(
    tried: TrialCase<ReceivedResponse<Of>>,
    request: Json,
    example?: number,
  ): Promise<ReceivedResponse<Of>> {
    const { body } = tried.variant;
    const reply = replies.to(request, body, example);
    if (reply === body) return tried.message;
    return (await caseOf(trial, exampleVariant(reply, example ?? 0))).message;
  }

  /** Runs the code once. Gives its result, and the requests that it made. */
  async function play(
    replyTo: (request: Json, turn: number) => Promise<ReceivedResponse<Of>>,
  ): Promise<[Result, Json[]]> {
    const requests: Promise<Json>[] = [];
    const answered: Promise<unknown>[] = [];
    const result = await code(async (request) => {
      const checked = checkedRequest(outward, contract.message, request);
      const turn = requests.push(checked) - 1;
      const reply = checked.then((body) => replyTo(body, turn));
      answered.push(reply);
      return reply;
    });
    // A refused request or reply fails the test even if the code caught the error.
    await Promise.all(answered);
    return [result, await Promise.all(requests)];
  }

  const report = await runTrial(trial, async (tried) => {
    const index = [...runs.keys(), tried.variant].indexOf(tried.variant);
    const example = tried.variant.kind === 'example' ? index : undefined;
    const [result, made] = await play((request) => fitted(tried, request, example));
    if (made.length === 0) {
      throw new ExpectationError(outward, `${caller} never made the call that it expects.`, []);
    }
    if (tried.variant.kind === 'example') runs.set(tried.variant, made);
    return result;
  });
  const requests = [...runs.values()].map((made, index): RequestsOfRun => {
    return { made: made.map((body) => ({ body })), example: options.examples?.[index] };
  });
  const distinct = await distinctRequests(outward, contract.message, requests);
  const request = partWith(
    type,
    contract.message.sent(),
    distinct.map(({ body }) => body),
    options.keep,
  );
  const response = partWith(message.type, message.accepted(), replies.examples, options.keep);
  const interaction = {
    kind: 'call',
    provider: outward.to,
    type,
    states,
    request,
    response,
  } as const;
  const reception = receptionOf(trial, options, [interaction], async (parsed, _, set) => {
    const [usual] = await exampleCases(trial);
    const turn = turnsOf(interaction, distinct).get(set.request);
    await play(async (asked, made) =>
      made === turn ? (parsed as ReceivedResponse<Of>) : fitted(usual!, asked),
    );
  });
  return { interactions: [interaction], receptions: [reception], report };
}
