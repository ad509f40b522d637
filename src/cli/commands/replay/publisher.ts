import { setTimeout as sleep } from 'node:timers/promises';
import type { Tally } from '../../../checks/replay/tally/tally.ts';
import { TrafficWindows } from '../../../checks/replay/windows.ts';
import { messageOf } from '../../../support/input-error.ts';
import { printable } from '../../../support/text.ts';
import { note } from '../../output.ts';

/** The broker keeps every summary, so a follower that has run for long sends them less often. */
const [FIRST_PAUSE_MS, LAST_PAUSE_MS, PAUSE_GROWTH] = [1000, 60_000, 1.1];

export interface Publisher {
  /** Takes `tally` over. */
  add(tally: Tally): void;
  /** Sends the rest, and throws if the broker is still away. */
  finish(): Promise<void>;
}

/** Sends what a follower finds, window by window. What the broker did not get is sent again. */
export function startPublisher(publish: (tally: Tally) => Promise<void>): Publisher {
  const windows = new TrafficWindows();
  const finished = new AbortController();

  async function send(): Promise<void> {
    windows.cut(Date.now());
    for (const window of windows.unsent) {
      await publish(window.tally);
      windows.unsent.delete(window);
    }
  }

  async function keepSending(): Promise<void> {
    const { signal } = finished;
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * PAUSE_GROWTH, LAST_PAUSE_MS)) {
      // The timer must not keep a follower alive whose source has failed.
      await sleep(pause, undefined, { signal, ref: false }).catch(() => {});
      if (signal.aborted) return;
      await send().catch((error) => note(`Will publish later: ${printable(messageOf(error))}`));
    }
  }

  const sending = keepSending();
  return {
    add: (tally) => windows.add(tally),
    async finish() {
      finished.abort();
      await sending;
      await send();
    },
  };
}
