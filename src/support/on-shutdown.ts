export const STOP_SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'] as const;

/** Saves what is in memory or ends child processes, synchronously. `isFinal` says that no timer will run again. */
type Save = (isFinal: boolean) => void;

const savers = new Set<Save>();

function saveAll(isFinal: boolean): void {
  for (const save of savers) save(isFinal);
}

const onExit = (): void => saveAll(true);

/**
 * Listening for a signal switches off its default, which is to end the process. So this listener
 * runs first and steps aside: the program's own listeners find things as they would without it,
 * and if there are none the signal is raised again.
 */
function saveAndStepAside(signal: NodeJS.Signals): void {
  saveAll(false);
  process.off(signal, saveAndStepAside);
  if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
  // The program's listeners have run by then. One that goes on to raise the signal itself, after
  // its own cleaning up, comes through here again.
  process.nextTick(listen);
}

function listen(): void {
  if (savers.size === 0) return;
  for (const signal of STOP_SIGNALS) {
    if (process.listeners(signal)[0] === saveAndStepAside) continue;
    process.off(signal, saveAndStepAside).prependListener(signal, saveAndStepAside);
  }
}

/** Keeps this listener ahead of later ones, except that of another copy of this package. */
function onNewListener(event: string, listener: { name: string }): void {
  const isSignal = (STOP_SIGNALS as readonly string[]).includes(event);
  if (isSignal && listener.name !== saveAndStepAside.name) process.nextTick(listen);
}

/** Calls `save` when the process exits or is told to. Returns a function that undoes this. */
export function onShutdown(save: Save): () => void {
  if (savers.size === 0) process.on('exit', onExit).on('newListener', onNewListener);
  savers.add(save);
  listen();
  return () => {
    savers.delete(save);
    if (savers.size > 0) return;
    process.off('exit', onExit).off('newListener', onNewListener);
    for (const signal of STOP_SIGNALS) process.off(signal, saveAndStepAside);
  };
}
