import type { Finding } from '../finding/finding.ts';
import type { Json } from '../finding/json.ts';
import type { Checker, CheckOptions } from '../schema/checker.ts';

/** A message as it may be stored. Pass it on whole: all its fields are needed to check it. */
export interface MaskedBody {
  body: Json;
  /** JSON Pointers to what was replaced, wholly or in part. */
  redacted?: readonly string[];
}

/** What a schema finds in a masked message, without what only the masks cause. */
export function checkMasked(
  checker: Checker,
  { body, redacted }: MaskedBody,
  options: CheckOptions = {},
): Finding[] {
  return checker.check(body, redacted?.length ? { ...options, unchecked: redacted } : options);
}

/** Of what a receiver's own validator found in a masked message, that which no mask explains. */
export function despiteMasks(
  findings: readonly Finding[],
  { redacted = [] }: MaskedBody,
): Finding[] {
  return findings.filter(({ path }) => !redacted.some((at) => `${path}/`.startsWith(`${at}/`)));
}
