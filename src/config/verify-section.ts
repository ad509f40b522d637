import { z } from 'zod';

const Text = z.string().min(1);
const Count = z.int().min(1);

/** How one sender is verified. */
export const VerifySection = z.strictObject({
  command: Text.optional(),
  url: Text.optional(),
  protocol: z.enum(['pact', 'mcp', 'a2a']).optional(),
  call: z.array(Text).optional(),
  mcpVersion: Text.optional(),
  messagePath: Text.optional(),
  stateUrl: Text.optional(),
  samples: Count.optional(),
  maxFailureRate: z.number().min(0).lt(1).optional(),
  confidence: z.number().gt(0).lt(1).optional(),
  concurrency: Count.optional(),
  maxCalls: Count.optional(),
  // A bare number is seconds, as on the command line.
  timeout: z.union([Text, z.number().positive().transform(String)]).optional(),
  declaredOnly: z.boolean().optional(),
});
