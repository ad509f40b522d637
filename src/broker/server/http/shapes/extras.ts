// Our additions to the protocol. `protocol/extras.ts` says what the fields mean.

import { z } from 'zod';
import { MAX_KEPT_SAMPLES } from '../../../protocol/kept-samples.ts';
import { isObject, type JsonObject } from '../../../../support/json.ts';
import { sum } from '../../../../support/lists.ts';
import { isSchema } from '../../../../schema/keywords.ts';
import type { JsonSchema } from '../../../../schema/types.ts';
import type { ShiftKind } from '../../../../model/shift.ts';
import { MAX_SAMPLES } from '../../../../model/statistics.ts';
import { checkConversationRules } from '../../../../model/check-conversation-rules.ts';
import type { ConversationRule } from '../../../../model/rule.ts';
import { messageOf } from '../../../../support/input-error.ts';
import type { FindingCode } from '../../../../model/codes.ts';
import { AnyJson, Name, Time, optional } from './basics.ts';

/** Each is a statement in one write, for which all other writers wait. */
const MAX_ROWS = 20_000;

const Count = z.int().min(0);
const Day = z.iso.date();

const Route = z.object({ from: Name, to: Name, type: z.string() });

const Waiver = Route.extend({
  code: z.string(),
  path: z.string(),
  reason: z.string().min(1),
  expires: Day,
});

/** A newer client may know codes that this broker does not. */
const Code = z.string() as z.ZodType<FindingCode>;

const Finding = z.object({
  code: Code,
  severity: z.enum(['error', 'warning']),
  path: z.string(),
  message: z.string(),
  fix: z.string(),
  group: z.string().optional(),
  rule: z.string().optional(),
  actual: z.string().optional(),
  waived: z.object({ reason: z.string(), expires: Day }).optional(),
});

const Shift = Finding.extend({
  from: z.string(),
  to: z.string(),
  type: z.string(),
  // A newer client may know other kinds.
  kind: z.string() as z.ZodType<ShiftKind>,
  ratio: z.number().optional(),
  shares: z.object({ before: z.number(), after: z.number() }).optional(),
  baselineVersion: Name.optional(),
});

const Loss = z.object({
  path: z.string(),
  kind: z.string(),
  direction: z.enum(['accepts-more', 'accepts-less']),
});

const Rule = z.object({
  rule: z.string().min(1),
  message: z.string().optional(),
  fix: z.string().optional(),
});

const VersionSchema = z.object({
  direction: z.enum(['sends', 'accepts']),
  type: z.string().min(1),
  peer: Name.optional(),
  schema: z.custom<JsonSchema>(isSchema, 'must be a JSON Schema'),
  losses: z.array(Loss).optional(),
  allow: z.array(z.string()).optional(),
  rules: z.array(Rule).optional(),
});

const Samples = z
  .object({ type: z.string(), samples: Count.max(MAX_SAMPLES), failed: Count })
  .refine(({ samples, failed }) => failed <= samples, 'cannot have more failures than samples');

const Tolerance = {
  toleratedFailureRate: z.number().min(0).lt(1).optional(),
  confidence: z.number().gt(0).lt(1).optional(),
};

const AnyObject = z.custom<JsonObject>(isObject, 'must be an object');

const Pointers = z.array(z.string()).optional();

const KeptMessage = z.looseObject({
  body: AnyJson.refine((body) => body !== undefined, 'is missing'),
  redacted: Pointers,
  masked: Pointers,
  metadata: AnyObject.optional(),
  metadataMarks: z.object({ redacted: Pointers, masked: Pointers }).optional(),
});

const Fingerprint = z.string().regex(/^[\da-f]{64}$/, 'must be a SHA-256 in hex');

const Rejection = z.object({ count: Count, findings: z.array(Finding) });

const SampleOrigin = z.object({
  run: Name,
  version: z.string().optional(),
  madeAt: Time,
  model: z.string().optional(),
  inputs: z.array(z.string()).optional(),
  fingerprint: Fingerprint.optional(),
  calls: Count,
  tokens: Count.optional(),
  hasGaps: z.boolean().optional(),
});

const SampleSet = z
  .object({
    type: z.string(),
    peer: Name.optional(),
    states: z.array(z.object({ name: z.string(), params: AnyObject.optional() })),
    request: Name.optional(),
    made: Count.max(MAX_SAMPLES),
    isIncomplete: z.boolean().optional(),
    faults: Rejection,
    rejections: z.record(z.string(), z.array(Rejection)).optional(),
    origin: SampleOrigin.optional(),
    kept: z
      .array(z.object({ messages: z.array(KeptMessage).min(1), count: Count.min(1) }))
      .max(MAX_KEPT_SAMPLES),
    ...Tolerance,
  })
  .refine(
    ({ made, faults, kept }) => faults.count + sum(kept, ({ count }) => count) <= made,
    'cannot have more faults and kept samples than were made',
  )
  .refine(
    ({ made, rejections = {} }) =>
      Object.values(rejections).every((all) => sum(all, ({ count }) => count) <= made),
    'cannot have more rejections than samples',
  );

export const InheritanceQuery = z.object({
  pacticipant: Name,
  fingerprint: Fingerprint,
  since: Time,
});

export const KeptSamplesQuery = z.object({
  receiver: Name,
  sender: optional(Name),
  senderVersion: optional(Name),
});

export const ValidationPublication = z.object({
  validations: z
    .array(
      z.object({
        setId: Count.max(2 ** 31 - 1),
        by: Name.optional(),
        failed: Count,
        findings: z.array(Finding),
      }),
    )
    .max(MAX_ROWS),
});

const ConversationRules = z.custom<ConversationRule[]>().superRefine((rules, context) => {
  try {
    checkConversationRules(rules);
  } catch (error) {
    context.addIssue({ code: 'custom', message: messageOf(error) });
  }
});

export const VersionExtras = z.object({
  schemas: z.array(VersionSchema).optional(),
  waivers: z.array(Waiver).optional(),
  conversations: ConversationRules.optional(),
  declaredOnly: z.boolean().optional(),
  ownSamples: z.array(Samples.safeExtend({ peer: Name.optional() })).optional(),
  sampleSets: z.array(SampleSet).max(MAX_ROWS).optional(),
  runId: Name.optional(),
});

export const ResultExtras = VersionExtras.extend({
  interactions: z.array(
    Samples.safeExtend({
      description: z.string(),
      states: z.array(z.string()).optional(),
      ...Tolerance,
      prompts: z.array(z.string()).optional(),
      inherited: z
        .array(z.object({ run: Name, samples: Count, failed: Count, unsure: Count.optional() }))
        .optional(),
      validatedFor: z.array(Name).optional(),
      shifts: z.array(Shift).optional(),
      findings: z.array(Finding),
      breaks: z.array(z.object({ route: Route, findings: z.array(Finding) })).optional(),
    }),
  ),
});

const Sha = z.string().regex(/^[\da-f]{40}$/, "must be the hash of a pact's content");

const Rejections = z.object({
  count: Count,
  groups: z.array(
    z.object({
      code: Code,
      path: z.string(),
      rule: z.string().optional(),
      count: Count,
      firstSeen: Time.optional(),
      message: z.string().optional(),
      fix: z.string().optional(),
    }),
  ),
});

export const ReplayPublication = z.object({
  summaries: z
    .array(
      Route.extend({
        content: Sha.or(z.literal('')),
        window: z
          .object({ start: Time, end: Time })
          .refine(({ start, end }) => start <= end, 'must not end before it starts'),
        messages: Count,
        rejected: Rejections,
        unchecked: z.enum(['gap', 'unreadable']).optional(),
        offSchema: Count.optional(),
        shifts: z.array(Shift).optional(),
        conversations: z
          .array(z.object({ rule: z.string(), messages: Count, broken: Count }))
          .optional(),
        isValidated: z.boolean().optional(),
        receiverVersion: Name.optional(),
        newlyRejected: z.array(Rejections.extend({ liveContent: Sha })).optional(),
      }),
    )
    .max(MAX_ROWS),
});
