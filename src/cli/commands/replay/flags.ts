import type { Shard } from '../../../checks/replay/slices.ts';
import type { OwnCodeOptions } from '../../../contracts/receiver-program/own-code.ts';
import type { StreamSourceFlags } from '../../nats-options.ts';
import type { ContractFlags, ReportFlags } from '../../options.ts';

export interface ReplayFlags extends ContractFlags, ReportFlags, StreamSourceFlags, OwnCodeOptions {
  receiver?: string;
  contracts?: string;
  threads?: number;
  shard?: Shard;
  minCoverage?: number;
  values?: boolean;
  from?: string[];
  to?: string[];
  type?: string[];
  since?: string;
  until?: string;
  environment?: string;
  publish?: boolean;
  receiverVersion?: string;
  whole?: boolean;
  drift?: boolean;
  baseline?: string[];
  failOnShift?: boolean;
  html?: string;
  save?: string;
  merge?: boolean;
  progress?: boolean;
  follow?: boolean;
  group?: string;
  metricsPort?: number;
  metricsHost?: string;
}
