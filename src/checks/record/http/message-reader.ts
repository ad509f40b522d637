// Node's own parser cannot serve a go-between that changes nothing: it answers some requests itself,
// refuses others that the target would take, and does not tell where in the bytes a message ends.

import { NEWLINE } from '../../../support/lines.ts';

const MAX_HEAD_BYTES = 128 * 1024;
const REQUEST_LINE = /^(\S+) +(\S+) +HTTP\/1\.\d\s*$/;
const STATUS_LINE = /^HTTP\/1\.\d +(\d{3})\b/;
/** Tells at the first byte that this is something else, such as TLS, whose line may never end. */
const MAY_BEGIN_HEAD = /^[\r\n!-~]/;

export interface Head {
  /** The method and the path with its query. Empty for a response. */
  method: string;
  url: string;
  /** 0 for a request. */
  status: number;
  /** By their names in lower case. Of a repeated header, the last. */
  headers: Map<string, string>;
  /** Exactly as it came, with each byte as one character. */
  text: string;
}

export interface MessageListener {
  /** Passes the head on. Says whether the message can have a body: the answer to HEAD cannot. */
  onHead(head: Head): boolean;
  /** Passes on any bytes that are no head. */
  onBytes(bytes: Buffer): void;
  /** Those bytes that are the body's content, without the framing of its chunks. */
  onContent(bytes: Buffer): void;
  onEnd(): void;
  /** What comes is not HTTP/1, or passes the limit. It is all passed on unread from here. */
  onLost(): void;
}

type ReaderState = 'head' | 'body' | 'size' | 'chunk' | 'chunk-end' | 'trailers' | 'unread';

function parseHead(text: string): Head {
  const [first = '', ...fields] = text.split('\n');
  const [, method = '', url = ''] = REQUEST_LINE.exec(first) ?? [];
  const headers = new Map<string, string>();
  for (const field of fields) {
    const colon = field.indexOf(':');
    if (colon > 0) headers.set(field.slice(0, colon).toLowerCase(), field.slice(colon + 1).trim());
  }
  return { method, url, status: Number(STATUS_LINE.exec(first)?.[1] ?? 0), headers, text };
}

/** Finds the messages in one direction of an HTTP/1 connection. It judges none, and loses no byte. */
export class MessageReader {
  readonly #firstLine: RegExp;
  readonly #listener: MessageListener;
  #state: ReaderState = 'head';
  /** The whole lines of an unfinished head, and the start of an unfinished line. */
  #head = '';
  #line = '';
  /** The bytes that are still to come of this body or chunk. */
  #left = 0;

  constructor(kind: 'requests' | 'responses', listener: MessageListener) {
    this.#firstLine = kind === 'requests' ? REQUEST_LINE : STATUS_LINE;
    this.#listener = listener;
  }

  read(bytes: Buffer): void {
    for (let at = 0; at < bytes.length;) {
      if (this.#state === 'unread') return this.#listener.onBytes(bytes.subarray(at));
      const isContent = this.#state === 'body' || this.#state === 'chunk';
      at = isContent ? this.#readContent(bytes, at) : this.#readLine(bytes, at);
    }
  }

  /** The sender has closed its side, which is how a body without a length ends. */
  end(): void {
    if (this.#state === 'body' && this.#left === Infinity) this.#endMessage();
    this.stopReading();
  }

  /** Passes on what is held back, and all that follows. */
  stopReading(): void {
    const held = this.#state === 'head' ? this.#head + this.#line : '';
    this.#state = 'unread';
    if (held) this.#listener.onBytes(Buffer.from(held, 'latin1'));
  }

  #readContent(bytes: Buffer, at: number): number {
    const content = bytes.subarray(at, Math.min(bytes.length, at + this.#left));
    this.#left -= content.length;
    this.#listener.onBytes(content);
    this.#listener.onContent(content);
    if (this.#left === 0 && this.#state === 'chunk') this.#state = 'chunk-end';
    else if (this.#left === 0) this.#endMessage();
    return at + content.length;
  }

  #readLine(bytes: Buffer, at: number): number {
    const newline = bytes.indexOf(NEWLINE, at);
    const end = newline < 0 ? bytes.length : newline + 1;
    const line = (this.#line += bytes.toString('latin1', at, end));
    if (this.#state !== 'head') this.#listener.onBytes(bytes.subarray(at, end));
    if (this.#head.length + line.length > MAX_HEAD_BYTES || !this.#mayGoOn(newline >= 0)) {
      this.#lose();
    } else if (newline >= 0) {
      this.#line = '';
      this.#onLine(line, line === '\r\n' || line === '\n');
    }
    return end;
  }

  #mayGoOn(isWhole: boolean): boolean {
    if (this.#state !== 'head' || this.#head !== '') return true;
    if (!isWhole) return MAY_BEGIN_HEAD.test(this.#line);
    return this.#firstLine.test(this.#line) || /^\r?\n/.test(this.#line);
  }

  #onLine(line: string, isEmpty: boolean): void {
    if (this.#state === 'size') {
      this.#left = Number.parseInt(line, 16);
      if (!(this.#left >= 0 && Number.isSafeInteger(this.#left))) return this.#lose();
      this.#state = this.#left === 0 ? 'trailers' : 'chunk';
    } else if (this.#state === 'chunk-end') {
      if (!isEmpty) return this.#lose();
      this.#state = 'size';
    } else if (this.#state === 'trailers') {
      if (isEmpty) this.#endMessage();
    } else if (isEmpty && this.#head === '') {
      // Some clients send a line break after a body.
      this.#listener.onBytes(Buffer.from(line));
    } else {
      this.#head += line;
      if (isEmpty) this.#beginBody(parseHead(this.#head));
    }
  }

  #beginBody(head: Head): void {
    this.#head = '';
    const canHaveBody = this.#listener.onHead(head);
    if (!canHaveBody) return this.#endMessage();
    if (/chunked$/i.test(head.headers.get('transfer-encoding') ?? '')) {
      this.#state = 'size';
      return;
    }
    const length = head.headers.get('content-length');
    if (length !== undefined && !/^\d{1,15}$/.test(length)) return this.#lose();
    this.#left = Number(length ?? (head.status === 0 ? 0 : Infinity));
    if (this.#left === 0) this.#endMessage();
    else this.#state = 'body';
  }

  #endMessage(): void {
    this.#state = 'head';
    this.#listener.onEnd();
  }

  #lose(): void {
    this.stopReading();
    this.#listener.onLost();
  }
}
