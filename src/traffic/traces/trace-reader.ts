import type { TrafficMessage } from '../../model/message.ts';
import { asList, asObject } from '../../protocols/fields.ts';
import { Cache } from '../../support/cache.ts';
import { isObject } from '../../support/json.ts';
import { conventionsOf } from './conventions.ts';
import {
  isObservation,
  spanOfAgentsSdk,
  spanOfObservation,
  spanOfRun,
  spansOfLangfuseTrace,
} from './exported-spans.ts';
import { MessageWriter } from './message-writer.ts';
import { byStart, OpenTrace } from './open-trace.ts';
import { setField } from './payloads.ts';
import { Settlement } from './settle-trace.ts';
import type { TraceSpan } from './span.ts';
import { type Step, stepOf } from './step.ts';
import { Transcripts } from './transcripts.ts';

/** What is kept of unsettled traces: of open ones, and of those whose root has ended them. */
const MAX_BYTES = 16 * 2 ** 20;
const MAX_ENDED_BYTES = 2 * 2 ** 20;
const MAX_SETTLED_IDS = 20_000;
const MAX_HALF_RUNS = 1000;
const QUIET_MS = { ended: 2000, open: 30_000 };

/** What traces held, so that finding nothing can be explained. */
export interface TraceContents {
  spans: number;
  /** The names of the conventions and formats that were met. */
  conventions: string[];
  toolCalls: number;
  /** Tool calls of which the trace holds neither arguments nor a result. */
  withoutPayload: number;
  handoffs: number;
  userTurns: number;
}

/** Traces in the order of their latest spans. */
class Traces extends Map<string, OpenTrace> {
  bytes = 0;
  #latest: OpenTrace | undefined;

  /** Adds a step to a trace, which becomes the latest. Mostly it is that already. */
  add(trace: OpenTrace, step: Step): void {
    if (trace !== this.#latest) {
      this.take(trace.id);
      this.set(trace.id, (this.#latest = trace));
    } else this.bytes -= trace.size;
    trace.add(step);
    this.bytes += trace.size;
  }

  take(id: string): OpenTrace | undefined {
    const trace = this.get(id);
    if (trace && this.delete(id)) this.bytes -= trace.size;
    if (trace === this.#latest) this.#latest = undefined;
    return trace;
  }
}

/**
 * Turns spans and other exports into messages. Spans come in any order, so a trace is kept until it
 * is settled: at the end, when it has gone quiet, or when newer traces need the room.
 */
export class TraceReader {
  /** The file that is being read. A message is emitted with that in which its trace began. */
  origin = '';
  #settling: OpenTrace | undefined;
  readonly #writer: MessageWriter;
  readonly #transcripts: Transcripts;
  readonly #open = new Traces();
  /** Exporters send a span when it ends, so a root that comes after its children is mostly the last. */
  readonly #ended = new Traces();

  /** The ids of the spans and calls of traces that were settled lately. An exporter may send a batch again. */
  readonly #settled = new Cache<string, string[]>(MAX_SETTLED_IDS, (ids) => ids.length + 1);
  /** LangSmith's runs of which only the `post` or only the `patch` has come. */
  readonly #halfRuns = new Map<unknown, Record<string, unknown>>();
  readonly #conventions = new Set<string>();
  #spans = 0;

  constructor(emit: (message: TrafficMessage, origin: string) => void) {
    this.#writer = new MessageWriter((message) => emit(message, (this.#settling ?? this).origin));
    this.#transcripts = new Transcripts(this.#writer);
  }

  addSpan(span: TraceSpan): void {
    this.#add(span);
  }

  /** Reads an export of Langfuse, LangSmith or the Agents SDK, or a transcript. False if it is none of them. */
  addDocument(document: unknown): boolean {
    const fields = asObject(document);
    if (fields.object === 'trace' || fields.object === 'trace.span') {
      this.#add(spanOfAgentsSdk(fields), 'OpenAI Agents SDK');
    } else if (Array.isArray(fields.observations ?? asObject(fields.trace).observations)) {
      for (const span of spansOfLangfuseTrace(fields)) this.#add(span, 'Langfuse');
    } else if (isObservation(fields)) this.#add(spanOfObservation(fields), 'Langfuse');
    else if (
      'run_type' in fields ||
      'dotted_order' in fields ||
      (fields.operation === 'patch' && 'trace_id' in fields)
    )
      this.#addRun(fields);
    else if (this.#transcripts.add(document, this.origin)) this.#conventions.add('chat transcript');
    else {
      const items = [
        document,
        fields.data,
        fields.traces,
        fields.runs,
        fields.post,
        fields.patch,
      ].flatMap(asList);
      return items.filter((item) => isObject(item) && this.addDocument(item)).length > 0;
    }
    return true;
  }

  /** Settles the traces that have gone quiet. A listener calls it now and then. */
  settle(): void {
    const now = Date.now();
    this.#settleWhile(this.#ended, ({ lastArrival }) => now - lastArrival >= QUIET_MS.ended);
    this.#settleWhile(this.#open, ({ lastArrival }) => now - lastArrival >= QUIET_MS.open);
  }

  /** Settles everything, and says what has been seen. */
  end(): TraceContents {
    this.#giveUpHalfRuns(0);
    for (const { id } of [...this.#ended.values(), ...this.#open.values()].sort(byStart)) {
      this.#settle(this.#ended.take(id) ?? this.#open.take(id));
    }
    return { spans: this.#spans, conventions: [...this.#conventions], ...this.#writer.counts };
  }

  #add(span: TraceSpan, format?: string): void {
    const { traceId, spanId } = span;
    this.#spans++;
    const conventions = conventionsOf(span.attributes);
    if (format) this.#conventions.add(format);
    else for (const { name } of conventions) this.#conventions.add(name);
    const known = this.#open.get(traceId) ?? this.#ended.get(traceId);
    const trace = known ?? new OpenTrace(traceId, this.origin, this.#settled.get(traceId));
    if (trace.steps.has(spanId) || trace.settled?.has(spanId)) return;
    const step = stepOf(span, conventions);
    const hasEnded =
      !step.parentId && (trace.steps.size > 0 || step.kind === 'tool' || step.kind === 'model');
    if (known) (hasEnded ? this.#open : this.#ended).take(traceId);
    (hasEnded ? this.#ended : this.#open).add(trace, step);
    trace.lastArrival = Date.now();
    // Many are settled at a time, since a map is slow to give its first entry after each deletion.
    if (this.#ended.bytes > MAX_ENDED_BYTES)
      this.#settleWhile(this.#ended, () => this.#ended.bytes > MAX_ENDED_BYTES * 0.9);
    if (this.#open.bytes > MAX_BYTES)
      this.#settleWhile(this.#open, () => this.#open.bytes > MAX_BYTES * 0.9);
  }

  #addRun(half: Record<string, unknown>): void {
    const children = asList(half.child_runs);
    const run = this.#halfRuns.get(half.id) ?? {};
    for (const key in half)
      if (half[key] !== null && key !== 'child_runs') setField(run, key, half[key]);
    this.#halfRuns.delete(half.id);
    // Only the payloads of models and tools are read, and those of chains are the largest.
    if (run.run_type === 'chain') run.inputs = undefined;
    if (!half.id || (run.run_type && run.end_time)) this.#add(spanOfRun(run), 'LangSmith');
    else this.#halfRuns.set(half.id, run);
    for (const child of children.filter(isObject)) {
      this.#addRun({ trace_id: run.trace_id ?? run.id, parent_run_id: run.id, ...child });
    }
    if (this.#halfRuns.size > MAX_HALF_RUNS) this.#giveUpHalfRuns(MAX_HALF_RUNS / 2);
  }

  #giveUpHalfRuns(left: number): void {
    for (const [id, run] of this.#halfRuns) {
      if (this.#halfRuns.size <= left) return;
      this.#halfRuns.delete(id);
      this.#add(spanOfRun(run), 'LangSmith');
    }
  }

  #settleWhile(traces: Traces, isDue: (trace: OpenTrace) => boolean): void {
    for (const trace of traces.values()) {
      if (!isDue(trace)) return;
      this.#settle(traces.take(trace.id));
    }
  }

  #settle(trace: OpenTrace | undefined): void {
    if (!trace) return;
    this.#settling = trace;
    const ids = new Settlement(trace, this.#writer).write();
    this.#settling = undefined;
    for (const { kind, id } of trace.steps.values()) if (kind && id) ids.push(id);
    this.#settled.set(trace.id, trace.settled ? [...new Set([...trace.settled, ...ids])] : ids);
    trace.release();
  }
}
