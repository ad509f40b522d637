import { refuseDeepNesting } from '../../support/files/read-document.ts';
import { messageOf } from '../../support/input-error.ts';
import { isObject, type Json, jsonOrText } from '../../support/json.ts';
import { listRecordings, type Recording } from '../sources/list-recordings.ts';
import { linesOf, readChunks } from '../sources/read-chunks.ts';
import { errorType } from '../../protocols/message.ts';
import type { Tap } from '../sinks/tap.ts';
import { Callers } from './callers.ts';
import { type Span, spansOf } from './spans.ts';
import { resultType } from '../../model/route.ts';

const MAX_DOCUMENT_MIB = 128;
const FLUSH_EVERY_CHARACTERS = 4 * 2 ** 20;

export interface Imported {
  toolCalls: number;
  /** Tool calls whose span holds neither arguments nor a result. */
  withoutPayload: number;
}

type TraceDocument = { line: number } & ({ text: string } | { reason: string });

/** A file's documents: one on each line, as the Collector writes them, or each indented. */
async function* documentsOf(recording: Recording): AsyncGenerator<TraceDocument> {
  let line = 0;
  let open: { line: number; text: string } | undefined;
  for await (const chunk of readChunks(recording)) {
    if ('reason' in chunk) {
      yield { line: ++line, reason: chunk.reason };
      continue;
    }
    for (const bytes of linesOf(chunk)) {
      const text = bytes
        .toString()
        .replace(/^\uFEFF/, '')
        .trimEnd();
      line++;
      if (!open && text === '{') open = { line, text: '' };
      if (!open) {
        if (text !== '') yield { line, text };
        continue;
      }
      open.text += text;
      if (open.text.length > MAX_DOCUMENT_MIB * 2 ** 20) {
        yield { line: open.line, reason: `is larger than the limit of ${MAX_DOCUMENT_MIB} MiB` };
        return;
      }
      if (text !== '}') continue;
      yield open;
      open = undefined;
    }
  }
  if (open) yield open;
}

function parseDocument(piece: TraceDocument): Json {
  if ('reason' in piece) throw new Error(piece.reason);
  const document = jsonOrText(piece.text);
  if (typeof document === 'string') throw new Error('is not valid JSON');
  // The Collector's file holds other signals too, if it is set up so.
  const signals = ['resourceSpans', 'resourceLogs', 'resourceMetrics'];
  if (!isObject(document) || !signals.some((key) => key in document)) {
    throw new Error('is not OTLP JSON: it has no "resourceSpans"');
  }
  return refuseDeepNesting(document as Json);
}

function recordCall(tap: Tap, { id: callId, service, tool }: Span, agent?: string): void {
  if (!tool) return;
  const { name: type, start, end, arguments: sent, result, failure } = tool;
  const [from, to] = [tap.from ?? agent ?? service ?? 'client', tap.to ?? type];
  if (sent !== undefined) {
    tap.recorder.record({ time: start, from, to, type, body: sent, callId, side: 'sender' });
  }
  // A span without payloads leaves no line, not even of its failure.
  if (result === undefined && (failure === undefined || sent === undefined)) return;
  tap.recorder.record({
    time: end,
    from: to,
    to: from,
    type: failure === undefined ? resultType(type) : errorType(type),
    body: result === undefined ? failure : result,
    callId,
    side: 'receiver',
  });
}

/** Records the tool calls in OTLP JSON files. A document that cannot be read is told to the tap. */
export async function importSpans(paths: readonly string[], tap: Tap): Promise<Imported> {
  const imported = { toolCalls: 0, withoutPayload: 0 };
  let unflushed = 0;
  const callers = new Callers((span, agent) => recordCall(tap, span, agent));
  for (const recording of listRecordings(paths)) {
    for await (const piece of documentsOf(recording)) {
      let document: Json;
      try {
        document = parseDocument(piece);
      } catch (error) {
        tap.onMissed(`${recording.file}:${piece.line} ${messageOf(error)}`);
        continue;
      }
      for (const span of spansOf(document)) {
        callers.add(span);
        if (!span.tool) continue;
        if ((span.tool.arguments ?? span.tool.result) === undefined) imported.withoutPayload++;
        imported.toolCalls++;
      }
      // Reading must not run far ahead of writing.
      unflushed += 'text' in piece ? piece.text.length : 0;
      if (unflushed < FLUSH_EVERY_CHARACTERS) continue;
      unflushed = 0;
      await tap.recorder.flush();
    }
  }
  callers.giveUp();
  return imported;
}
