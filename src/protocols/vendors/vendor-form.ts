import type { Finding } from '../../model/finding.ts';
import { createChecker } from '../../schema/checker.ts';
import { resolveSchema } from '../../schema/resolve.ts';
import type { MessageSchema, SchemaObject } from '../../schema/types.ts';
import { derive } from './derive.ts';
import { decode, withoutEncodings } from './encoding.ts';
import { modeOf, type Vendor } from './vendors.ts';
import { once } from '../../support/eventually.ts';

/** A message as one vendor's model has to write it. */
export interface VendorForm {
  schema: SchemaObject;
  /** Where an answer departs from `schema`. */
  check(answer: unknown): Finding[];
  /** The message that an answer stands for, not yet validated. */
  restore(answer: unknown): unknown;
}

/** A tool's arguments are an object for every vendor. An answer need not be one for Gemini. */
export function vendorForm(
  { schema, losses = [] }: MessageSchema,
  vendor: Vendor,
  use: 'answer' | 'arguments',
): VendorForm {
  const mode = modeOf(vendor);
  const needsObject = use === 'arguments' || !mode.takesAnyShape;
  const derived = derive(resolveSchema(schema), losses, mode, needsObject);
  const checker = once(() => createChecker({ schema: derived }));
  return {
    schema: withoutEncodings(derived) as SchemaObject,
    check: (answer) => checker().check(answer),
    restore: (answer) => decode(checker().root, answer),
  };
}
