export { infer, type InferOptions, type InferReport } from './infer/infer.ts';
export type { InferredRoute } from './infer/inference.ts';
