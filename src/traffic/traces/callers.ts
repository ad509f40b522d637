import type { Span } from './spans.ts';
import { Cache } from '../../support/cache.ts';
import { obtain } from '../../support/lists.ts';

const MAX_WAITING = 10_000;
const MAX_ANCESTORS = 256;

/**
 * Finds the agent that made each tool call: the one on its span, or on the nearest span above.
 * A span is exported when it ends, so the calls mostly come first and wait for their parents.
 */
export class Callers {
  readonly #onFound: (span: Span, agent: string | undefined) => void;
  readonly #seen = new Cache<string, Pick<Span, 'agent' | 'parentId'>>();
  readonly #waiting = new Map<string, Span[]>();

  constructor(onFound: (span: Span, agent: string | undefined) => void) {
    this.#onFound = onFound;
  }

  add(span: Span): void {
    const { id, agent, parentId } = span;
    this.#seen.set(id, { agent, parentId });
    const calls = this.#waiting.get(id) ?? [];
    this.#waiting.delete(id);
    if (span.tool) calls.push(span);
    if (calls.length > 0) this.#resolve(calls, span);
    if (this.#waiting.size > MAX_WAITING) this.giveUp(MAX_WAITING / 2);
  }

  /** Stops waiting for the parents that have been missing longest, until `left` remain. */
  giveUp(left = 0): void {
    for (const [id, calls] of this.#waiting) {
      if (this.#waiting.size <= left) return;
      this.#waiting.delete(id);
      for (const call of calls) this.#onFound(call, undefined);
    }
  }

  #resolve(calls: Span[], { agent, parentId }: Pick<Span, 'agent' | 'parentId'>): void {
    for (let depth = 0; !agent && parentId && depth < MAX_ANCESTORS; depth++) {
      const parent = this.#seen.get(parentId);
      if (!parent) {
        const waiting = obtain(this.#waiting, parentId, () => []);
        for (const call of calls) waiting.push(call);
        return;
      }
      ({ agent, parentId } = parent);
    }
    for (const call of calls) this.#onFound(call, agent);
  }
}
