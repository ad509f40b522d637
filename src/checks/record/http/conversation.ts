import { asName } from '../../../protocols/fields.ts';
import type { Head } from './message-reader.ts';

const IN_BAGGAGE = /(?:^|,)\s*gen_ai\.conversation\.id\s*=\s*([^\s,;]+)/;
const TRACE_ID = /^[\da-f]{2}-(?!0{32})([\da-f]{32})-/;

/** The conversation that a request's headers name, or else its trace. */
export function conversationIn({ headers }: Head): string | undefined {
  return (
    asName(headers.get('x-conversation-id')) ??
    IN_BAGGAGE.exec(headers.get('baggage') ?? '')?.[1] ??
    TRACE_ID.exec(headers.get('traceparent') ?? '')?.[1]
  );
}
