import { z } from 'zod';
import { parseDay } from '../finding/waiver.ts';
import { BrokerSection } from './broker-section.ts';
import { RecordSection } from './record-section.ts';
import { ReplaySection } from './replay-section.ts';
import { VerifySection } from './verify-section.ts';

const Name = z.string().min(1);

const Day = z.union([z.string(), z.number()]).transform((written, context) => {
  const day = parseDay(written);
  if (day !== undefined) return day;
  const message = `${written} is no date, or leaves day and month in doubt. Write it as YYYY-MM-DD.`;
  context.issues.push({ code: 'custom', input: written, message });
  return z.NEVER;
});

const WaiverEntry = z.strictObject({
  from: Name,
  to: Name,
  type: Name,
  code: Name,
  path: z.string().regex(/^(\/|$)/),
  reason: Name,
  expires: Day,
});

export const ConfigSchema = z.strictObject({
  pacts: Name.optional(),
  schemas: Name.optional(),
  waivers: z.array(WaiverEntry).optional(),
  broker: BrokerSection.optional(),
  record: RecordSection.optional(),
  replay: ReplaySection.optional(),
  /** Settings of `verify`, by the sender's name. */
  senders: z.record(Name, VerifySection).optional(),
});

export type Config = z.output<typeof ConfigSchema>;
