import type { CallContract, Contract, Received, SendableResponse } from '../../contracts/types.ts';
import type { Finding } from '../../model/finding.ts';
import type { ToolDefinition } from '../../protocols/vendors/tool-definition.ts';
import type { Vendor } from '../../protocols/vendors/vendors.ts';
import type { GuardOptions } from './guard.ts';
import type { SizeLimits } from './structure.ts';

/** The steps of every call, in their order. */
export type Stage = 'structure' | 'schema' | 'normalise' | 'authorise' | 'tool' | 'result';

/** Why a call gave no result. Its JSON is fit to hand to a model. */
export interface Refusal {
  ok: false;
  tool: string;
  stage: Stage;
  findings: readonly Finding[];
  /** The findings in words, and whether the tool ran. */
  text: string;
  /** What a step threw. It may hold secrets, so it is left out of the JSON. */
  readonly cause?: unknown;
}

export type ToolOutcome = { ok: true; value: unknown } | Refusal;

export interface ToolCallOptions<Context = unknown> {
  /** The peer calls that led here, as the calling agent passed them on. */
  chain?: string | readonly string[] | null | undefined;
  /** Handed to every step: the user, the session, an abort signal. */
  context?: Context;
  /** Recorded with the call and its result. */
  callId?: string | undefined;
  /** Recorded with them too: the conversation that the call belongs to. */
  conversationId?: string | undefined;
}

/** What the steps know of a call. Give it as the options of any call that they make in turn. */
export interface ToolCall<Context = unknown> {
  readonly tool: string;
  /** Send this with a peer call, in a header or in metadata, for the peer's harness. */
  readonly chain: string;
  readonly context: Context;
  readonly conversationId?: string | undefined;
}

type HarnessStep<Input, Context, Result> = (
  input: Input,
  call: ToolCall<Context>,
) => Result | PromiseLike<Result>;

interface Steps<Input = unknown, Context = unknown> {
  /** Gives the arguments in the form that the later steps are to see. */
  normalise?: HarnessStep<Input, Context, Input> | undefined;
  /** Only `true` permits the call. A string is the reason for refusing, which the model reads. */
  authorise?: HarnessStep<Input, Context, boolean | string> | undefined;
}

/** The compiler reads `run`'s result before it knows the contract, so `'ok'` is a `string` by then. */
type Widened<Value> = Value extends string
  ? string
  : Value extends number
    ? number
    : Value extends boolean
      ? boolean
      : Value extends Date
        ? Value
        : { [Key in keyof Value]: Widened<Value[Key]> };

type ArgumentsOf<Source> = Source extends Contract ? Received<Source> : Record<string, unknown>;

export interface HarnessTool<Source = Contract | ToolDefinition, Context = unknown> extends Steps<
  NoInfer<ArgumentsOf<Source>>,
  Context
> {
  /** A contract, or a definition in MCP's or a vendor's format. */
  tool: Source;
  run: HarnessStep<
    NoInfer<ArgumentsOf<Source>>,
    Context,
    NoInfer<Source extends CallContract ? Widened<SendableResponse<Source>> : unknown>
  >;
  description?: string;
  /** The agent that `run` calls. It makes this a peer call, which lengthens the chain. */
  peer?: string;
  /** The version that this agent sends: of a peer's request, or of its own tool's result. */
  version?: string;
}

export interface HarnessLimits extends SizeLimits {
  /** The most peer calls that may lead from one to the next. */
  maxChain: number;
}

export interface HarnessOptions<
  Sources extends readonly unknown[] = readonly (Contract | ToolDefinition)[],
  Context = unknown,
>
  extends
    Steps<unknown, Context>,
    Pick<GuardOptions, 'recorder' | 'onViolation' | 'waivers' | 'senderVersion'> {
  tools: { [Index in keyof Sources]: HarnessTool<Sources[Index], NoInfer<Context>> };
  /** Who calls this agent's own tools, in recordings. The default is `model`. */
  caller?: string;
  /** Holds arguments to the rules of this vendor's strict mode, and decodes them. */
  strict?: Vendor;
  limits?: Partial<HarnessLimits>;
  onRefusal?: (refusal: Refusal) => unknown;
}

export interface Harness<Context = unknown> {
  /** Takes the arguments parsed or as JSON text. It never rejects: a failure is a Refusal. */
  readonly call: (
    tool: string,
    input?: unknown,
    options?: ToolCallOptions<Context>,
  ) => Promise<ToolOutcome>;
  /** The tools to show a model: in the format of the `strict` vendor, or else in MCP's. */
  readonly definitions: () => (ToolDefinition & Record<string, unknown>)[];
}
