import type { Transform } from 'node:stream';
import zlib from 'node:zlib';
import type { EventSourceMessage } from 'eventsource-parser';
import { isJsonType } from '../../../support/json.ts';
import { createLineReader } from '../../../support/lines.ts';
import { createEventReader, isEventStream } from '../../../protocols/sse.ts';
import {
  bodyOf,
  MAX_MESSAGE_BYTES,
  reasonOf,
  TOO_LARGE,
  Unread,
} from '../../../traffic/sinks/tap.ts';
import type { Head } from './message-reader.ts';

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

function codecOf({ headers }: Head): Codec | undefined {
  const encoding = headers.get('content-encoding')?.toLowerCase();
  if (!encoding || encoding === 'identity') return undefined;
  const codec = CODECS.get(encoding);
  if (!codec) throw new Error('its content encoding is not supported');
  return codec;
}

const JSON_LINES = /^[^;]*[/-](?:ndjson|jsonl|jsonlines|json-lines)\s*(?:;|$)/i;
/** Masking could not tell a value from its label in these, and they are often large. */
const NOT_TEXT = /^(?:multipart|image|audio|video|font)\/[\w.+-]*/i;

const contentTypeOf = ({ headers }: Head): string => headers.get('content-type') ?? '';

export const claimsJson = (head: Head): boolean => isJsonType(contentTypeOf(head));

export const isStream = (head: Head): boolean =>
  isEventStream(contentTypeOf(head)) || JSON_LINES.test(contentTypeOf(head));

/** Collects a body that is one message. */
export class WholeBody {
  readonly #head: Head;
  #chunks: Buffer[] = [];
  #length = 0;

  constructor(head: Head) {
    this.#head = head;
  }

  write(bytes: Buffer): void {
    this.#length += bytes.length;
    if (this.#length <= MAX_MESSAGE_BYTES) this.#chunks.push(bytes);
    else this.#chunks = [];
  }

  /** Its JSON whatever its label, else its text, else why it is Unread. Undefined when it is empty. */
  read(): unknown {
    const chunks = this.#chunks;
    this.#chunks = [];
    if (this.#length === 0) return undefined;
    const other = NOT_TEXT.exec(contentTypeOf(this.#head));
    if (other) return `[${other[0]}]`;
    if (this.#length > MAX_MESSAGE_BYTES) return new Unread(TOO_LARGE);
    const bytes = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
    const options = { maxOutputLength: MAX_MESSAGE_BYTES };
    try {
      return bodyOf(codecOf(this.#head)?.whole(bytes, options) ?? bytes);
    } catch (error) {
      return new Unread(reasonOf(error));
    }
  }
}

/** Reads a body that is many messages, as it passes: server-sent events, or lines of JSON. */
export class StreamedBody {
  readonly #onUnread: (unread: Unread) => void;
  readonly #feed: (bytes: Buffer) => void;
  readonly #isLines: boolean;
  #decompressor: Transform | undefined;
  #hasFailed = false;

  constructor(
    head: Head,
    onEvent: (event: EventSourceMessage) => void,
    onUnread: (unread: Unread) => void,
  ) {
    this.#onUnread = onUnread;
    this.#isLines = !isEventStream(contentTypeOf(head));
    this.#feed = this.#isLines
      ? createLineReader(
          (line) => onEvent({ data: line.toString().trim() }),
          MAX_MESSAGE_BYTES,
          () => onUnread(new Unread(TOO_LARGE)),
        )
      : createEventReader(onEvent, MAX_MESSAGE_BYTES);
    try {
      // Not piped: the client must never wait for the recording.
      this.#decompressor = codecOf(head)?.stream();
    } catch (error) {
      this.#fail(reasonOf(error));
    }
    this.#decompressor?.on('data', (bytes: Buffer) => this.#read(bytes));
    this.#decompressor?.on('error', (error: NodeJS.ErrnoException) => {
      // A stream that is cut has no proper end, and its exchange tells of that.
      if (error.code !== 'Z_BUF_ERROR') this.#fail(reasonOf(error));
    });
  }

  write(bytes: Buffer): void {
    if (this.#hasFailed) return;
    if (this.#decompressor) this.#decompressor.write(bytes);
    else this.#read(bytes);
  }

  /** Calls `then` after the last message. Only in a `whole` body may that lack its line break. */
  end(isWhole: boolean, then: () => void): void {
    const finish = (): void => {
      if (isWhole && this.#isLines) this.#read(Buffer.from('\n'));
      then();
    };
    if (this.#decompressor && !this.#decompressor.destroyed) {
      this.#decompressor.on('close', finish).end();
    } else finish();
  }

  #read(bytes: Buffer): void {
    try {
      if (!this.#hasFailed) this.#feed(bytes);
    } catch {
      this.#fail(TOO_LARGE);
    }
  }

  #fail(reason: string): void {
    this.#hasFailed = true;
    this.#decompressor?.destroy();
    this.#onUnread(new Unread(reason));
  }
}
