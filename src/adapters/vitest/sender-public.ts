export { withMetadata } from '../../verify/senders/metadata.ts';
export { describeSender } from './describe-sender.ts';
