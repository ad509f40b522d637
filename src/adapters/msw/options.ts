import { contract as makeContract } from '../../contracts/contract.ts';
import type { CallContract, Message, Schema } from '../../contracts/types.ts';
import { statesOf } from '../../checks/expect/examples.ts';
import { type Callee, type CallExample, repliesOf } from '../../checks/expect/expect-call.ts';
import { FittedReplies } from '../../checks/expect/fitted-replies.ts';
import { checkArguments } from '../../checks/expect/receiver.ts';
import { InputError } from '../../support/input-error.ts';
import { nameAt } from '../../support/shape.ts';
import type { A2aExpectation } from './answer-a2a.ts';
import type { HttpExpectation } from './answer-http.ts';
import type { Expectation } from './expectation.ts';
import { replyType } from '../../model/route.ts';
import { requireChoice, wholeNumber } from '../../support/options.ts';

interface Address extends Callee {
  /** Where the code under test reaches it. For plain HTTP, `:name` stands for one step of the path. */
  url: string;
}

export interface McpOptions<Of extends CallContract> extends Address {
  /** Real replies. Without any, one is made from the schema. */
  examples?: readonly CallExample<Of>[];
}

export interface A2aOptions<Of extends CallContract> extends McpOptions<Of> {
  /** Whether the agent answers with a message, which is the default, or a finished task with an artifact. */
  reply?: 'message' | 'task';
}

interface HttpBase extends Address {
  /** POST by default. */
  method?: string;
  /** 200 by default. */
  status?: number;
  /** Headers that the request must have. Credentials among them are checked and never written. */
  headers?: Record<string, string>;
  responseHeaders?: Record<string, string>;
}

export type HttpOptions<Of extends CallContract> = HttpBase &
  (
    | { error?: undefined; examples?: readonly CallExample<Of>[] }
    | {
        /** The schema of an error reply's body, for a status from 400. */
        error: Schema;
        examples?: readonly (Omit<CallExample<Of>, 'response'> & { response: unknown })[];
      }
  );

const COMMON_OPTIONS = ['to', 'url', 'state', 'examples', 'keep'];
const HTTP_OPTIONS = ['method', 'status', 'error', 'headers', 'responseHeaders'];
const BODILESS_STATUSES = new Set([204, 205, 304]);

type GivenCall = Address & Pick<Partial<Expectation>, 'examples'>;

function common(
  caller: string,
  contract: CallContract,
  given: GivenCall,
  response: Message | undefined,
): Omit<Expectation, 'protocol' | 'label'> {
  if (!/^https?:\/\/[^?#]+$/.test(given.url) || !URL.canParse(given.url)) {
    throw new InputError(
      `The url of ${contract.type} must be absolute and have no query, such as https://pricing.example/quotes.`,
    );
  }
  if (!response && given.examples) {
    throw new InputError(
      `This reply of ${contract.type} has no body, so it takes no examples. For an error with a body, give its schema as \`error\`.`,
    );
  }
  const to = nameAt(given.to, '`to`');
  const replies = response ? repliesOf(response, given.examples) : [];
  return {
    route: { from: caller, to, type: contract.type },
    url: given.url,
    states: statesOf(given.state),
    request: contract.message,
    response,
    examples: given.examples,
    keep: given.keep,
    replies,
    fitted:
      response &&
      new FittedReplies(
        { from: to, to: caller, type: response.type },
        response,
        replies,
        given.examples,
      ),
  };
}

export function rpcExpectation<Protocol extends 'mcp' | 'a2a'>(
  protocol: Protocol,
  caller: string,
  contract: CallContract,
  given: GivenCall,
): Expectation & { protocol: Protocol } {
  const known = protocol === 'a2a' ? [...COMMON_OPTIONS, 'reply'] : COMMON_OPTIONS;
  checkArguments(protocol, contract, given, known);
  const label = `${protocol.toUpperCase()} ${contract.type} at ${given.url}`;
  return { ...common(caller, contract, given, contract.response), protocol, label };
}

export function a2aExpectation(
  caller: string,
  contract: CallContract,
  given: GivenCall & Pick<Partial<A2aExpectation>, 'reply'>,
): A2aExpectation {
  const expectation = rpcExpectation('a2a', caller, contract, given);
  const { reply = 'message' } = given;
  requireChoice('reply', reply, ['message', 'task']);
  return { ...expectation, reply };
}

export function httpExpectation(
  caller: string,
  contract: CallContract,
  given: HttpBase & GivenCall & { error?: Schema },
): HttpExpectation {
  checkArguments('http', contract, given, [...COMMON_OPTIONS, ...HTTP_OPTIONS]);
  const { status = 200, error } = given;
  const method = (given.method ?? 'POST').toUpperCase();
  wholeNumber(`The status of ${contract.type}`, status, 200, 599);
  if (error !== undefined && status < 400) {
    throw new InputError(`An \`error\` of ${contract.type} needs a \`status\` from 400.`);
  }
  const hasResult = status < 400 && !BODILESS_STATUSES.has(status) && method !== 'HEAD';
  const errorReply =
    error === undefined ? undefined : makeContract(replyType(contract.type, status), error).message;
  return {
    ...common(caller, contract, given, hasResult ? contract.response : errorReply),
    protocol: 'http',
    label: `${method} ${given.url}`,
    method,
    status,
    headers: Object.fromEntries(new Headers(given.headers)),
    responseHeaders: Object.fromEntries(new Headers(given.responseHeaders)),
  };
}
