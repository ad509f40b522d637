import type { TrafficMessage } from '../../model/message.ts';
import type { TraceSpan } from './span.ts';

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

/** Turns spans and other exports into messages. */
export class TraceReader {
  readonly emit: (message: TrafficMessage) => void;
  readonly #contents: TraceContents = { spans: 0, conventions: [], toolCalls: 0, withoutPayload: 0, handoffs: 0, userTurns: 0 };

  constructor(emit: (message: TrafficMessage) => void) {
    this.emit = emit;
  }

  addSpan(_span: TraceSpan): void {
    this.#contents.spans++;
  }

  addDocument(_document: unknown): boolean {
    return false;
  }

  settle(): void {}

  end(): TraceContents {
    return this.#contents;
  }
}
