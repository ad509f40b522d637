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
  /** As plain JSON, under the names that its tracer gave them. */
  attributes: Record<string, unknown>;
  events: { name: string; attributes: Record<string, unknown> }[];
  /** Present if its status is an error, with what the status says. */
  error?: string;
  /** Whether the tracer says that it dropped some of the attributes. */
  hasDropped?: boolean;
}
