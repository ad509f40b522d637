// Tells a trace from a recording by its start, without loading the code that reads traces.

import { peek } from './decompress.ts';
import { HEAD_BYTES } from './documents.ts';

/** An export may open with long inputs, and a console with whatever else the program printed. */
export const TRACE_HEAD_BYTES = 64 * 1024;

/** A console holds JSON or JavaScript objects, among other text. */
export type TraceFormat = 'protobuf' | 'json' | 'console';

const OWN_START = /^\{"(?:time":"[^"]*","from|from|gap)":/;
const OWN_KEYS = new Set(['"from"', '"to"', '"body"', '"gap"']);
const TOKEN = /("(?:[^"\\\n]|\\.)*")(\s*:)?|\n?\{|\}/g;
/** The first field of a request, perhaps after the Collector's length. Text has no such bytes. */
// oxlint-disable-next-line no-control-regex
const PROTOBUF = /^(?:[\0-\x09].{3})?\n.{1,200}?\x12/s;
const CONSOLE =
  /"context":\s*\{\s*"trace_id":\s*"0x|^ {2}(?:traceId: \S*'[\da-f]{32}'|instrumentationScope: \{)/m;
const JSON_KEYS =
  'resource(?:Spans|Logs|Metrics|_spans|_logs|_metrics)|batches|traceID|observations|projectId|' +
  'parentObservationId|run_type|dotted_order|span_data|workflow_name|tool_calls|tool_use_id';
const JSON_VALUES =
  '(?:role"\\s*:\\s*"(?:user|assistant|system|developer|tool)|object"\\s*:\\s*"trace(?:\\.span)?|' +
  'type"\\s*:\\s*"(?:function_call|tool_use))"';
const JSON_MARK = new RegExp(`"(?:(?:${JSON_KEYS})"\\s*:|${JSON_VALUES})`);

/** A message's body may hold anything, so only the keys of the outermost objects count. */
function hasOwnKeys(text: string): boolean {
  let depth = 0;
  for (const [token, key, colon] of text.matchAll(TOKEN)) {
    if (key === undefined) depth = token === '}' ? depth - 1 : token === '{' ? depth + 1 : 1;
    // The console exporter for logs writes a "body" too.
    else if (colon && depth === 1 && OWN_KEYS.has(key))
      return key !== '"body"' || !CONSOLE.test(text);
  }
  return false;
}

/** False for a recording, and undefined if these bytes do not tell. */
export function traceFormatOf(head: Buffer): TraceFormat | false | undefined {
  const text = head.toString('latin1', 0, TRACE_HEAD_BYTES);
  if (OWN_START.test(text)) return false;
  if (PROTOBUF.test(text)) return 'protobuf';
  if (hasOwnKeys(text)) return false;
  if (CONSOLE.test(text)) return 'console';
  return JSON_MARK.test(text) ? 'json' : undefined;
}

export interface Recognised {
  /** Undefined unless it is a trace. */
  format: TraceFormat | undefined;
  /** All of them, from the start. */
  blocks: AsyncIterable<Buffer>;
}

/** Reads no further ahead than it must, since a pipe may be slow. */
export async function recognise(source: AsyncIterable<Buffer>): Promise<Recognised> {
  const first = await peek(source, HEAD_BYTES);
  if (traceFormatOf(first.head) === false) return { format: undefined, blocks: first.blocks };
  const { head, blocks } = await peek(first.blocks, TRACE_HEAD_BYTES);
  return { format: traceFormatOf(head) || undefined, blocks };
}
