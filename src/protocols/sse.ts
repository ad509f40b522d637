import { createParser, type EventSourceMessage } from 'eventsource-parser';

export function isEventStream(contentType: string | null | undefined): boolean {
  return /^\s*text\/event-stream/i.test(contentType ?? '');
}

/**
 * Returns a function that takes the bytes of server-sent events, cut anywhere. It throws once an
 * event is longer than `maxEventLength`.
 */
export function createEventReader(
  onEvent: (event: EventSourceMessage) => void,
  maxEventLength?: number,
  onRetry?: (ms: number) => void,
): (bytes: Uint8Array) => void {
  const decoder = new TextDecoder();
  const parser = createParser({
    onRetry,
    onEvent,
    maxBufferSize: maxEventLength,
    onError(error) {
      if (error.type === 'max-buffer-size-exceeded') throw error;
    },
  });
  return (bytes) => parser.feed(decoder.decode(bytes, { stream: true }));
}
