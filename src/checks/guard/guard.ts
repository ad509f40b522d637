import type { Message, Parsed, Refused } from '../../contracts/types.ts';
import { requestPlacesOf, warnOfUnpaired } from '../../contracts/unpaired.ts';
import { checkWaivers } from '../../model/check-waivers.ts';
import { isError } from '../../model/finding.ts';
import { memoized } from '../../schema/nodes.ts';
import { picker } from '../../schema/rules/pick.ts';
import { InputError, messageOf } from '../../support/input-error.ts';
import { refuseUnknownOptions, requireChoice } from '../../support/options.ts';
import { applyWaivers, type Waiver } from '../../model/waiver.ts';
import type { Recorder } from '../../traffic/sinks/recorder.ts';
import { ContractViolation, type GuardSide } from './violation.ts';
import { warnerOf } from './warnings.ts';
import type { Route } from '../../model/route.ts';
import type { Eventually } from '../../support/eventually.ts';
import { isObject } from '../../support/json.ts';
import type { TrafficMessage } from '../../model/message.ts';

const MODES = ['throw', 'drop', 'report'] as const;

/** What becomes of a message that breaks its contract, once `onViolation` has been called. */
export type GuardMode = (typeof MODES)[number];

export interface GuardOptions<Mode extends GuardMode = GuardMode> {
  /** `throw` (the default), `drop` the message, or only `report` and let it through. */
  mode?: Mode | undefined;
  onViolation?: ((violation: ContractViolation) => unknown) | undefined;
  recorder?: Pick<Recorder, 'record'> | undefined;
  /** Known findings to let through until their dates. */
  waivers?: readonly Waiver[] | undefined;
  /** Whether findings quote the offending values. */
  values?: boolean | undefined;
  /** This agent's version, recorded with what it sends. */
  senderVersion?: string | undefined;
  /** Recorded where the framework names no conversation: its id, or a function that gives the current one. */
  conversationId?: string | (() => string | undefined) | undefined;
}

const GUARD_OPTIONS = [
  'mode',
  'onViolation',
  'recorder',
  'waivers',
  'values',
  'senderVersion',
  'conversationId',
];

/** Refuses a wrong setting now, rather than at the first message. `own` names the method's other options. */
export function checkGuardOptions(
  method: string,
  options: GuardOptions,
  own: readonly string[] = [],
): void {
  refuseUnknownOptions(method, options, [...own, ...GUARD_OPTIONS]);
  const { mode = 'throw', waivers, recorder } = options;
  requireChoice('mode', mode, MODES);
  if (recorder && typeof recorder.record !== 'function')
    throw new InputError('recorder must be what createRecorder() returns.');
  checkWaivers(waivers);
  if (!/^(undefined|string|function)$/.test(typeof options.conversationId))
    throw new InputError('conversationId must be a string, or a function that gives one.');
}

export interface GuardSetup extends GuardOptions {
  side: GuardSide;
  /** The version that a sender sends. */
  version?: string | undefined;
  /**
   * For a wire that the guard does not own: judges as the receiver will, and changes no body.
   * Such a guard gives the violation that stops a message, or undefined.
   */
  raw?: boolean | undefined;
  /** For the guard of a request: what its reply must meet. */
  reply?: Message | undefined;
}

/**
 * What is recorded with a message, or false for one that is checked but not recorded again. `lines`
 * counts the messages that were recorded with it.
 */
export type RecordedWith =
  | (Pick<TrafficMessage, 'callId' | 'conversationId' | 'id' | 'redacted'> & { lines?: number })
  | false;

/** What a guard gives for a message that is to go no further. */
export const DROPPED = Symbol('dropped');

/** What the two guards of one call share: as much of its request as the rules of its reply read. */
export interface OpenCall {
  request?: { body: unknown };
}

/** Gives the value to hand on, or DROPPED, or throws a ContractViolation. */
export type Guard = (body: unknown, recording?: RecordedWith, call?: OpenCall) => unknown;

/** Copies what a reply's rules read of its request. Undefined where they read nothing of it. */
export const requestPicker = memoized((reply: Message) => {
  const places = requestPlacesOf(reply);
  return places && picker(places);
});

export const isMessage = (value: unknown): value is Message =>
  isObject(value) && typeof value.receive === 'function';

/** Calls a user's listener, whose own failure must not change what becomes of the message. */
export function notify<Event>(listener: (event: Event) => unknown, event: Event): void {
  const call = async (): Promise<unknown> => await listener(event);
  call().catch((error: unknown) =>
    process.emitWarning(`agent-pact: a listener failed: ${messageOf(error)}`),
  );
}

/** Checks and records the messages of one route. Without a `message` it only records. */
export function createGuard(route: Route, message: Message | undefined, setup: GuardSetup): Guard {
  const {
    side,
    version,
    raw,
    reply,
    mode = 'throw',
    onViolation,
    recorder,
    waivers,
    values,
  } = setup;
  // An unknown version is refused now, not at the first message.
  if (version !== undefined) message?.sent(version);
  const check = side === 'sender' && !raw ? message?.send : message?.receive;
  const options = { reader: route.to, values, version };
  const { from, to, type } = route;
  const senderVersion = side === 'sender' ? setup.senderVersion : undefined;
  const { conversationId: current } = setup;
  const warnOfAccepted = warnerOf(route, message, waivers);
  let pick: ReturnType<typeof requestPicker> | false;
  let hasWarned = false;
  let needsRequest: boolean | undefined;

  function record(body: unknown, recording?: RecordedWith): void {
    if (!recorder || recording === false) return;
    if (recording) recording.lines = (recording.lines ?? 0) + 1;
    recorder.record({
      from,
      to,
      type,
      // JSON has no undefined, and a call that returns nothing has still been answered.
      body: body ?? null,
      id: recording?.id,
      callId: recording?.callId,
      conversationId:
        recording?.conversationId ?? (typeof current === 'function' ? current() : current),
      side,
      senderVersion,
      redacted: recording?.redacted,
    });
  }

  /** The violation that stops a refused message, unless it is waived or only reported. */
  function stopOf({ findings, cause }: Refused, body: unknown): ContractViolation | undefined {
    const standing = waivers ? applyWaivers(findings, route, waivers) : findings;
    if (!standing.some(isError)) return undefined;
    const violation = new ContractViolation(route, side, standing, body, cause);
    if (onViolation) notify(onViolation, violation);
    if (mode === 'throw' || (raw && mode === 'drop')) return violation;
    // Nobody is listening, and a violation must not go by in silence.
    if (!onViolation && !hasWarned) process.emitWarning(violation);
    hasWarned = true;
    return mode === 'drop' ? violation : undefined;
  }

  function conclude(
    parsed: Parsed,
    body: unknown,
    recording?: RecordedWith,
    call?: OpenCall,
  ): unknown {
    if (parsed.ok) warnOfAccepted?.(body);
    const stop = parsed.ok ? undefined : stopOf(parsed, body);
    if (stop && !raw && mode === 'throw') throw stop;
    if (stop) return raw ? stop : DROPPED;
    const value = !raw && (parsed.ok || 'value' in parsed) ? parsed.value : body;
    if (side === 'sender') record(value, recording);
    if (call && reply) pick ??= requestPicker(reply) ?? false;
    if (call && pick) call.request = { body: pick(side === 'sender' ? value : body) };
    return raw ? undefined : value;
  }

  const later = (
    parsed: Promise<Parsed>,
    body: unknown,
    recording?: RecordedWith,
    call?: OpenCall,
  ): Eventually<unknown> => parsed.then((settled) => conclude(settled, body, recording, call));

  return (body, recording, call) => {
    // What arrived was on the wire whatever its faults. What a sender stops never was.
    if (side === 'receiver') record(body, recording);
    if (!call?.request && (needsRequest ??= !!message && !!requestPlacesOf(message)))
      warnOfUnpaired(`a rule about request, in ${type} from ${from},`);
    const asked = call?.request ? { request: call.request, ...options } : options;
    const parsed = check ? check(body, asked) : ({ ok: true, value: body } as const);
    return parsed instanceof Promise
      ? later(parsed, body, recording, call)
      : conclude(parsed, body, recording, call);
  };
}
