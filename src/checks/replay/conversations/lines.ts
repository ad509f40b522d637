// A line as the message store takes it, from the scanner and from the parser.

import type { Marks } from '../../../traffic/masking/masked-body.ts';
import { asText } from '../../../traffic/sources/log-mapping.ts';
import type { RecordedMessage } from '../../../traffic/sources/parse-line.ts';
import type { LinePosition } from '../../../traffic/sources/source.ts';
import { hashBytes, hashText, viewOf } from '../../conversation/hash.ts';
import { endOfPlainText } from '../scan/fields.ts';
import type { LineScanner, Scannable } from '../scan/line-scanner.ts';
import { byteAt, bytes, parseSpan, QUOTE, view } from '../scan/memory.ts';
import { FLAG, type Header, type StoredTraits, type Span } from './records.ts';
import { stringifyAsRead, withBigInts } from '../../../support/numerals.ts';

const idAt = (start: number, end: number): number => {
  if (start < 0) return 0;
  const isText =
    byteAt(start) === QUOTE && end - start > 2 && endOfPlainText(start + 1) === end - 1;
  return isText ? hashBytes(view, start + 1, end - 1) : hashText(asText(parseSpan(start, end)));
};

/** One object is reused for every line, so that reading makes no garbage. */
export class LineToStore implements Header {
  flags = 0;
  time = NaN;
  order = 0;
  line = 0;
  conversation = NaN;
  call = NaN;
  digest = 0;
  marks: Marks | undefined = undefined;
  readonly #scanned: Span = { bytes, view, start: 0, end: 0 };
  #parsed: RecordedMessage | undefined = undefined;

  ofScanner<Open extends Scannable>(scanner: LineScanner<Open>, order: number, line: number): this {
    this.flags = scanner.isAccepted ? FLAG.accepted : 0;
    this.time = scanner.time() ?? NaN;
    this.order = order;
    this.line = line;
    this.conversation = idAt(scanner.conversationStart, scanner.conversationEnd);
    this.call = idAt(scanner.callStart, scanner.callEnd);
    this.marks = scanner.isRedacted
      ? { redacted: scanner.redacted(), masked: scanner.masked }
      : undefined;
    this.#scanned.start = scanner.bodyStart;
    this.#scanned.end = scanner.bodyEnd;
    this.#parsed = undefined;
    return this;
  }

  ofParser(
    message: RecordedMessage,
    { order, line }: LinePosition,
    time: number | undefined,
  ): this {
    const { redacted, masked } = message;
    this.flags = 0;
    this.time = time ?? NaN;
    this.order = order;
    this.line = line;
    this.conversation = hashText(message.conversationId);
    this.call = hashText(message.callId);
    this.marks = redacted.length > 0 ? { redacted, masked } : undefined;
    this.#parsed = message;
    return this;
  }

  /** Nothing is known of its body. */
  get isBlank(): boolean {
    return this.marks !== undefined && !!this.marks.redacted?.includes('');
  }

  /** Where the body's JSON lies. */
  body(): Span {
    if (!this.#parsed) return this.#scanned;
    const text = Buffer.from(stringifyAsRead(this.#parsed.body));
    return { bytes: text, view: viewOf(text), start: 0, end: text.length };
  }

  fields(traits: StoredTraits): unknown {
    return this.#parsed ? withBigInts(this.#parsed.body) : traits.readFields(this.#scanned.start);
  }
}
