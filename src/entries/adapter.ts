export {
  Adapter,
  type AdapterOptions,
  type CheckOptions,
  type End,
  type GuardedCall,
  refusalText,
  type Signature,
  type Stop,
} from '../adapters/adapter.ts';
export type { Contracts } from '../adapters/contracts-by-name.ts';
