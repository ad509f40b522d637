import { isStandardSchema } from '../../contracts/library.ts';
import type { Message } from '../../contracts/types.ts';
import { MAX_NESTING, nestsDeeperThan } from '../../support/json.ts';
import { obtain } from '../../support/lists.ts';
import { parseModelText } from '../../checks/guard/model-text.ts';
import { declaredMessage } from '../tool-schemas.ts';
import { mayHaveBeenOptional, wasOptional } from './sdk-traits.ts';
import { beforeStrictMode, dropAbsentFields } from './strict-mode.ts';
import { currentConversation } from './trace.ts';
import type { Eventually } from '../../support/eventually.ts';
import type { Adapter, AdapterOptions, CheckOptions, Signature, Stop } from '../adapter.ts';

export interface AgentGuardOptions extends AdapterOptions {
  /** Who calls an agent's tools, in routes. The default is `model`. */
  caller?: string;
  /** Who reads an agent's final output. The default is `user`. */
  user?: string;
}

export type AgentAdapter = Adapter<AgentGuardOptions>;

/** A tool, a handoff or an output type, as the SDK describes it. */
export interface SdkSubject {
  name: string;
  schema: object | undefined;
  isStrict: boolean;
}

interface Expected {
  message?: Message | undefined;
  /** Where `message` is a guess from a strict form: the same, with the optional fields that are certain. */
  certain?: Message | undefined;
}

const ownExpectations = new WeakMap<object, Expected>();

function ownExpectation({ name, schema, isStrict }: SdkSubject): Expected {
  if (!schema) return {};
  return obtain(ownExpectations, schema, () => {
    if (!isStrict || isStandardSchema(schema)) return { message: declaredMessage(name, schema) };
    const message = declaredMessage(name, beforeStrictMode({ ...schema }, mayHaveBeenOptional));
    const certain = message && declaredMessage(name, beforeStrictMode({ ...schema }, wasOptional));
    return { message, certain };
  });
}

/** Drops the nulls that stand for absent fields, and gives the places of those that may have been values. */
function dropNulls(body: unknown, { message, certain }: Expected): string[] {
  if (!message || nestsDeeperThan(body, MAX_NESTING)) return [];
  if (certain) dropAbsentFields(body, certain);
  const dropped = dropAbsentFields(body, message);
  return certain ? dropped : [];
}

/** From the contract of that name, or else the SDK's own schema. */
export function expectationOf(
  adapter: AgentAdapter,
  subject: SdkSubject,
): Expected & { type: string } {
  const { type, input } = adapter.signature(subject.name);
  return { type, ...(input ? { message: input } : ownExpectation(subject)) };
}

/** Reads JSON text that a model wrote. Text that is not JSON counts as the string that it is. */
export function readWritten(
  adapter: AgentAdapter,
  subject: SdkSubject,
  text: string,
): [Signature, unknown, CheckOptions] {
  const { type, ...expected } = expectationOf(adapter, subject);
  const parsed = parseModelText(text.trim() || '{}');
  const body = parsed.ok ? parsed.value : text.trim();
  const inDoubt = subject.isStrict && text.includes('null') ? dropNulls(body, expected) : [];
  const redacted = inDoubt.length > 0 ? inDoubt : undefined;
  const { output } = adapter.signature(subject.name);
  return [{ type, input: expected.message, output }, body, { inMemory: true, redacted }];
}

/** A handoff or an output. The model wrote it whatever its faults, so it is recorded as received. */
export function checkMessage(
  adapter: AgentAdapter,
  subject: SdkSubject,
  text: string,
  passage: { from: string; to?: string; mode?: 'report' },
): Eventually<Stop> {
  const { from, to = adapter.options.user ?? 'user', mode } = passage;
  const [{ type, input }, body, options] = readWritten(adapter, subject, text);
  return adapter.check({ from, to, type }, 'receiver', input, body, {
    ...options,
    mode,
    conversationId: currentConversation(),
  });
}
