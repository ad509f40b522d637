import { isComposite } from '../../../support/json.ts';
import { isA2aAnswer } from '../../../protocols/a2a-shapes.ts';
import { type A2aCall, NO_FINAL_STATE } from '../../../protocols/a2a.ts';
import { errorType, newCallId, type WireLine } from '../../../protocols/message.ts';
import { asStray, Unread } from '../../../traffic/sinks/tap.ts';
import { conversationIn } from './conversation.ts';
import { type HttpCall, CUT } from './exchange.ts';
import type { Head } from './message-reader.ts';
import { claimsJson, isStream } from './read-body.ts';
import { resultType } from '../../../model/route.ts';

export type RecordLine = (line: WireLine) => void;

const WITH_BODY = new Set(['POST', 'PUT', 'PATCH']);

const isData = (body: unknown): boolean => isComposite(body) && !(body instanceof Unread);

/** A request and its answer, whatever they hold. `isRoute` is asked for each, and can pass it over. */
export function plainCall(
  type: string,
  request: Head,
  sent: unknown,
  record: RecordLine,
  isRoute: (isJson: boolean) => boolean = () => true,
): HttpCall {
  const ids = { callId: newCallId(), conversationId: conversationIn(request) };
  // Many calls need no body. One that announces JSON and sends none has lost it.
  const isLost = sent === undefined && claimsJson(request) && WITH_BODY.has(request.method);
  if (
    (isLost || (sent !== undefined && sent !== CUT)) &&
    isRoute(claimsJson(request) || isData(sent))
  ) {
    record({ kind: 'request', type, body: isLost ? '' : sent, ...ids });
  }
  let hasLine = false;
  function onAnswer(body: unknown, response: Head): void {
    hasLine = true;
    if (!isRoute(claimsJson(response) || isData(body))) return;
    record({ kind: 'result', type: resultType(type), body, ...ids });
  }
  return {
    onAnswer,
    onEnd: (response) => hasLine || onAnswer('', response),
    onFailure(body, status) {
      hasLine = true;
      if (isRoute(isData(body)))
        record({ kind: 'error', type: errorType(type, status), body, ...ids });
    },
  };
}

export function a2aCall(call: A2aCall, recordLine: RecordLine): HttpCall {
  const { callId } = call;
  const record: RecordLine = (line) => recordLine({ ...line, conversationId: call.contextId() });
  for (const request of call.requests) record(request);
  if (call.textRequest) record(call.textRequest);
  let hasSpoken = false;
  /** Set once a line has said that the call went wrong. */
  let hasFailed = false;
  function onFailure(body: unknown, status?: number): void {
    hasSpoken = hasFailed = true;
    record({ kind: 'error', type: errorType(call.type, status), body, callId });
  }
  function onAnswer(body: unknown): void {
    hasSpoken = true;
    // What is not A2A at all stands where the result should have been.
    if (!isA2aAnswer(body)) {
      hasFailed = true;
      return record({ kind: 'result', type: resultType(call.type), body: asStray(body), callId });
    }
    for (const line of call.answer(body)) record(line);
    const text = call.textResult();
    if (text) record(text);
  }
  return {
    onAnswer,
    onEnd(response) {
      if (!hasSpoken) onAnswer('');
      // A whole answer may leave the task at work, for its caller to ask after.
      else if (isStream(response) && call.isOpen() && !hasFailed) onFailure(NO_FINAL_STATE);
    },
    onFailure,
    onLeave(reason) {
      if (!call.isPoll && call.isOpen() && !call.isAnswered() && !hasFailed) onFailure(reason);
    },
    isSubscription: () => call.isPoll,
  };
}
