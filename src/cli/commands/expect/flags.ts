import type { ReportFlags } from '../../options.ts';

export interface ExpectFlags extends ReportFlags {
  receiver: string;
  sender?: string;
  type?: string;
  schema?: string;
  pydantic?: string;
  python?: string;
  handler?: string;
  command?: string;
  skip?: string[];
  rule?: string[];
  example?: string[];
  keep?: string[];
  requestSchema?: string;
  requestPydantic?: string;
  requestExample?: string[];
  state?: string[];
  metadata?: string[];
  drop?: string[];
  pacts?: string;
  config?: string;
}
