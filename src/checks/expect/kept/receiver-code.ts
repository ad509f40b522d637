import { promptsOf } from '../../../broker/protocol/kept-samples.ts';
import { contractsIn } from '../../../contracts/is-contract.ts';
import type { OwnCode } from '../../../contracts/receiver-program/own-code.ts';
import type { Message } from '../../../contracts/types.ts';
import { InputError } from '../../../support/input-error.ts';
import { groupBy } from '../../../support/lists.ts';
import { didYouMean } from '../../../support/resemblance.ts';
import { directionsOf } from '../../../contracts/pact/directions.ts';
import type { Pact } from '../../../contracts/pact/model.ts';
import type { MessageSchema } from '../../../schema/types.ts';
import { callHandler, type HandlerContext } from '../expect-message.ts';
import type { Reception } from './judge-samples.ts';
import type { Route } from '../../../model/route.ts';
import { requireFunction } from '../../../support/options.ts';
import { validatorsOf } from '../../../contracts/validators.ts';

/** `never` lets each handler have the type of its own contract. */
export type Handlers = Record<string, (message: never, context: HandlerContext) => unknown>;

export interface StatedReception {
  route: Route;
  states: string[];
  /** Whether the pact's schema leaves out a rule, so that only the receiver's code can say yes. */
  needsCode: boolean;
  /** Absent when no contract was given for it. */
  reception?: Reception;
}

/** The contracts and handlers that are said to be a receiver's. */
export class ReceiverCode {
  readonly #name: string;
  readonly #messages: Map<string, Message[]>;
  readonly #handlers: Map<string, Handlers[string]>;
  readonly #program: OwnCode | undefined;

  constructor(name: string, given: unknown, handlers: Handlers = {}, program?: OwnCode) {
    const contracts = contractsIn(given);
    if (contracts.length === 0 && !program) {
      throw new InputError('verifyReceiver needs `contracts`: a list of what contract() made.');
    }
    const messages = new Set(contracts.map(({ message, response }) => response ?? message));
    this.#name = name;
    this.#program = program;
    this.#messages = groupBy([...messages], ({ type }) => type);
    this.#handlers = new Map(Object.entries(handlers));
    for (const [type, handler] of this.#handlers) {
      requireFunction(`The handler of ${type}`, handler);
      if (this.#messages.has(type)) continue;
      const hint = didYouMean(type, this.#messages.keys());
      throw new InputError(
        `There is a handler of ${type}, and no contract that receives it.${hint}`,
      );
    }
  }

  /** What a published pact expects. Throws if a contract is not the one that the pact was written from. */
  receptionsOf({ interactions }: Pact, version: string): StatedReception[] {
    const received = interactions.flatMap((interaction) =>
      directionsOf(interaction)
        .filter(({ role }) => role !== 'request' && interaction.origin === 'agent-pact')
        .map((direction) => ({ ...direction, interaction, prompts: promptsOf(interaction) })),
    );
    return [...groupBy(received, ({ route }) => route.type).values()].flatMap((ofType) =>
      ofType.map(({ route, expected, role, interaction, prompts }, index) => {
        // A receiver cannot choose the state of its sender, so it may get a message of any state.
        const isSpare = (prompt: string): boolean =>
          index === 0 &&
          role === 'message' &&
          !ofType.some((each) => each.prompts.includes(prompt));
        const message = this.#messageOf(route, expected, version);
        const takes = (prompt: string): boolean => prompts.includes(prompt) || isSpare(prompt);
        return {
          route,
          states: interaction.states.map(({ name }) => name),
          needsCode: !!expected.losses?.length,
          reception: message && this.#reception(route, message, takes),
        };
      }),
    );
  }

  /** Without a pact, each contract meets all samples of its type. */
  receptionsOfAny(sender: string): StatedReception[] {
    return [...this.#messages.values()].flat().map((message) => {
      const route = { from: sender, to: this.#name, type: message.type };
      const reception = this.#reception(route, message, () => true);
      return { route, states: [], needsCode: false, reception };
    });
  }

  #messageOf({ from, type }: Route, expected: MessageSchema, version: string): Message | undefined {
    const candidates = this.#messages.get(type);
    if (!candidates) return this.#program?.messageFor(type, expected);
    const [same, twin] = validatorsOf(candidates, expected);
    if (same && !(twin && expected.losses?.length)) return same;
    throw new InputError(
      same
        ? `Two contracts of ${type} have one schema and may differ in their code. Give only that of ${this.#name}.`
        : `The contract of ${type} is not the one in the pact of ${this.#name} ${version} with ${from}. Check out that version, or name the version that this code is.`,
    );
  }

  #reception(route: Route, message: Message, takes: Reception['takes']): Reception {
    const handler = this.#handlers.get(route.type);
    const isHandled = !this.#messages.has(route.type) && !!this.#program?.hasHandlers;
    if (!handler) return { route, message, takes, isHandled };
    const handle: Reception['handle'] = (parsed, { metadata = {} }, { states }) =>
      callHandler(handler, parsed as never, { metadata, states });
    return { route, message, takes, handle };
  }
}
