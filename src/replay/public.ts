export { replay, type ReplayOptions } from './replay.ts';
export type { FindingGroup, ReplayReport, RouteReport } from './report/report.ts';
