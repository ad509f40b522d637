import type { XStatic } from 'typebox/schema';
import type { ConversationRule } from '../model/rule.ts';
import type { Waiver } from '../model/waiver.ts';

// JSON Schema, since loading Zod would cost every command more than most commands take.

const TEXT = { type: 'string', minLength: 1 } as const;
const COUNT = { type: 'integer', minimum: 1, maximum: Number.MAX_SAFE_INTEGER } as const;
// A bare number is seconds, as on the command line.
const TIME = { type: ['string', 'number'], minLength: 1, exclusiveMinimum: 0 } as const;
const SWITCH = { type: 'boolean' } as const;

const listOf = <const Item>(items: Item): { type: 'array'; items: Item } => ({
  type: 'array',
  items,
});

const byName = <const Value>(value: Value): { type: 'object'; additionalProperties: Value } => ({
  type: 'object',
  additionalProperties: value,
});

const section = <const Keys>(
  properties: Keys,
): { type: 'object'; properties: Keys; additionalProperties: false } => ({
  type: 'object',
  properties,
  additionalProperties: false,
});

const WAIVER = {
  ...section({
    from: TEXT,
    to: TEXT,
    type: TEXT,
    code: TEXT,
    path: { type: 'string' },
    reason: TEXT,
    // YAML reads 20300131 as a number.
    expires: { type: ['string', 'number'] },
  }),
  required: ['from', 'to', 'type', 'code', 'path', 'reason', 'expires'],
} as const;

const SENDER = section({
  command: TEXT,
  url: TEXT,
  protocol: { enum: ['pact', 'mcp', 'a2a'] },
  call: listOf(TEXT),
  callVariants: SWITCH,
  mcpVersion: TEXT,
  messagePath: TEXT,
  stateUrl: TEXT,
  samples: COUNT,
  maxFailureRate: { type: 'number', minimum: 0, exclusiveMaximum: 1 },
  confidence: { type: 'number', exclusiveMinimum: 0, exclusiveMaximum: 1 },
  concurrency: COUNT,
  maxCalls: COUNT,
  timeout: TIME,
  retries: { ...COUNT, minimum: 0 },
  retryDelay: TIME,
  declaredOnly: SWITCH,
  keepSamples: SWITCH,
  inputs: { ...listOf(TEXT), minItems: 1 },
  model: TEXT,
  sampleDays: { type: 'number', minimum: 0 },
  cache: TEXT,
});

const RECORD = section({
  redact: listOf({ type: 'string' }),
  keep: listOf({ type: 'string' }),
  sample: { type: 'number', minimum: 0, maximum: 1 },
  maxDiskBytes: COUNT,
  routes: byName(TEXT),
});

/** Where a line of somebody's log keeps one part of a message, or a value that all lines share. */
const SOURCE = {
  anyOf: [{ type: 'string' }, { ...section({ const: {} }), required: ['const'] }],
} as const;

const MAPPING = section({
  time: SOURCE,
  from: SOURCE,
  to: SOURCE,
  type: SOURCE,
  body: SOURCE,
  side: SOURCE,
  redacted: SOURCE,
  masked: SOURCE,
  callId: SOURCE,
  conversationId: SOURCE,
  bodyIsJsonText: SWITCH,
  where: {
    ...byName({ type: ['string', 'number', 'boolean', 'null'] }),
    propertyNames: { pattern: '^/' },
  },
});

const NAMES = { type: ['string', 'array'], items: { type: 'string' } } as const;

const CONVERSATION_RULE = section({
  each: NAMES,
  // oxlint-disable-next-line unicorn/no-thenable -- it is the key of the file, and no function.
  then: NAMES,
  within: TIME,
  after: NAMES,
  atMost: { ...COUNT, minimum: 0 },
  grounded: NAMES,
  by: NAMES,
});

export const CONFIG_SCHEMA = section({
  pacts: TEXT,
  schemas: TEXT,
  contracts: TEXT,
  waivers: listOf(WAIVER),
  conversations: listOf(CONVERSATION_RULE),
  broker: section({ baseUrl: TEXT, token: TEXT, username: TEXT, password: TEXT }),
  record: RECORD,
  replay: section({
    names: byName(TEXT),
    mapping: { anyOf: [MAPPING, { ...listOf(MAPPING), minItems: 1 }] },
  }),
  senders: byName(SENDER),
});

/** The file as it is written. */
export type ConfigFile = XStatic<typeof CONFIG_SCHEMA>;

type SenderConfig = Omit<XStatic<typeof SENDER>, 'timeout' | 'retryDelay'> & {
  timeout?: string;
  retryDelay?: string;
};

/** The file once it is read, with paths that lead from the current folder. */
export interface FileConfig extends Omit<ConfigFile, 'waivers' | 'senders' | 'conversations'> {
  conversations?: ConversationRule[];
  waivers?: Waiver[];
  senders?: Record<string, SenderConfig>;
}

export interface Folders {
  pacts: string;
  schemas: string;
}

/** What flags or options, variables and the file say together. */
export interface Config extends Omit<FileConfig, keyof Folders>, Folders {
  waivers: Waiver[];
  /** Where the file's commands run, unless that is the current folder. */
  commandFolder?: string;
  /** The folder of the file, if there is one. A sender's `inputs` and `cache` start there. */
  fileFolder?: string;
}
