import { asName, asObject } from '../../protocols/fields.ts';
import { agentName, type Step } from './step.ts';

const MAX_ANCESTORS = 256;
const FEW_ITEMS = 16;
/** Past this, a trace keeps only its first and its latest history. Each repeats those before it. */
const MAX_HISTORY_BYTES = 2 ** 20;

interface Timed {
  start: number | undefined;
}

export const byStart = (a: Timed, b: Timed): number => (a.start ?? 0) - (b.start ?? 0);

/** Sorts in place. Most lists are a few items long, and for those `sort` takes longer to set itself up. */
export function sortByStart<Item extends Timed>(items: Item[]): Item[] {
  if (items.length > FEW_ITEMS) return items.sort(byStart);
  for (let next = 1; next < items.length; next++) {
    const item = items[next]!;
    let at = next;
    for (; at > 0 && byStart(items[at - 1]!, item) > 0; at--) items[at] = items[at - 1]!;
    items[at] = item;
  }
  return items;
}

/** The Claude Agent SDK names a subagent only in the call that starts it. */
export const subagentOf = (step: Step): string | undefined =>
  asName(asObject(step.run?.sent?.body).subagent_type);

/** The steps of one trace that have arrived so far. */
export class OpenTrace {
  readonly id: string;
  /** Where its first span came from. */
  readonly origin: string;
  steps = new Map<string, Step>();
  /** The ids of spans and calls in the parts of this trace that were settled before. */
  readonly settled: ReadonlySet<string> | undefined;
  start: number | undefined;
  lastArrival = 0;
  #stepBytes = 0;
  #historyBytes = 0;
  #withHistory: Step[] = [];

  constructor(id: string, origin: string, settled: string[] | undefined) {
    this.settled = settled && new Set(settled);
    this.origin = origin;
    this.id = id;
  }

  get size(): number {
    return this.#stepBytes + this.#historyBytes;
  }

  add(step: Step): void {
    this.steps.set(step.id || `#${this.steps.size}`, step);
    this.#stepBytes += step.size;
    if (step.start !== undefined) this.start = Math.min(this.start ?? step.start, step.start);
    if (!step.history) return;
    this.#withHistory.push(step);
    this.#historyBytes += step.history.size;
    if (this.#historyBytes <= MAX_HISTORY_BYTES) return;
    for (const each of sortByStart(this.#withHistory).splice(1, this.#withHistory.length - 2)) {
      this.#historyBytes -= each.history?.size ?? 0;
      each.history = undefined;
    }
  }

  /** V8 keeps what a long-lived map once held until a full collection, so a settled trace is emptied. */
  release(): void {
    this.steps = new Map();
    this.#withHistory = [];
  }

  /** The step and those above it, nearest first. */
  lineOf(step: Step): Step[] {
    const line = [];
    let each: Step | undefined = step;
    while (each && line.length < MAX_ANCESTORS) {
      line.push(each);
      each = each.parentId === undefined ? undefined : this.steps.get(each.parentId);
    }
    return line;
  }

  /** The nearest agent or named graph above a step or, failing that, the nearest mention of an agent. */
  agentOf(step: Step): string | undefined {
    const line = this.lineOf(step);
    for (let depth = 0; depth < line.length; depth++) {
      const each = line[depth]!;
      if (each.kind === 'agent' && each.agent) return each.agent;
      const subagent = depth > 0 && subagentOf(each);
      if (subagent) return subagent;
      if (!each.isNode) continue;
      // A node's parent is its graph. A subgraph without a name goes by the node that it is.
      const [graph, outer] = [line[depth + 1], line[depth + 2]];
      const name =
        graph?.agent ??
        agentName(graph?.name) ??
        (outer?.isNode ? agentName(outer.name) : undefined);
      if (name) return name;
    }
    return line.find(({ agent }) => agent)?.agent;
  }
}
