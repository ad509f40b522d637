import type { Shard } from '../../../checks/replay/slices.ts';
import type { ContractFlags } from '../../options.ts';
import type { JsonFlag } from '../../output.ts';
import type { ReportFlags } from '../../reports/report-options.ts';
import type { StreamFlags } from './stream-options.ts';

export interface ReplayFlags extends ContractFlags, JsonFlag, ReportFlags, StreamFlags {
  contracts?: string;
  threads?: number;
  shard?: Shard;
  values?: boolean;
  from?: string[];
  to?: string[];
  type?: string[];
  since?: string;
  until?: string;
  environment?: string;
  publish?: boolean;
  receiverVersion?: string;
  drift?: boolean;
  html?: string;
  save?: string;
  merge?: boolean;
  progress?: boolean;
}
