import type { replay as run } from './replay.ts';

export type { ReplayOptions } from './replay.ts';
export type { FindingGroup, ReplayReport, RouteReport } from './report/report.ts';

/** Checks recordings against pacts and published schemas, and gives what `replay --json` prints. */
export const replay: typeof run = async (...args) => (await import('./replay.ts')).replay(...args);
