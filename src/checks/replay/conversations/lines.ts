// A line as the notebook takes it, from the scanner and from the parser.

import type { Marks } from '../../../traffic/masking/masked-body.ts';
import { asText } from '../../../traffic/sources/log-mapping.ts';
import type { RecordedMessage } from '../../../traffic/sources/parse-line.ts';
import { hashBytes, hashText, viewOf } from '../../conversation/hash.ts';
import type { LineScanner, Scannable } from '../scan/line-scanner.ts';
import { byteAt, bytes, parseSpan, QUOTE, view } from '../scan/memory.ts';
import { isPlain } from '../scan/strings.ts';
import type { LineToNote } from './notebook.ts';
import type { NotedKind, Span } from './records.ts';

const idAt = (start: number, end: number): number => {
  if (start < 0) return 0;
  const isText = byteAt(start) === QUOTE && end - start > 2 && isPlain(start, end);
  return isText ? hashBytes(view, start + 1, end - 1) : hashText(asText(parseSpan(start, end)));
};

/** One object stands for each line of a scanner in turn. */
export class ScannedLine implements LineToNote {
  conversation = 0;
  call = 0;
  marks: Marks | undefined = undefined;
  readonly #body: Span = { bytes, view, start: 0, end: 0 };

  of<Open extends Scannable>(scanner: LineScanner<Open>): this {
    this.conversation = idAt(scanner.conversationStart, scanner.conversationEnd);
    this.call = idAt(scanner.callStart, scanner.callEnd);
    this.marks = scanner.isRedacted
      ? { redacted: scanner.redacted(), masked: scanner.masked }
      : undefined;
    this.#body.start = scanner.bodyStart;
    this.#body.end = scanner.bodyEnd;
    return this;
  }

  body(): Span {
    return this.#body;
  }

  fields(kind: NotedKind): unknown {
    return kind.readFields(this.#body.start, this.#body.end);
  }
}

export function parsedLine({
  conversationId,
  callId,
  body,
  redacted,
  masked,
}: RecordedMessage): LineToNote {
  return {
    conversation: hashText(conversationId),
    call: hashText(callId),
    marks: redacted.length > 0 ? { redacted, masked } : undefined,
    body() {
      const text = Buffer.from(JSON.stringify(body));
      return { bytes: text, view: viewOf(text), start: 0, end: text.length };
    },
    fields: () => body,
  };
}
