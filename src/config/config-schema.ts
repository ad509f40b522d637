import { z } from 'zod';
import { BrokerSection } from './broker-section.ts';
import { RecordSection } from './record-section.ts';
import { ReplaySection } from './replay-section.ts';
import { VerifySection } from './verify-section.ts';

const Name = z.string().min(1);

const WaiverEntry = z.strictObject({
  from: Name,
  to: Name,
  type: Name,
  code: Name,
  path: z.string().regex(/^(\/|$)/),
  reason: Name,
  expires: z.iso.date(),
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
