import type { Attributes } from './attributes.ts';

/** One operation of a trace, whichever file or protocol brought it. */
export interface TraceSpan {
  traceId: string;
  spanId: string;
  parentId?: string;
  name: string;
  /** Milliseconds since 1970. */
  start?: number;
  end?: number;
  /** The resource's `service.name`. */
  service?: string;
  attributes: Attributes;
  events: { name: string; attributes: Attributes }[];
  /** Present if its status is an error, with what the status says. */
  error?: string;
  /** Whether the tracer says that it dropped some of the attributes. */
  hasDropped?: boolean;
}
