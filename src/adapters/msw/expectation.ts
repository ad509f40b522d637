import type { Message } from '../../contracts/types.ts';
import type { FittedReplies } from '../../checks/expect/fitted-replies.ts';
import type { GivenRequests } from '../../checks/expect/requests.ts';
import type { Json } from '../../support/json.ts';
import type { Part, ProviderState } from '../../contracts/pact/model.ts';
import type { NewInteraction } from '../../contracts/pact/write/new-interaction.ts';
import type { Route } from '../../model/route.ts';

/** One call that the code under test is expected to make. */
export interface Expectation {
  protocol: 'http' | 'mcp' | 'a2a';
  /** From the caller to the callee. */
  route: Route;
  /** As msw matches it: absolute, with `:name` for a parameter. */
  url: string;
  /** Such as "POST https://pricing.example/quotes". */
  label: string;
  states: ProviderState[];
  request: Message;
  /** Absent for a reply without a body. */
  response: Message | undefined;
  /** The examples as they were given, for their `request`. */
  examples: readonly GivenRequests[] | undefined;
  replies: Json[];
  /** Absent with `response`. */
  fitted: FittedReplies | undefined;
  keep: readonly string[] | undefined;
}

/** A request that met an expectation. */
export interface Arrival {
  /** What the contract checked. */
  body: Json;
  /** Of a plain HTTP request: all but its body that the pact holds. */
  address?: string;
  /** The interaction that it stands for, given its two parts. */
  toInteraction(request: Part, response: Part): NewInteraction;
}
