import { getCurrentSpan, getLogger } from '@openai/agents';

// The SDK keeps the arguments that it refuses out of traces, unless it is told to log tool data.
// These do the same for a call whose verdict the SDK does not know in time.

const logger = getLogger();
const withheld = new WeakMap<object, string>();

export function withholdArguments(): void {
  const data = getCurrentSpan()?.spanData;
  if (data?.type !== 'function' || !logger.dontLogToolData) return;
  withheld.set(data, data.input);
  data.input = '';
}

/** Puts them back, unless the call has met an error, as it does when the tool's parser refuses them. */
export function releaseArguments(): void {
  const span = getCurrentSpan();
  if (span?.spanData.type !== 'function' || span.error) return;
  span.spanData.input = withheld.get(span.spanData) ?? span.spanData.input;
}
