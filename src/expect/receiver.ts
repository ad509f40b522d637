import { resolve } from 'node:path';
import type { Config } from '../config/config-schema.ts';
import { contractFolders, loadConfig } from '../config/load-config.ts';
import { once } from '../contract/eventually.ts';
import { isContract } from '../contract/is-contract.ts';
import type {
  CallContract,
  MessageContract,
  Received,
  ReceivedResponse,
} from '../contract/types.ts';
import { InputError } from '../finding/input-error.ts';
import { isObject } from '../finding/json.ts';
import { nameAt } from '../finding/shape.ts';
import { refuseUnknownOptions } from '../finding/unknown-options.ts';
import type { NewInteraction } from '../pact/write/new-interaction.ts';
import type { CallerCode, CallOptions } from './expect-call.ts';
import type { ExpectOptions, Handler, Held } from './expect-message.ts';
import type { Recording } from './ledger.ts';
import type { TrialReport } from './trial.ts';

export interface ReceiverOptions {
  /** The folder of pacts. The default is `AGENT_PACT_PACTS`, the configuration's, or `pacts`. */
  pacts?: string;
}

/** States what one agent relies on. */
export interface Receiver {
  readonly name: string;
  /** Runs the real handler on examples of a message and on their variants, then records it. */
  expects<Of extends MessageContract, Result>(
    contract: Of,
    options: ExpectOptions<Of, Result>,
    handler: Handler<Of, Result>,
  ): Promise<TrialReport<Received<Of>, Result>>;
  /** Runs the real caller against replies and their variants, checks its requests, then records the call. */
  calls<Of extends CallContract, Result>(
    contract: Of,
    options: CallOptions<Of, Result>,
    code: CallerCode<Of, Result>,
  ): Promise<TrialReport<ReceivedResponse<Of>, Result>>;
  /** Records interactions that an adapter has checked. A promise that rejects records nothing. */
  record(
    interactions: readonly NewInteraction[] | Promise<readonly NewInteraction[]>,
  ): Promise<void>;
}

const TRIAL_OPTIONS = ['examples', 'state', 'variants', 'skip', 'onOutcome'];

// A sender's test imports the same entry, and should not wait for the search that makes variants.
const loadMessages = once(() => import('./expect-message.ts'));
const loadCalls = once(() => import('./expect-call.ts'));

const configs = new Map<string, Promise<Config>>();

export async function pactFolder({ pacts }: ReceiverOptions): Promise<string> {
  if (pacts !== undefined) return resolve(pacts);
  const where = JSON.stringify([process.cwd(), process.env.AGENT_PACT_CONFIG]);
  const config = configs.get(where) ?? loadConfig();
  configs.set(where, config);
  return resolve(contractFolders({}, await config).pacts);
}

/** Refuses a contract of the wrong kind, and options that the method does not have. */
export function checkArguments(
  method: string,
  contract: unknown,
  options: unknown,
  known: readonly string[],
): void {
  if (!isContract(contract)) {
    throw new InputError(`The first argument of ${method} must be made by contract().`);
  }
  if ((contract.kind === 'message') !== (method === 'expects')) {
    throw new InputError(
      contract.kind === 'call'
        ? `${contract.type} is a call, and its caller states it: use calls(contract, { to, examples }, code).`
        : `${contract.type} is a one-way message, and ${method} takes a contract with a request and a response.`,
    );
  }
  if (!isObject(options)) {
    throw new InputError(`The second argument of ${method} must be options, with ${known[0]}.`);
  }
  refuseUnknownOptions(method, options, known);
}

function requireCode(method: string, code: unknown): void {
  if (typeof code === 'function') return;
  throw new InputError(`The last argument of ${method} must be the real code to run.`);
}

/** `keep` is called at once, while the test that asks is the current one. */
export function createReceiver(
  name: string,
  options: ReceiverOptions,
  keep: (recording: Promise<Recording>) => Promise<void>,
): Receiver {
  nameAt(name, "A receiver's name");
  const record: Receiver['record'] = (given) =>
    keep(
      Promise.all([pactFolder(options), given]).then(([folder, interactions]) => ({
        folder,
        consumer: name,
        interactions,
      })),
    );
  return {
    name,
    record,
    async expects(contract, given, handler) {
      checkArguments('expects', contract, given, ['from', 'metadata', ...TRIAL_OPTIONS]);
      requireCode('expects', handler);
      const held = loadMessages().then((each) =>
        each.expectMessage(name, contract, given, handler),
      );
      return reportOnceRecorded({ record }, held);
    },
    async calls(contract, given, code) {
      checkArguments('calls', contract, given, ['to', 'keep', ...TRIAL_OPTIONS]);
      requireCode('calls', code);
      const held = loadCalls().then((each) => each.expectCall(name, contract, given, code));
      return reportOnceRecorded({ record }, held);
    },
  };
}

export async function reportOnceRecorded<Report>(
  receiver: Pick<Receiver, 'record'>,
  held: Promise<Held<Report>>,
): Promise<Report> {
  await receiver.record(held.then(({ interactions }) => interactions));
  return (await held).report;
}
