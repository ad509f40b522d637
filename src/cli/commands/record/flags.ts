import type { NatsFlags } from '../../nats-options.ts';

export interface RecordFlags extends NatsFlags {
  config?: string;
  dir: string;
  stream?: string;
  from?: string;
  to?: string;
  redact?: string[];
  keep?: string[];
  sample?: number;
  maxDiskBytes?: number;
}

export interface HttpFlags extends RecordFlags {
  target: string;
  host: string;
  port: number;
  type?: string;
  route?: string[];
  pacts?: string;
}

export interface SubjectFlags extends RecordFlags {
  type?: string;
  replies?: boolean;
}
