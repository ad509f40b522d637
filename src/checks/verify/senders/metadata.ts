import { isObject, type JsonObject, throughJson } from '../../../support/json.ts';
import type { SenderReply } from './sender.ts';

/** Pact JS's own envelope, so that producers written for its `providerWithMetadata` work as they are. */
const METADATA_KEY = '__pactMessageMetadata';

/** What `produce` returns for a message that has metadata. */
export function withMetadata(body: unknown, metadata: JsonObject): unknown {
  return { [METADATA_KEY]: metadata, message: body };
}

export function unwrapMetadata(value: unknown): SenderReply {
  if (!isObject(value) || !isObject(value[METADATA_KEY])) return { value };
  const metadata = throughJson(value[METADATA_KEY]) as JsonObject;
  return { value: value.message, metadata };
}
