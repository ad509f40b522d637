export type { ProduceInput, Send, StateHandler, VerifyOptions } from './options.ts';
export { formatVerifyReport } from './render.ts';
export type { InteractionReport, VerifyFinding, VerifyReport } from './report.ts';
export { withMetadata } from './senders/metadata.ts';
export { verifySender } from './verify-sender.ts';
