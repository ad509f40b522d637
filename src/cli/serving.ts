import { InvalidArgumentError } from 'commander';

export function portNumber(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Give a port from 1 to 65535, or 0 for any free one.');
}

/** Aborts when the process is first told to stop. The second time, the process ends at once. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  function stop(): void {
    process.off('SIGINT', stop).off('SIGTERM', stop);
    controller.abort();
  }
  process.on('SIGINT', stop).on('SIGTERM', stop);
  return controller.signal;
}
