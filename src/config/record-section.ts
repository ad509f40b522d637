import { z } from 'zod';

const Places = z.array(z.string()).optional();

export const RecordSection = z.strictObject({
  /** Places to redact besides credentials: JSON Pointers with `*`, or names of fields. */
  redact: Places,
  /** Places that only look like credentials. */
  keep: Places,
  sample: z.number().min(0).max(1).optional(),
  maxDiskBytes: z.int().positive().optional(),
  /** Types of plain HTTP requests, by method and path: `POST /invoices/:id`. */
  routes: z.record(z.string(), z.string().min(1)).optional(),
});
