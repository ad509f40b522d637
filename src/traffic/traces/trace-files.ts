// Takes the spans and other exports out of files, whatever contains them.

import type { TrafficMessage } from '../../model/message.ts';
import { asObject } from '../../protocols/fields.ts';
import { messageOf } from '../../support/input-error.ts';
import { MAX_NESTING, nestsDeeperThan, TOO_DEEP } from '../../support/json.ts';
import { count } from '../../support/text.ts';
import type { TraceFormat } from '../sources/recognise.ts';
import type { Chunk } from '../sources/source.ts';
import { ByteWindow } from './byte-window.ts';
import { spanOfConsole } from './console.ts';
import { spansOfJaeger } from './jaeger.ts';
import { JsonDocuments } from './json-documents.ts';
import { isOtlpJson, spansOfOtlpJson } from './otlp.ts';
import type { TraceSpan } from './span.ts';
import { type TraceContents, TraceReader } from './trace-reader.ts';

/** So many messages are handed on together. */
const BATCH = 128;
const OTHER_SIGNALS = ['resourceLogs', 'resourceMetrics', 'resource_logs', 'resource_metrics'];
const UNKNOWN = 'is not OTLP JSON, nor another trace or transcript that can be read';

/** The reason reads on from the place: a line, or in protobuf a byte. */
export type Fault = { reason: string } & ({ line: number } | { byte: number });

export interface Batch {
  messages: TrafficMessage[];
  faults: Fault[];
}

/** Reads files one after the other, so a trace may go on in the next. */
export class TraceFiles {
  #batch: Batch = { messages: [], faults: [] };
  #otherSignals = 0;
  readonly #reader = new TraceReader((message) => this.#batch.messages.push(message));

  /** Throws what the blocks throw, once all that came before has been given. */
  async *read(blocks: AsyncIterable<Buffer>, format: TraceFormat): AsyncGenerator<Batch> {
    const window = new ByteWindow(blocks, format !== 'protobuf');
    try {
      yield* format === 'protobuf'
        ? this.#protobuf(window)
        : this.#json(window, format === 'console');
      yield this.#take();
      if (window.failure) throw window.failure;
    } finally {
      await window.close();
    }
  }

  /** Gives the messages that were waiting for spans which never came. */
  end(): Batch & { contents: TraceContents; notes: string[] } {
    const contents = this.#reader.end();
    return { ...this.#take(), contents, notes: notesOn(contents, this.#otherSignals) };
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
      (reason, byte) => this.#batch.faults.push({ reason, byte }),
    );
    while (!window.hasEnded) {
      await window.readMore();
      const before = reader.offset;
      try {
        reader.read(window.bytes, window.hasEnded);
      } catch (error) {
        this.#batch.faults.push({ reason: messageOf(error), byte: reader.offset });
        return;
      }
      window.drop(reader.offset - before);
      if (this.#isFull) yield this.#take();
    }
  }

  async *#json(window: ByteWindow, isConsole: boolean): AsyncGenerator<Batch> {
    for await (const piece of new JsonDocuments(window).read(isConsole)) {
      try {
        if ('reason' in piece) this.#batch.faults.push(piece);
        else if (!this.#add(piece.document) && !isConsole) throw new Error(UNKNOWN);
      } catch (error) {
        this.#batch.faults.push({ line: piece.line, reason: messageOf(error) });
      }
      if (this.#isFull) yield this.#take();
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
function notesOn(contents: TraceContents, otherSignals: number): string[] {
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

function* chunksOf({ messages, faults }: Batch): Generator<Chunk> {
  for (const fault of faults) {
    const place = 'line' in fault ? `line ${fault.line}` : `byte ${fault.byte}`;
    yield { reason: `has at ${place} what ${fault.reason}`, isFile: true };
  }
  for (let start = 0; start < messages.length; start += BATCH) {
    const lines = messages.slice(start, start + BATCH).map((message) => JSON.stringify(message));
    yield Buffer.from(`${lines.join('\n')}\n`);
  }
}

/** A trace as the lines of a recording. */
export async function* linesOfTrace(
  blocks: AsyncIterable<Buffer>,
  format: TraceFormat,
): AsyncGenerator<Chunk> {
  const files = new TraceFiles();
  let isEmpty = true;
  try {
    for await (const batch of files.read(blocks, format)) {
      isEmpty &&= batch.messages.length + batch.faults.length === 0;
      yield* chunksOf(batch);
    }
  } catch (error) {
    yield* chunksOf(files.end());
    throw error;
  }
  const { notes, ...rest } = files.end();
  yield* chunksOf(rest);
  if (isEmpty && rest.messages.length === 0) {
    yield { reason: `is a trace without messages. ${notes.join(' ').slice(0, -1)}`, isFile: true };
  }
}
