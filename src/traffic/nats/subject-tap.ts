import type { Msg, NatsConnection } from '@nats-io/transport-node';
import { InputError } from '../../support/input-error.ts';
import { OWN_SUBJECTS } from './streams.ts';
import { asObject } from '../../protocols/fields.ts';
import { errorType, newCallId } from '../../protocols/message.ts';
import { bodyOf, type Tap } from '../sinks/tap.ts';
import { resultType, type Route } from '../../model/route.ts';
import { Cache } from '../../support/cache.ts';

const INBOXES = '_INBOX.';
const PLACEHOLDER = /^\{(from|to|type)\}$/;

export interface TappedSubjects {
  /** NATS subjects in which `{from}`, `{to}` and `{type}` can stand for a token. */
  patterns: readonly string[];
  type?: string | undefined;
  /** Also record the answers to requests. */
  replies?: boolean | undefined;
}

interface SubjectPattern {
  filter: string;
  routeOf(subject: string): Route;
}

/** A `{type}` at the end takes all the remaining tokens, for a type has dots. */
function parsePattern(pattern: string, given: Partial<Route>): SubjectPattern {
  const tokens = pattern.split('.');
  const names = tokens.map((token) => PLACEHOLDER.exec(token)?.[1]);
  const last = tokens.length - 1;
  if (
    tokens.some(
      (token, i) => !names[i] && !/^[^\s{}>]+$/.test(token) && !(token === '>' && i === last),
    )
  ) {
    throw new InputError(`"${pattern}" is not a subject, like agents.{from}.{to}.{type}`);
  }
  for (const party of ['from', 'to'] as const) {
    if (names.includes(party) || given[party]) continue;
    throw new InputError(
      `${pattern} does not name an agent. Put {${party}} in it, or give --${party}.`,
    );
  }
  const takesRest = names[last] === 'type';
  const wildcard = (i: number): string => (takesRest && i === last ? '>' : '*');
  return {
    filter: tokens.map((token, i) => (names[i] ? wildcard(i) : token)).join('.'),
    routeOf(subject) {
      const parts = subject.split('.');
      if (takesRest) parts.push(parts.splice(last).join('.'));
      const read = (name: keyof Route): string =>
        given[name] ?? parts[names.indexOf(name)] ?? subject;
      return { from: read('from'), to: read('to'), type: read('type') };
    },
  };
}

function matches(filter: string, subject: string): boolean {
  const [wanted, parts] = [filter.split('.'), subject.split('.')];
  const fits =
    wanted.at(-1) === '>' ? parts.length >= wanted.length : parts.length === wanted.length;
  return fits && wanted.every((token, i) => token === '*' || token === '>' || token === parts[i]);
}

const isPlumbing = (subject: string): boolean =>
  ['$', INBOXES, OWN_SUBJECTS].some((start) => subject.startsWith(start));

/** JetStream's receipt for a stored message is not the receiver's answer. */
function isReceipt(body: unknown): boolean {
  const { stream, seq } = asObject(body);
  return typeof stream === 'string' && typeof seq === 'number';
}

/**
 * Checks the subjects, and returns a function that listens to them. It joins no queue group and
 * acknowledges nothing, so it takes no message from anybody.
 */
export function subjectTap(
  { patterns, type, replies }: TappedSubjects,
  tap: Tap,
): (connection: NatsConnection) => Promise<void> {
  const parsed = patterns.map((each) => parsePattern(each, { from: tap.from, to: tap.to, type }));
  const asked = new Cache<string, Route & { callId: string }>();

  function onMessage(pattern: SubjectPattern, { subject, reply, data }: Msg): void {
    if (isPlumbing(subject)) return;
    // A message comes once for each subscription that it matches.
    if (parsed.length > 1 && parsed.find(({ filter }) => matches(filter, subject)) !== pattern)
      return;
    const route = pattern.routeOf(subject);
    const callId = replies && reply ? newCallId() : undefined;
    if (reply && callId) asked.set(reply, { callId, ...route });
    tap.recorder.record({ body: bodyOf(data), callId, side: 'proxy', ...route });
  }

  function onReply({ subject, data, headers }: Msg): void {
    const request = asked.get(subject);
    if (!request) return;
    const { from: to, to: from, callId } = request;
    const body = bodyOf(data);
    if (isReceipt(body)) return;
    // This is how a NATS service says that it failed.
    const failure = headers?.get('Nats-Service-Error');
    const type = failure ? errorType(request.type) : resultType(request.type);
    const answer = failure && body === '' ? failure : body;
    tap.recorder.record({ from, to, type, body: answer, callId, side: 'proxy' });
  }

  return async (connection) => {
    let refusal: InputError | undefined;
    function listen(filter: string, handle: (message: Msg) => void): void {
      connection.subscribe(filter, {
        callback(error, message) {
          if (!error) return handle(message);
          refusal = new InputError(`Cannot listen to ${filter}: ${error.message}`);
          tap.onMissed(refusal.message);
        },
      });
    }
    for (const pattern of parsed) listen(pattern.filter, (message) => onMessage(pattern, message));
    if (replies) listen(`${INBOXES}>`, onReply);
    await connection.flush();
    if (refusal) throw refusal;
  };
}
