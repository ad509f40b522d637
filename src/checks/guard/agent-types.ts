import type { CallContract, MessageContract, MessageTypes } from '../../contracts/types.ts';
import type { GuardMode, GuardOptions } from './guard.ts';

type VersionName<Types extends MessageTypes> = keyof Types['versions'] & string;

/** A sender must name its version when there are several, and cannot when there are none. */
type VersionOption<Key extends string, Types extends MessageTypes, Name> = [
  VersionName<Types>,
] extends [never]
  ? { [key in Key]?: never }
  : { [key in Key]: Name };

type Sent<Types extends MessageTypes, Name> = [VersionName<Types>] extends [never]
  ? Types
  : Extract<Types['versions'][Name & VersionName<Types>], MessageTypes>;

type OrDropped<Value, Mode> = 'drop' extends Mode
  ? Value extends Promise<infer Settled>
    ? Promise<Settled | undefined> | undefined
    : Value | undefined
  : Value;

/** `Value`, promised if `Result` is. */
type Like<Result, Value> = Result extends PromiseLike<unknown> ? Promise<Value> : Value;

/** A literal that is inferred as `const` keeps its exact values, and has read-only lists. */
type Readable<Value> = Value extends Date
  ? Value
  : { readonly [Key in keyof Value]: Readable<Value[Key]> };

type MaybePromised<Value> = Value | PromiseLike<Value>;

/** Guards for one agent. Each wraps a function, and hands any further arguments on to it. */
export interface Agent<AgentMode extends GuardMode = 'throw'> {
  readonly name: string;

  /** Guards a call that this agent serves: the request on its way in, the response on its way out. */
  receives<
    Request extends MessageTypes,
    Response extends MessageTypes,
    const Result extends MaybePromised<Readable<Sent<Response, Name>['input']>>,
    Rest extends unknown[],
    Name extends VersionName<Response> = VersionName<Response>,
    Mode extends GuardMode = AgentMode,
  >(
    contract: CallContract<Request, Response>,
    options: { from: string } & VersionOption<'responseVersion', Response, Name> &
      GuardOptions<Mode>,
    handler: (request: Request['received'], ...rest: Rest) => Result,
  ): (
    body: unknown,
    ...rest: Rest
  ) => OrDropped<Like<Result, Sent<Response, Name>['output']>, Mode>;
  /** Guards a handler, which gets each message parsed and upgraded. */
  receives<
    Types extends MessageTypes,
    Result,
    Rest extends unknown[],
    Mode extends GuardMode = AgentMode,
  >(
    contract: MessageContract<Types>,
    options: { from: string } & GuardOptions<Mode>,
    handler: (message: Types['received'], ...rest: Rest) => Result,
  ): (body: unknown, ...rest: Rest) => OrDropped<Result, Mode>;

  /** Guards a call that this agent makes: the request on its way out, the response on its way in. */
  sends<
    Request extends MessageTypes,
    Response extends MessageTypes,
    Result,
    Rest extends unknown[],
    Name extends VersionName<Request> = VersionName<Request>,
    Mode extends GuardMode = AgentMode,
  >(
    contract: CallContract<Request, Response>,
    options: { to: string } & VersionOption<'version', Request, Name> & GuardOptions<Mode>,
    transmit: (request: Sent<Request, Name>['output'], ...rest: Rest) => Result,
  ): (
    request: Sent<Request, Name>['input'],
    ...rest: Rest
  ) => OrDropped<Like<Result, Response['received']>, Mode>;
  /** Guards a function that transmits, which gets each message parsed. */
  sends<
    Types extends MessageTypes,
    Result,
    Rest extends unknown[],
    Name extends VersionName<Types> = VersionName<Types>,
    Mode extends GuardMode = AgentMode,
  >(
    contract: MessageContract<Types>,
    options: { to: string } & VersionOption<'version', Types, Name> & GuardOptions<Mode>,
    transmit: (message: Sent<Types, Name>['output'], ...rest: Rest) => Result,
  ): (message: Sent<Types, Name>['input'], ...rest: Rest) => OrDropped<Result, Mode>;
}
