import type { replay as run } from './replay.ts';

/** Checks recordings against pacts and published schemas, and gives what `replay --json` prints. */
export const replay: typeof run = async (...args) => (await import('./replay.ts')).replay(...args);
