import type { Waiver } from '../../model/waiver.ts';
import { directionsOf } from '../../contracts/pact/directions.ts';
import type { Pact } from '../../contracts/pact/model.ts';
import type { PublishedSchema } from '../../contracts/pact/published.ts';
import { soundInteractions } from '../../contracts/pact/sound-interactions.ts';
import type { MessageSchema } from '../../schema/types.ts';
import type { LogMappings } from '../../traffic/sources/log-mapping.ts';
import type { RedactionOptions } from '../../traffic/masking/redact.ts';
import type { Filter } from './filter.ts';
import { type Route, routeKey } from '../../model/route.ts';
import type { OwnedRule } from '../../contracts/conversation-rules.ts';

/** What one pact says of one route. */
export interface Expectation extends Route {
  /** The sender's side of a pact is the request of a call. */
  owner: 'receiver' | 'sender';
  /** One for each provider state. A recording does not tell the state, so any of them will do. */
  choices: MessageSchema[];
  /** The pact's content hash, when the replay is summarised for a broker. */
  content?: string;
  /** The pact is deployed, so the others are compared with it. */
  isLive?: boolean;
  /** It is only there to be compared with, and its findings are not reported. */
  isSilent?: boolean;
}

/** All that decides what is found in a line. Plain data, so that it can go to another thread. */
export interface ReplayJob {
  expectations: Expectation[];
  published: PublishedSchema[];
  /** Where `published` are not the live ones: those, of which only a count goes into summaries. */
  liveSchemas?: PublishedSchema[];
  /** A module that exports contracts. Each checks its type on every route. */
  contractsModule?: string;
  waivers?: readonly Waiver[];
  /** The moment at which waivers are judged, so that all threads agree. */
  now?: number;
  filter: Filter;
  mapping?: LogMappings;
  /** The agent that a name in the traffic stands for. */
  names?: Record<string, string>;
  conversations?: readonly OwnedRule[];
  /** No conversation reaches beyond the recording, as in that of a test run. */
  isWhole?: boolean;
  /** The recorders keep only some conversations. */
  isSampled?: boolean;
  /** Findings carry the offending value. */
  values?: boolean;
  /** Count optional fields, enum values and undeclared fields. */
  drift?: boolean;
  /** Keep when the messages and findings of each route occurred. */
  timeline?: boolean;
  /** Keep when each route had traffic, for the summaries that a broker takes. */
  isSummarised?: boolean;
  /** Keep a sample of each finding, redacted in this way. */
  samples?: RedactionOptions;
}

export function expectationsOf(pact: Pact): Expectation[] {
  const byRoute = new Map<string, Expectation>();
  for (const { route, role, expected } of soundInteractions(pact).flatMap(directionsOf)) {
    const owner = role === 'request' ? 'sender' : 'receiver';
    const key = owner + routeKey(route);
    const known = byRoute.get(key);
    if (known) known.choices.push(expected);
    else byRoute.set(key, { ...route, owner, choices: [expected] });
  }
  return [...byRoute.values()];
}
