import { isContract } from '../../contracts/is-contract.ts';
import { readDefinition } from '../../contracts/read-definition.ts';
import type {
  Contract,
  Message,
  OutputOf,
  Parsed,
  Received,
  Schema,
} from '../../contracts/types.ts';
import { withUnpairedWarning } from '../../contracts/unpaired.ts';
import { MAX_NESTING } from '../../support/json.ts';
import type { SchemaObject } from '../../schema/types.ts';
import { vendorForm } from '../../protocols/vendors/vendor-form.ts';
import type { Vendor } from '../../protocols/vendors/vendors.ts';
import { parseModelText } from './model-text.ts';
import { structuralFault } from './structure.ts';
import type { Eventually } from '../../support/eventually.ts';
import { isMessage } from './guard.ts';

interface DecodeOptions {
  /** The call that the answer replies to, for the rules that read it. */
  request?: { body: unknown };
}

export interface VendorSchema<Value = unknown> {
  /** What to hand the vendor's structured-output mode. */
  schema: SchemaObject;
  /** Turns the model's answer, as JSON text or parsed, back into a message, and checks all of the contract. */
  decode: (answer: unknown, options?: DecodeOptions) => Eventually<Parsed<Value>>;
}

type Decoded<Source> = Source extends Contract
  ? Received<Source>
  : Source extends Message<infer Value>
    ? Value
    : OutputOf<Source>;

const LIMITS = { maxBytes: Infinity, maxNesting: MAX_NESTING };

function messageOf(source: unknown): Message {
  if (isContract(source)) return source.message;
  return isMessage(source)
    ? source
    : withUnpairedWarning(readDefinition('answer', source, []).message);
}

/**
 * The schema that a vendor's model can follow for a contract, or for its `response`, and the way
 * back from its answer. The model is asked for the current version unless another is named.
 */
export function forVendor<const Source extends Contract | Message | Schema>(
  source: Source,
  vendor: Vendor,
  { version }: { version?: string } = {},
): VendorSchema<Decoded<Source>> {
  const message = messageOf(source);
  const form = vendorForm(message.accepted(version ?? message.current), vendor, 'answer');
  function decode(answer: unknown, options?: DecodeOptions): Eventually<Parsed> {
    const parsed: Parsed =
      typeof answer === 'string' ? parseModelText(answer) : { ok: true, value: answer };
    if (!parsed.ok) return parsed;
    const fault = structuralFault(parsed.value, LIMITS);
    return fault
      ? { ok: false, findings: [fault] }
      : message.receive(form.restore(parsed.value), { request: options?.request });
  }
  return { schema: form.schema, decode } as VendorSchema<Decoded<Source>>;
}
