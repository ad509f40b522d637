import { atRoot, type Finding } from '../../model/finding.ts';
import { childPointer } from '../../support/pointer.ts';
import type { HttpExchange } from '../../contracts/pact/model.ts';
import type { SenderReply } from './senders/sender.ts';

const SHOWN_CHARACTERS = 300;

/** A wrong status makes the body another message, so it is shown and not judged. */
export function statusFinding({ status }: HttpExchange, reply: SenderReply): Finding | undefined {
  if (reply.status === status) return undefined;
  const body = new TextDecoder().decode(reply.bytes?.subarray(0, SHOWN_CHARACTERS)).trim();
  const fix = `Answer this request with ${status}.`;
  const message = `has the HTTP status ${reply.status}, and the pact expects ${status}.`;
  return { ...atRoot('wrong-status', message, fix), ...(body && { actual: body }) };
}

function comparable(name: string, value: string): string {
  if (name === 'content-type') return value.replace(/\s*;.*/, '').toLowerCase();
  return value.replace(/\s*,\s*/g, ',');
}

export function headerFindings({ responseHeaders }: HttpExchange, reply: SenderReply): Finding[] {
  const given = new Map(Object.entries(reply.headers ?? {}));
  return Object.entries(responseHeaders).flatMap(([name, wanted]) => {
    const actual = given.get(name)?.toString();
    if (actual !== undefined && comparable(name, actual) === comparable(name, wanted)) return [];
    const message = `is a header that ${actual === undefined ? 'is missing' : 'has another value'}.`;
    const finding = atRoot('wrong-header', message, `Send it as ${wanted}.`);
    return [{ ...finding, path: childPointer('', name), ...(actual && { actual }) }];
  });
}
