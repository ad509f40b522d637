// What the API takes. Unknown fields are dropped, since stock clients send more than is used.

import { z } from 'zod';
import { AnyJson, Name, optional, Time, Url } from './basics.ts';
import { ResultExtras, VersionExtras } from './extras.ts';
import { CI_SYSTEMS } from '../../../protocol/teams.ts';
import {
  DEFAULT_RESERVATION_SECONDS,
  MAX_RESERVATION_SECONDS,
  PRESENCE_WORDS,
} from '../../../protocol/presence.ts';
import { type EventName, WEBHOOK_EVENTS } from '../../../protocol/webhook-events.ts';
import { RESERVED_ACTORS } from '../../access/actor.ts';
import { isSafeKeySource } from '../../access/key-source.ts';
import { now } from '../../clock.ts';

export {
  InheritanceQuery,
  KeptSamplesQuery,
  ReplayPublication,
  ValidationPublication,
  VersionExtras,
} from './extras.ts';

export const Names = z.record(z.string(), Name);

const Text = z.string().nullish();

/** As in a merge patch, null removes a field and an absent one stays. */
export const AgentChanges = z.object({
  mainBranch: Name.nullish(),
  displayName: Text,
  repositoryUrl: Text,
  repositoryName: Text,
  repositoryNamespace: Text,
  owner: Name.nullish(),
  contact: Name.nullish(),
});

export const NewAgent = AgentChanges.extend({ name: Name });

/** Each is a statement in one write, for which all other writers wait. */
const MAX_TAGS = 100;

export const VersionChanges = z.object({
  buildUrl: optional(Url),
  branch: optional(Name),
  tags: optional(z.array(z.object({ name: Name })).max(MAX_TAGS)),
});
export const Paging = z.object({
  page: z.coerce.number().int().min(1).max(1_000_000).default(1),
  size: z.coerce.number().int().min(1).max(1000).default(100),
});

const MAX_CONTRACTS = 1000;

const Contract = z.object({
  consumerName: Name,
  providerName: Name,
  specification: z.literal('pact').optional(),
  contentType: z.literal('application/json').optional(),
  content: z.string(),
  onConflict: optional(z.enum(['overwrite', 'merge'])),
});

export const Publication = z.object({
  pacticipantName: Name,
  pacticipantVersionNumber: Name,
  branch: optional(Name),
  tags: optional(z.array(Name).max(MAX_TAGS)),
  buildUrl: optional(Url),
  contracts: z.array(Contract).max(MAX_CONTRACTS),
  agentPact: VersionExtras.optional(),
});

export const VerificationResult = z.object({
  success: z.boolean(),
  providerApplicationVersion: Name,
  buildUrl: optional(Url),
  testResults: AnyJson.optional(),
  verifiedBy: AnyJson.optional(),
  agentPact: ResultExtras.optional(),
});

const MAX_SELECTORS = 1000;
const Flag = optional(z.boolean());

const Selector = z.object({
  consumer: optional(Name),
  latest: Flag,
  mainBranch: Flag,
  matchingBranch: Flag,
  branch: optional(z.union([Name, z.literal(true)])),
  fallbackBranch: optional(Name),
  tag: optional(Name),
  fallbackTag: optional(Name),
  deployed: Flag,
  released: Flag,
  deployedOrReleased: Flag,
  environment: optional(Name),
});

export const PactSelection = z.object({
  consumerVersionSelectors: optional(z.array(Selector).max(MAX_SELECTORS)),
  providerVersionBranch: optional(Name),
  providerVersionTags: optional(z.array(Name).max(MAX_SELECTORS)),
  includePendingStatus: Flag,
  includeWipPactsSince: optional(Time),
});

export const EnvironmentDefinition = z.object({
  name: Name,
  displayName: optional(z.string()),
  production: optional(z.boolean()),
  contacts: optional(z.array(AnyJson)),
});

export const Instance = z.object({ applicationInstance: optional(Name), target: optional(Name) });

const endingOf = (kind: keyof typeof PRESENCE_WORDS): z.ZodType =>
  z.object({ [PRESENCE_WORDS[kind].isLive]: z.literal(false, 'can only be set to false') });
export const deployedEnding = endingOf('deployed');
export const releasedEnding = endingOf('released');
export const reservedEnding = endingOf('reserved');

export const Duration = z.object({
  seconds: z.number().min(1).max(MAX_RESERVATION_SECONDS).default(DEFAULT_RESERVATION_SECONDS),
});

export const WebhookUuid = z
  .string()
  .regex(/^[\w-]{16,100}$/, 'must be 16 to 100 letters, digits, dashes or underscores');

const Scope = z
  .object({ name: optional(Name), label: optional(Name) })
  .refine(({ name, label }) => !name || !label, 'cannot have both a name and a label');

export const WebhookDefinition = z.object({
  description: optional(z.string()),
  enabled: z.boolean().default(true),
  consumer: optional(Scope),
  provider: optional(Scope),
  events: z
    .array(z.object({ name: z.enum(Object.keys(WEBHOOK_EVENTS) as EventName[]) }))
    .min(1)
    .default([{ name: 'contract_content_changed' }]),
  request: z.object({
    method: z.string().toUpperCase(),
    url: z.string(),
    headers: optional(
      z.record(
        z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/),
        z.string().regex(/^[\t -~]*$/, 'must be printable ASCII'),
      ),
    ),
    body: optional(AnyJson),
    username: optional(z.string()),
    password: optional(z.string()),
  }),
});

const MAX_PATTERNS = 1000;
const Patterns = z.array(Name).min(1).max(MAX_PATTERNS);

const Repository = z
  .strictObject({
    system: z.enum(['github', 'gitlab']),
    id: z
      .string()
      .regex(/^\d{1,20}$/, "must be the repository's number, since its name can be reused"),
    issuer: z.string().refine(isSafeKeySource, 'must be an https address').optional(),
    audience: Name,
    refs: Patterns.optional(),
  })
  .transform(({ issuer, ...rest }) => ({
    ...rest,
    issuer: issuer?.replace(/\/$/, '') ?? CI_SYSTEMS[rest.system].issuer,
  }));

// Strict, since a misspelt limit would otherwise be no limit.
export const GrantTerms = z.strictObject({
  team: Name.refine(
    (name) => !RESERVED_ACTORS.includes(name.trim().toLowerCase()),
    'is what the audit calls someone else',
  ),
  agents: Patterns,
  contact: optional(Name),
  description: optional(Name),
  expiresAt: Time.refine((time) => time > now(), 'must be in the future').optional(),
  repository: Repository.optional(),
});

export const AuditQuery = z.strictObject({
  agent: Name.optional(),
  before: z.coerce
    .number()
    .int()
    .min(1)
    .max(2 ** 31 - 1)
    .optional(),
  limit: z.coerce.number().int().min(1).max(10_000).default(1000),
});
