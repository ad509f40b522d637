import { resolve } from 'node:path';
import { findConnection } from '../../broker/client/connection.ts';
import type { Config } from '../../config/config-schema.ts';
import { loadConfig } from '../../config/load-config.ts';
import { once } from '../../support/eventually.ts';
import { isContract } from '../../contracts/is-contract.ts';
import type {
  CallContract,
  MessageContract,
  Received,
  ReceivedResponse,
} from '../../contracts/types.ts';
import { InputError } from '../../support/input-error.ts';
import { isObject } from '../../support/json.ts';
import { obtain } from '../../support/lists.ts';
import { nameAt } from '../../support/shape.ts';
import { refuseUnknownOptions } from '../../support/options.ts';
import type { NewInteraction } from '../../contracts/pact/write/new-interaction.ts';
import type { CallerCode, CallOptions } from './expect-call.ts';
import type { ExpectOptions, Handler, Held } from './expect-message.ts';
import type { Reception } from './kept/judge-samples.ts';
import { checkBrokerOptions, type ReceiverBrokerOptions } from './kept/settings.ts';
import type { Recording } from './pact-drafts.ts';
import type { TrialReport } from './trial.ts';

export interface ReceiverOptions {
  /** The folder of pacts. The default is `AGENT_PACT_PACTS`, the configuration's, or `pacts`. */
  pacts?: string;
  /** `false` tries no sender's kept samples, whatever broker the environment names. */
  broker?: ReceiverBrokerOptions | false;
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
  /** For adapters: has an expectation that held meet its sender's kept samples, then records it. */
  conclude<Report>(held: Promise<Held<Report>>): Promise<Report>;
}

const TRIAL_OPTIONS = [
  'examples',
  'state',
  'variants',
  'keptSamples',
  'skip',
  'onOutcome',
  'checkReads',
];

// A sender's test imports the same entry, and should not wait for the search that makes variants.
const loadMessages = once(() => import('./expect-message.ts'));
const loadCalls = once(() => import('./expect-call.ts'));

const loadKept = once(() => import('./kept/in-tests.ts'));

const configs = new Map<string, Promise<Config>>();

function configHere(): Promise<Config> {
  const { AGENT_PACT_CONFIG, AGENT_PACT_PACTS } = process.env;
  const where = JSON.stringify([process.cwd(), AGENT_PACT_CONFIG, AGENT_PACT_PACTS]);
  return obtain(configs, where, () => loadConfig());
}

export async function pactFolder({ pacts }: ReceiverOptions): Promise<string> {
  return resolve(pacts ?? (await configHere()).pacts);
}

/** Does nothing without a broker. `site` was made where the test stated its expectation. */
async function meetKeptSamples(
  receptions: readonly Reception[],
  { broker: options = {} }: ReceiverOptions,
  site: Error,
): Promise<void> {
  if (!options) return;
  const { broker, waivers } = await configHere();
  const connection = findConnection(options, broker);
  if (!connection) return;
  await (await loadKept()).meetKeptSamples(receptions, { connection, options, waivers, site });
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
  checkBrokerOptions(options.broker);
  const record: Receiver['record'] = (given) =>
    keep(
      Promise.all([pactFolder(options), given]).then(([folder, interactions]) => ({
        folder,
        consumer: name,
        interactions,
      })),
    );
  const conclude: Receiver['conclude'] = async (holding) => {
    const site = new Error();
    await record(
      holding.then(async ({ interactions, receptions }) => {
        await meetKeptSamples(receptions, options, site);
        return interactions;
      }),
    );
    return (await holding).report;
  };
  return {
    name,
    record,
    conclude,
    async expects(contract, given, handler) {
      checkArguments('expects', contract, given, ['from', 'metadata', 'keep', ...TRIAL_OPTIONS]);
      requireCode('expects', handler);
      return conclude(
        loadMessages().then((each) => each.expectMessage(name, contract, given, handler)),
      );
    },
    async calls(contract, given, code) {
      checkArguments('calls', contract, given, ['to', 'keep', ...TRIAL_OPTIONS]);
      requireCode('calls', code);
      return conclude(loadCalls().then((each) => each.expectCall(name, contract, given, code)));
    },
  };
}
