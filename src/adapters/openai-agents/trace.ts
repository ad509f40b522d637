import type { AsyncLocalStorage } from 'node:async_hooks';
import type { Span, SpanData, Trace } from '@openai/agents';

// The SDK keeps the arguments that it refuses out of traces. These do the same for a call whose
// verdict the SDK does not know in time.

/**
 * All copies of the SDK share their current span under this name. `getCurrentSpan` would need an
 * import, which fails where the SDK is installed out of our sight. And where it finds another copy,
 * loading that one puts OpenAI's exporter back in place of the user's trace processors.
 */
const CONTEXT = Symbol.for('openai.agents.core.asyncLocalStorage');
type Context = AsyncLocalStorage<{ span?: Span<SpanData>; trace?: Trace }> | undefined;

const storage = (): Context => Reflect.get(globalThis, CONTEXT) as Context;
const getCurrentSpan = (): Span<SpanData> | undefined => storage()?.getStore()?.span;

/** The run's group, or else its trace. With tracing switched off, all runs share one trace id. */
export function currentConversation(): string | undefined {
  const { groupId, traceId } = storage()?.getStore()?.trace ?? {};
  return groupId ?? (traceId === 'no-op' ? undefined : traceId);
}

const withheld = new WeakMap<object, string>();

export function withholdArguments(): void {
  const data = getCurrentSpan()?.spanData;
  if (data?.type !== 'function') return;
  withheld.set(data, data.input);
  data.input = '';
}

/** Puts them back, unless the call has met an error, as it does when the tool's parser refuses them. */
export function releaseArguments(): void {
  const span = getCurrentSpan();
  if (span?.spanData.type !== 'function' || span.error) return;
  span.spanData.input = withheld.get(span.spanData) ?? span.spanData.input;
}
