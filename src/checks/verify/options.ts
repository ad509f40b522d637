import type { Build } from '../../broker/client/build.ts';
import type { BrokerSettings } from '../../broker/client/connection.ts';
import type { PactSelection } from '../../broker/client/verification.ts';
import type { CallContract, Contract, Sendable } from '../../contracts/types.ts';
import type { Json, JsonObject } from '../../support/json.ts';
import type { Waiver } from '../../model/waiver.ts';
import type { ProviderState } from '../../contracts/pact/model.ts';
import type { McpTransport } from './mcp/transport.ts';

/** What a sender is asked to make. A command reads the same, without `signal`, on standard input. */
export interface ProduceInput<Request = Json | undefined> {
  type: string;
  states: ProviderState[];
  /** Counts from 0, or goes on from the inherited samples. */
  sample: number;
  /** The caller's request as it is on the wire, for a call. */
  request: Request;
  /** Aborted when the sample's time is up. */
  signal: AbortSignal;
}

export interface SamplingOptions {
  /**
   * How many messages to make of each type and state: 1 by default. With `maxFailureRate` it is the
   * most that one run makes, by default twice what a perfect sender needs.
   */
  samples?: number;
  /** The share of messages that may be wrong. Sampling stops once that is shown or refuted. */
  maxFailureRate?: number;
  /** Of that verdict, and of the bound on the pass rate. The default is 0.95. */
  confidence?: number;
  /** For one sample: milliseconds, or text such as `90s`. The default is two minutes. */
  timeout?: number | string;
  /** How many samples are made at once. The default is 4. */
  concurrency?: number;
  /** How often a sample is asked for again after an outage. The default is 4. */
  retries?: number;
  /** Before the first retry, and doubled for each further one. As `timeout`. The default is 250 ms. */
  retryDelay?: number | string;
  /**
   * The files that decide what is sent, as globs. While they and `model` stay the same, earlier
   * samples are inherited. An entry's add to the run's.
   */
  inputs?: readonly string[];
  /** The name of the model that makes the messages. */
  model?: string;
}

type RequestOf<Of> = Of extends CallContract ? Sendable<Of> : Json | undefined;

/** How one type of message is made. */
export interface Send<Of = unknown> extends SamplingOptions {
  /** Becomes the sender's published schema, and so allows a proof. */
  contract?: Of & Contract;
  /** The version of a versioned contract that is sent. The default is the current one. */
  version?: string;
  /** The one receiver for which this entry holds. */
  to?: string;
  /** Returns the body, or `withMetadata(body, metadata)`. */
  produce?(this: void, input: ProduceInput<RequestOf<Of>>): unknown;
}

/** What `setup` returns feeds the `fromProviderState` values of a classic pact. */
type StateStep = (params: JsonObject) => unknown;
export type StateHandler = StateStep | { setup?: StateStep; teardown?: StateStep };

export interface VerifyBrokerOptions extends BrokerSettings, PactSelection, Partial<Build> {
  /** Verify these pacts of the broker and no others, as a webhook names them. */
  pactUrls?: readonly string[];
  /** Publish the results, the sender's schemas and its waivers. */
  publish?: boolean;
}

/** `Contracts` is inferred from `sends`, to give each `produce` the type of its request. */
export interface VerifyOptions<Contracts = Record<string, unknown>> extends SamplingOptions {
  /** A folder of pacts, or one pact. It wins over a broker. */
  pacts?: string;
  /** The folder of published schemas. */
  schemas?: string;
  /** The configuration file. */
  config?: string;
  /** `false` takes the pacts from their folder, whatever broker the environment names. */
  broker?: VerifyBrokerOptions | false;

  /** By message type or, for a pact from another tool, by interaction description. */
  sends?: {
    [Type in keyof Contracts]: Send<Contracts[Type]> | Send[] | ((input: ProduceInput) => unknown);
  };
  /** A command line that prints one message, or an MCP server on standard input and output. */
  command?: string;
  url?: string;
  /** What `command` or `url` speaks. The default is Pact's message protocol and plain HTTP. */
  protocol?: 'pact' | 'mcp' | 'a2a';
  /** The client's end of a connection to an MCP server. */
  transport?: McpTransport;
  /** The MCP tools that may really be called; `*` stands for all. None by default. */
  call?: readonly string[];
  /** Also calls them with variants of the examples, to find what a tool refuses though its schema allows it. */
  callVariants?: boolean;
  /** The revision of MCP to speak, such as `2026-07-28`. By default the server's handshake decides. */
  mcpVersion?: string;
  /** Sent with every request to `url` and `stateUrl`. */
  headers?: Record<string, string>;
  /** Where messages are asked for, when `url` is also the base of HTTP interactions. */
  messagePath?: string;

  stateHandlers?: Record<string, StateHandler>;
  /** Is sent `{ state, params, action }` before and after the samples of a state. */
  stateUrl?: string;

  /** The receivers' own contracts. Each judges the samples for the pacts that were written from it. */
  contracts?: readonly Contract[];
  /** Ends the run early. What was sampled by then is still published. */
  signal?: AbortSignal;

  /** The most calls of the sender in the whole run, retries included. */
  maxCalls?: number;
  /** For how many days after they were made samples are inherited. The default is 7. */
  sampleDays?: number;
  /** The folder for samples that no broker gets. The default is `.agent-pact/samples`. */
  cache?: string;
  /** Assume in proofs that no undeclared field is sent. */
  declaredOnly?: boolean;
  /** `false` publishes the counts and the faults of the samples, and none of the messages. */
  keepSamples?: boolean;
  /** In addition to those of the configuration. */
  waivers?: readonly Waiver[];
}

const SAMPLING = [
  'samples',
  'maxFailureRate',
  'confidence',
  'timeout',
  'concurrency',
  'retries',
  'retryDelay',
  'inputs',
  'model',
] as const;

export const SEND_OPTIONS = [
  ...SAMPLING,
  'contract',
  'version',
  'to',
  'produce',
] satisfies (keyof Send)[];

export const VERIFY_OPTIONS = [
  ...SAMPLING,
  ...(['pacts', 'schemas', 'config', 'broker', 'maxCalls', 'declaredOnly', 'waivers'] as const),
  ...(['sends', 'command', 'url', 'protocol', 'transport', 'call', 'mcpVersion'] as const),
  ...(['callVariants', 'headers', 'messagePath', 'stateHandlers', 'stateUrl'] as const),
  ...(['keepSamples', 'contracts', 'signal', 'sampleDays', 'cache'] as const),
] satisfies (keyof VerifyOptions)[];

export const BROKER_OPTIONS = [
  ...(['baseUrl', 'token', 'username', 'password', 'pactUrls', 'publish'] as const),
  ...(['selectors', 'enablePending', 'includeWipSince'] as const),
  ...(['version', 'branch', 'tags', 'buildUrl'] as const),
] satisfies (keyof VerifyBrokerOptions)[];
