import type { FetchedPact } from '../../broker/client/verification.ts';
import { readerOf, receivedPart, type SampleOrigin } from '../../broker/protocol/kept-samples.ts';
import type { Message } from '../../contracts/types.ts';
import { receivedRoute } from '../../contracts/pact/directions.ts';
import { within } from '../../support/input-error.ts';
import type { Json } from '../../support/json.ts';
import { groupBy, obtain } from '../../support/lists.ts';
import type { Waiver } from '../../model/waiver.ts';
import type { Interaction, Pact } from '../../contracts/pact/model.ts';
import type { PublishedIndex, PublishedSchema } from '../../contracts/pact/published.ts';
import { type Checker, checkerOf } from '../../schema/checker.ts';
import type { MessageSchema } from '../../schema/types.ts';
import { memoized } from '../../schema/nodes.ts';
import { Coverage } from './coverage.ts';
import type { VerifyOptions } from './options.ts';
import type { OwnSchema } from './own-schemas.ts';
import { SampleTally } from './tally.ts';
import { messagesOfType, validatorsOf } from '../../contracts/validators.ts';
import { resultType, type Route } from '../../model/route.ts';

export interface SenderPact extends Pact {
  /** Set when it came from a broker. */
  fetched?: FetchedPact;
  /** Those that every version of the receiver with this pact has published. */
  waivers?: readonly Waiver[];
}

/** A published schema, ready to hold messages against. */
export interface OwnSchemaCheck {
  schema: OwnSchema;
  checker: Checker;
  /** How real samples have fared against it, which a broker wants to know. */
  samples: number;
  failed: number;
  /** The first few samples that met it. */
  kept: Json[];
}

/** One interaction to verify, and what its samples have shown so far. */
export interface VerifyCase {
  pact: SenderPact;
  interaction: Interaction;
  /** What tells its pact from the receiver's others. */
  receiverVersions?: readonly string[];
  /** Of what the sender makes: the message, or the reply to the call. */
  route: Route;
  checker?: Checker;
  metadataChecker?: Checker;
  /** The receiver's real code, from the contracts at hand. */
  validators: Message[];
  /** A contract of this type is at hand that is not this pact's. */
  hasOtherContract: boolean;
  /** The sender's and the receiver's. */
  waivers: readonly Waiver[];
  /** What the sender says that it sends on `route`. */
  own?: OwnSchemaCheck;
  /** What the sender says that it accepts as the call's request. */
  ownRequest?: OwnSchemaCheck;
  /** Of the inherited samples and the new ones together. */
  tally: SampleTally;
  /** What each set of an earlier run adds to `tally`. */
  inherited: { origin: SampleOrigin; tally: SampleTally }[];
  coverage?: Coverage;
}

/** Names what a case finds in samples. With the receiver's own code at hand, that is more than its pact says. */
export const judgeOf = memoized(
  ({ interaction, validators }: VerifyCase): string =>
    readerOf(interaction) + (validators.length > 0 ? '+code' : ''),
);

export const sourceName = ({ file, fetched }: SenderPact): string => fetched?.url ?? file ?? '';

/** Reads every schema now, so that a malformed one is found before any sample is paid for. */
export function createCases(
  pacts: readonly SenderPact[],
  published: PublishedIndex,
  { contracts = [], waivers = [] }: VerifyOptions,
): VerifyCase[] {
  const checks = new Map<PublishedSchema, OwnSchemaCheck>();
  function newCheck(schema: PublishedSchema): OwnSchemaCheck {
    const checker = within(`${schema.agent}'s schema of ${schema.type}`, () => checkerOf(schema));
    // A callee whose schema is a file may have its contract at hand all the same.
    const ofType = schema.direction === 'accepts' ? messagesOfType(contracts, schema.type) : [];
    const parse = validatorsOf(ofType, schema)[0]?.receive;
    return { schema: { parse, ...schema }, checker, samples: 0, failed: 0, kept: [] };
  }
  const ownCheck = (schema?: PublishedSchema): OwnSchemaCheck | undefined =>
    schema && obtain(checks, schema, () => newCheck(schema));

  // Interactions often expect the same schema, in several states or for several receivers.
  const checkers = new Map<string, Checker>();
  const sharedChecker = (expected: MessageSchema): Checker =>
    obtain(checkers, JSON.stringify(expected), () => checkerOf(expected));

  function createCase(pact: SenderPact, interaction: Interaction): VerifyCase {
    const { provider: from, consumer: to, type, kind } = interaction;
    const route = receivedRoute(interaction);
    const { expected, metadataSchema } = receivedPart(interaction);
    const ofReceiver = within(`${sourceName(pact)}: ${interaction.description}`, () => ({
      checker: expected && sharedChecker(expected),
      metadataChecker:
        metadataSchema === undefined ? undefined : sharedChecker({ schema: metadataSchema }),
    }));
    const accepted =
      kind === 'message' ? undefined : published.accepts({ from: to, to: from, type });
    const own = { own: ownCheck(published.sends(route)), ownRequest: ownCheck(accepted) };
    // An HTTP reply of any status may have been written from the contract's response.
    const atHand = messagesOfType(contracts, kind === 'message' ? type : resultType(type));
    const validators = validatorsOf(atHand, expected);
    return {
      pact,
      interaction,
      route,
      ...ofReceiver,
      ...own,
      validators,
      hasOtherContract: atHand.length > validators.length,
      waivers: [...waivers, ...(pact.waivers ?? [])],
      tally: new SampleTally(),
      inherited: [],
      coverage: ofReceiver.checker && new Coverage(ofReceiver.checker.root),
    };
  }

  const byReceiver = groupBy(pacts, ({ consumer }) => consumer);
  return pacts.flatMap((pact) => {
    const isOnlyOne = byReceiver.get(pact.consumer)?.length === 1;
    const receiverVersions = isOnlyOne ? undefined : pact.fetched?.versions;
    return pact.interactions.map((each) => ({ ...createCase(pact, each), receiverVersions }));
  });
}
