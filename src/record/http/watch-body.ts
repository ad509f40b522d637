import type { IncomingMessage } from 'node:http';
import type { Transform } from 'node:stream';
import zlib from 'node:zlib';
import type { EventSourceMessage } from 'eventsource-parser';
import { createEventReader } from '../../wire/sse.ts';
import { bodyOf, MAX_MESSAGE_BYTES, safely, type Tap, TOO_LARGE } from '../tap.ts';

interface Codec {
  whole(bytes: Buffer, options: { maxOutputLength: number }): Buffer;
  stream(): Transform;
}

const ZLIB: Codec = { whole: zlib.unzipSync, stream: zlib.createUnzip };
// Node has Zstandard from version 22.15.
const { zstdDecompressSync, createZstdDecompress } = zlib as Record<string, unknown>;

const CODECS = new Map<string, Codec | undefined>([
  ['gzip', ZLIB],
  ['x-gzip', ZLIB],
  ['deflate', ZLIB],
  ['br', { whole: zlib.brotliDecompressSync, stream: zlib.createBrotliDecompress }],
  [
    'zstd',
    zstdDecompressSync
      ? ({ whole: zstdDecompressSync, stream: createZstdDecompress } as Codec)
      : undefined,
  ],
]);

function codecOf({ headers }: IncomingMessage): Codec | undefined {
  const encoding = headers['content-encoding']?.toLowerCase();
  if (!encoding || encoding === 'identity') return undefined;
  const codec = CODECS.get(encoding);
  if (!codec) throw new Error('its content encoding is not supported');
  return codec;
}

/** Clients that are not told otherwise send JSON under these types. */
const DEFAULT_TYPES = /^(?:$|text\/plain|application\/x-www-form-urlencoded)/i;
const JSON_TYPE = /^[^;]*[/+]json\s*(?:;|$)/i;

/** Calls `onBody` at the end of a message: with its JSON, or with undefined if it has none. */
export function watchBody(
  message: IncomingMessage,
  tap: Tap,
  onBody: (body: unknown) => void,
): void {
  const contentType = message.headers['content-type'] ?? '';
  const isJson = JSON_TYPE.test(contentType);
  const chunks: Buffer[] = [];
  let length = 0;
  if (isJson || DEFAULT_TYPES.test(contentType)) {
    message.on('data', (chunk: Buffer) => {
      length += chunk.length;
      if (length <= MAX_MESSAGE_BYTES) chunks.push(chunk);
    });
  }
  function read(): void {
    if (length === 0) return onBody(undefined);
    if (length > MAX_MESSAGE_BYTES) throw new Error(TOO_LARGE);
    const bytes = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
    const options = { maxOutputLength: MAX_MESSAGE_BYTES };
    const body = bodyOf(codecOf(message)?.whole(bytes, options) ?? bytes);
    onBody(isJson || typeof body === 'object' ? body : undefined);
  }
  message.on('end', () => safely(tap, read));
}

/** Calls `onEvent` for each server-sent event, as it passes. */
export function watchEvents(
  response: IncomingMessage,
  tap: Tap,
  onEvent: (event: EventSourceMessage) => void,
): void {
  safely(tap, () => {
    const feed = createEventReader((event) => safely(tap, () => onEvent(event)), MAX_MESSAGE_BYTES);
    const decompressor = codecOf(response)?.stream();
    const source = decompressor ?? response;
    function onData(chunk: Buffer): void {
      if (safely(tap, () => feed(chunk))) return;
      source.off('data', onData);
      decompressor?.destroy();
    }
    source.on('data', onData);
    if (!decompressor) return;
    // Not piped: the client must never wait for the recording.
    decompressor.on('error', (error) => tap.onMissed(error.message));
    response.on('data', (chunk: Buffer) => decompressor.destroyed || decompressor.write(chunk));
    response.on('end', () => decompressor.end());
  });
}
