import type { Progress } from '../../../checks/replay/tally-files.ts';
import { count } from '../../../support/text.ts';

const TERMINAL_INTERVAL_MS = 200;
const LOG_INTERVAL_MS = 10_000;
const CLEAR_LINE = '\r\u001b[K';

interface ProgressLine {
  show: (progress: Progress) => void;
  clear: () => void;
}

/** Shows progress on standard error: in place on a terminal, and now and then in a log. */
export function progressLine(wanted: boolean | undefined): ProgressLine {
  const { isTTY } = process.stderr;
  const interval = isTTY ? TERMINAL_INTERVAL_MS : LOG_INTERVAL_MS;
  let due = wanted === false ? Infinity : wanted ? 0 : performance.now() + interval;
  let isShown = false;
  return {
    show({ lines, share }) {
      if (performance.now() < due) return;
      due = performance.now() + (wanted ? Math.min(interval, 1000) : interval);
      const percent = share === undefined ? '' : ` (${Math.floor(share * 100)}%)`;
      const text = `Replayed ${count(lines, 'line')}${percent}`;
      process.stderr.write(isTTY ? CLEAR_LINE + text : `${text}\n`);
      isShown = true;
    },
    clear() {
      if (isShown && isTTY) process.stderr.write(CLEAR_LINE);
    },
  };
}
