import { mergeTallies, type Tally } from './tally/tally.ts';

/** A window that grew for ever would keep an old failure recent. */
const MAX_OPEN_MS = 3_600_000;

export interface TrafficWindow {
  /** The times of its first and last message. */
  start: number;
  end: number;
  openedAt: number;
  tally: Tally;
}

/**
 * A follower's traffic, in windows that a broker can add up. Of windows that overlap it takes the
 * largest, so traffic that falls into an earlier window is merged with it, and that is sent again.
 */
export class TrafficWindows {
  #fresh: Tally | undefined;
  /** Losses that came alone. They are sent as they are, and again with the next messages. */
  #losses: TrafficWindow | undefined;
  #open: TrafficWindow[] = [];
  /** Those that the broker does not have as they are now. The caller takes out what it has sent. */
  readonly unsent = new Set<TrafficWindow>();

  /** Takes `tally` over. */
  add(tally: Tally): void {
    this.#fresh = mergeTallies([this.#fresh ?? [], tally].flat());
  }

  /** Makes a window of what was added since the last cut. */
  cut(now: number): void {
    if (!this.#fresh) return;
    const tally = mergeTallies([this.#losses?.tally ?? [], this.#fresh].flat());
    if (this.#losses) this.unsent.delete(this.#losses);
    this.#fresh = this.#losses = undefined;
    const rows = [...tally.routes.flat(), ...tally.rules.flat()];
    if (rows.length === 0) {
      this.#losses = { start: now, end: now, openedAt: now, tally };
      if (tally.unreadable > 0 || tally.gaps.flat().length > 0) this.unsent.add(this.#losses);
      return;
    }
    // The time is fixed here, so that a window that is sent twice is the same window.
    const spans = rows.map((row) => (row.window ??= { start: now, end: now }));
    const start = spans.reduce((least, span) => Math.min(least, span.start), Infinity);
    const end = spans.reduce((most, span) => Math.max(most, span.end), -Infinity);
    const open = this.#open.filter(({ openedAt }) => now - openedAt < MAX_OPEN_MS);
    const met = open.filter((window) => window.start <= end + 1 && start <= window.end + 1);
    const merged = {
      start: Math.min(start, ...met.map((window) => window.start)),
      end: Math.max(end, ...met.map((window) => window.end)),
      openedAt: Math.min(now, ...met.map((window) => window.openedAt)),
      tally: mergeTallies([...met.map((window) => window.tally), tally]),
    };
    for (const window of met) this.unsent.delete(window);
    this.#open = [...open.filter((window) => !met.includes(window)), merged];
    this.unsent.add(merged);
  }
}
