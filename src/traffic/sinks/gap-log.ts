import { isObject, jsonOrText } from '../../support/json.ts';
import { parseTime } from '../../support/time.ts';
import { type Gap, gapIn, routeIn } from '../gap.ts';
import { type Route, routeKey } from '../../model/route.ts';

/** Further losses are counted together, with no route. */
const MAX_GAPS = 1000;
const TOO_MANY = 'there are too many to list';

/** In milliseconds, since a full buffer adds to it for every message. */
interface OpenGap extends Omit<Gap, 'start' | 'end'> {
  start: number;
  end: number;
}

/** A recorder writes a line's time and route before its body, which need not be parsed. */
function headOf(line: string): unknown {
  const bodyAt = line.indexOf(',"body":');
  return jsonOrText(bodyAt < 0 ? line : `${line.slice(0, bodyAt)}}`);
}

/** Counts what a recorder has lost, until it can write that into the recording. */
export class GapLog {
  readonly #gaps = new Map<string, OpenGap>();

  /** `message` is whatever the recorder was given. `reason` must hold nothing of it. */
  addMessage(message: unknown, reason: string): void {
    let route: Route | undefined;
    let time: number | undefined;
    try {
      route = routeIn(message);
      time = route && parseTime((message as { time?: unknown }).time);
    } catch {
      // A getter threw, and the message is counted all the same.
    }
    time ??= Date.now();
    this.#add({ route, count: 1, start: time, end: time, reason });
  }

  /** Counts the messages of these lines of a recording, and takes over the gaps among them. */
  addLines(lines: string, reason: string): void {
    for (const line of lines.split('\n')) {
      if (line === '') continue;
      const head = headOf(line);
      const gap = isObject(head) && gapIn(head);
      if (!gap) this.addMessage(head, reason);
      else
        this.#add({
          ...gap,
          start: parseTime(gap.start) ?? 0,
          end: parseTime(gap.end) ?? Date.now(),
        });
    }
  }

  get isEmpty(): boolean {
    return this.#gaps.size === 0;
  }

  /** The lines that tell of all that was added since the last call. */
  take(): Buffer {
    const lines = [...this.#gaps.values()].map(({ route, count, start, end, reason }) => {
      const gap = { route, count, start: new Date(start), end: new Date(end), reason };
      return `${JSON.stringify({ gap })}\n`;
    });
    this.#gaps.clear();
    return Buffer.from(lines.join(''));
  }

  #add(gap: OpenGap): void {
    const key = (gap.route ? routeKey(gap.route) : '') + gap.reason;
    const known = this.#gaps.get(key);
    if (known) {
      known.count += gap.count;
      known.start = Math.min(known.start, gap.start);
      known.end = Math.max(known.end, gap.end);
    } else if (this.#gaps.size < MAX_GAPS || (!gap.route && gap.reason === TOO_MANY))
      this.#gaps.set(key, gap);
    else this.#add({ ...gap, route: undefined, reason: TOO_MANY });
  }
}
