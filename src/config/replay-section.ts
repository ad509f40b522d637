import { z } from 'zod';

const Source = z.union([z.string(), z.strictObject({ const: z.unknown() })]).optional();

export const ReplaySection = z.strictObject({
  /** Where an existing JSON Lines log keeps each part of a message. */
  mapping: z
    .strictObject({
      time: Source,
      from: Source,
      to: Source,
      type: Source,
      body: Source,
      side: Source,
      redacted: Source,
      bodyIsJsonText: z.boolean().optional(),
      where: z
        .record(z.string().regex(/^\//), z.union([z.string(), z.number(), z.boolean(), z.null()]))
        .optional(),
    })
    .optional(),
});
