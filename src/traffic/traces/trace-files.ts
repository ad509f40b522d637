// Takes the spans and other exports out of files, whatever contains them.

import type { TrafficMessage } from '../../model/message.ts';
import { asObject } from '../../protocols/fields.ts';
import { messageOf } from '../../support/input-error.ts';
import { MAX_NESTING, nestsDeeperThan, TOO_DEEP } from '../../support/json.ts';
import { count } from '../../support/text.ts';
import type { Recording } from '../sources/list-recordings.ts';
import { readBlocks, unreadableBy } from '../sources/read-chunks.ts';
import { recognise, type Recognised } from '../sources/recognise.ts';
import { ByteWindow } from './byte-window.ts';
import { spanOfConsole } from './console.ts';
import { spansOfJaeger } from './jaeger.ts';
import { JsonDocuments } from './json-documents.ts';
import { isOtlpJson, spansOfOtlpJson } from './otlp.ts';
import type { TraceSpan } from './span.ts';
import { type TraceContents, TraceReader } from './trace-reader.ts';

/** So many messages are handed on together. */
export const BATCH = 128;
const OTHER_SIGNALS = ['resourceLogs', 'resourceMetrics', 'resource_logs', 'resource_metrics'];
const UNKNOWN = 'is not OTLP JSON, nor another trace or transcript that can be read';

export interface Fault {
  file: string;
  /** Reads on from the place: a line, a byte of protobuf or, without either, the file. */
  reason: string;
  line?: number;
  byte?: number;
}

export interface Batch {
  /** Each with the file in which its trace began. */
  messages: { file: string; message: TrafficMessage }[];
  faults: Fault[];
}

/** Reads files one after the other, so a trace may go on in the next. */
export class TraceFiles {
  #batch: Batch = { messages: [], faults: [] };
  #otherSignals = 0;
  readonly #reader = new TraceReader((message, file) =>
    this.#batch.messages.push({ file, message }),
  );

  /** `begun` is for a recording whose start has been looked at already. */
  async *read(recording: Recording, begun?: Recognised): AsyncGenerator<Batch> {
    this.#reader.origin = recording.file;
    if (recording.fault) this.#addFault({ reason: recording.fault });
    else {
      const { format, blocks } = begun ?? (await recognise(readBlocks(recording)));
      const window = new ByteWindow(blocks, format !== 'protobuf');
      try {
        yield* format === 'protobuf'
          ? this.#protobuf(window)
          : this.#json(window, format === 'console');
      } finally {
        await window.close();
      }
      if (window.failure) this.#addFault(unreadableBy(recording, window.failure));
    }
    yield this.#take();
  }

  /** Gives the messages that were waiting for spans which never came. */
  end(): Batch & { contents: TraceContents; notes: string[] } {
    const contents = this.#reader.end();
    return { ...this.#take(), contents, notes: notesOn(contents, this.#otherSignals) };
  }

  #addFault(fault: Omit<Fault, 'file'>): void {
    this.#batch.faults.push({ ...fault, file: this.#reader.origin });
  }

  #take(): Batch {
    const batch = this.#batch;
    this.#batch = { messages: [], faults: [] };
    return batch;
  }

  get #isFull(): boolean {
    return this.#batch.messages.length + this.#batch.faults.length >= BATCH;
  }

  async *#protobuf(window: ByteWindow): AsyncGenerator<Batch> {
    const { OtlpProtobufReader } = await import('./otlp-protobuf.ts');
    const reader = new OtlpProtobufReader(
      (span) => this.#reader.addSpan(span),
      (reason, byte) => this.#addFault({ reason, byte }),
    );
    while (!window.hasEnded) {
      await window.readMore();
      const before = reader.offset;
      try {
        reader.read(window.bytes, window.hasEnded);
      } catch (error) {
        this.#addFault({ reason: messageOf(error), byte: reader.offset });
        return;
      }
      window.drop(reader.offset - before);
      if (this.#isFull) yield this.#take();
    }
  }

  async *#json(window: ByteWindow, isConsole: boolean): AsyncGenerator<Batch> {
    for await (const pieces of new JsonDocuments(window).read(isConsole)) {
      for (const piece of pieces) {
        try {
          if ('reason' in piece) this.#addFault(piece);
          else if (!this.#add(piece.document) && !isConsole) throw new Error(UNKNOWN);
        } catch (error) {
          this.#addFault({ line: piece.line, reason: messageOf(error) });
        }
        if (this.#isFull) yield this.#take();
      }
    }
  }

  /** False if any of it is unknown. */
  #add(document: unknown): boolean {
    if (isOtlpJson(document)) return this.#addSpans(spansOfOtlpJson(document));
    // The Collector's file holds other signals too, if it is set up so.
    if (OTHER_SIGNALS.some((key) => key in asObject(document))) return ++this.#otherSignals > 0;
    const isRequests = Array.isArray(document) && document.some(isOtlpJson);
    if (!isRequests) {
      if (nestsDeeperThan(document, MAX_NESTING)) throw new Error(TOO_DEEP);
      const printed = spanOfConsole(document);
      const spans = printed ? [printed] : spansOfJaeger(document);
      if (spans) return this.#addSpans(spans);
      if (this.#reader.addDocument(document)) return true;
    }
    return Array.isArray(document) && document.map((item) => this.#add(item)).every(Boolean);
  }

  #addSpans(spans: TraceSpan[]): true {
    for (const span of spans) this.#reader.addSpan(span);
    return true;
  }
}

/** What a user must know of traces that gave no tool call, or some without payloads. */
export function notesOn(contents: TraceContents, otherSignals: number): string[] {
  const { spans, conventions, toolCalls, withoutPayload, handoffs, userTurns } = contents;
  if (withoutPayload > 0) {
    return [
      `Neither arguments nor a result stand in ${count(withoutPayload, 'tool call')}.`,
      "Switch on the capture of content in the agent's instrumentation.",
    ];
  }
  if (toolCalls + handoffs > 0) return [];
  const known = conventions.length > 0 ? conventions.join(', ') : 'no known convention for agents';
  const held = [
    (spans > 0 || conventions.length > 0) &&
      `${spans > 0 ? count(spans, 'span') : 'messages'} (${known})`,
    userTurns > 0 && `${count(userTurns, 'turn')} of a user`,
    otherSignals > 0 && `${count(otherSignals, 'export')} of logs or metrics`,
  ].filter(Boolean);
  return [
    `Found no tool call or handoff${held.length > 0 ? `, only ${held.join(' and ')}` : ', and no span'}.`,
  ];
}
