export { diff } from './diff.ts';
export { diffPaths } from './diff-paths.ts';
export type { Change, Diff, DiffFinding, DiffOptions } from './types.ts';
