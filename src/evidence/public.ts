export { infer, type InferOptions, type InferReport } from './infer/infer.ts';
export type { InferredRoute } from './infer/inference.ts';
export { evidence, type EvidenceOptions } from './evidence.ts';
export type { Probe } from './calls/read-probes.ts';
export type { ApiReference } from './reference/types.ts';
export type { EvidenceReport } from './report.ts';
export { evidenceRules } from './rules/catalogue.ts';
export type { EvidenceFinding, EvidenceRule } from './rules/rule.ts';
export type { FieldStatus } from './tally/statuses.ts';
