export { prove } from './prove.ts';
export type { Proof, ProveOptions, Verdict } from './types.ts';
