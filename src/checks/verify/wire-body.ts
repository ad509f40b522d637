import { parseIfJson } from '../../support/files/read-document.ts';
import { atRoot, type Finding } from '../../model/finding.ts';
import { messageOf } from '../../support/input-error.ts';
import { unparsedMessage } from '../../schema/diagnosis/json-text.ts';
import type { SenderReply, WireBody } from './senders/sender.ts';

const NO_MESSAGE = atRoot(
  'no-message',
  'is empty.',
  'Return the body from produce, print it, or answer with it.',
);

const notJson = (reason: string): Finding =>
  atRoot(
    'not-json',
    `${reason.replace(/\.$/, '')}.`,
    'Send one JSON document in UTF-8 and nothing else. A command logs to standard error.',
  );

const decoder = new TextDecoder('utf-8', { fatal: true });

export function wireBody({ bytes, value }: SenderReply): WireBody {
  let text: string | undefined;
  try {
    text = bytes ? decoder.decode(bytes) : (JSON.stringify(value) as string | undefined);
  } catch (error) {
    return { fault: notJson(`cannot be sent as JSON: ${messageOf(error).replace(/\s+/g, ' ')}`) };
  }
  if (text === undefined || text.trim() === '') return { fault: NO_MESSAGE, isEmpty: true };
  try {
    const body = parseIfJson(text);
    return body === undefined ? { fault: unparsedMessage(text) } : { body };
  } catch (error) {
    return { fault: notJson(messageOf(error)) };
  }
}
