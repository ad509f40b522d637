import type { Finding } from '../../model/finding.ts';
import type { Json } from '../../support/json.ts';
import type { Checker, CheckOptions } from '../../schema/checker.ts';
import { KEY_MARK } from '../../schema/diagnosis/masks.ts';
import { withoutPersonalKeys } from './personal-keys.ts';
import { isWithin } from '../../support/pointer.ts';

const MAX_NAMED_PLACES = 5;

/** Where a message is not what was sent. */
export interface Marks {
  /** JSON Pointers to what was replaced, wholly or in part. */
  redacted?: readonly string[] | undefined;
  /** Those of them where a mask has kept the shape. One that ends in `~` names a masked key. */
  masked?: readonly string[] | undefined;
}

/** A message as it may be stored. Pass it on whole: all its fields are needed to check it. */
export interface MaskedBody extends Marks {
  body: Json;
}

/** The places that were replaced by something that tells nothing about them. */
export function uncheckedPlaces({ redacted = [], masked = [] }: Marks): readonly string[] {
  if (masked.length === 0) return redacted;
  const shaped = new Set(masked);
  return redacted.filter((place) => !shaped.has(place) && !shaped.has(place + KEY_MARK));
}

/** A body that has been masked, with the marks that it had before. Empty lists are left out. */
export function withEarlierMarks(found: MaskedBody, earlier: Marks): MaskedBody {
  const { body } = found;
  if (!found.redacted?.length && !earlier.redacted?.length) return { body };
  const redacted = [...new Set([...(earlier.redacted ?? []), ...(found.redacted ?? [])])];
  // The mask of a placeholder says nothing about what was sent.
  const unchecked = new Set(uncheckedPlaces(earlier));
  const masked = [...new Set([...(earlier.masked ?? []), ...(found.masked ?? [])])].filter(
    (place) =>
      !unchecked.has(place) && !(place.endsWith(KEY_MARK) && unchecked.has(place.slice(0, -1))),
  );
  return masked.length > 0 ? { body, redacted, masked } : { body, redacted };
}

/** The options under which a check finds nothing that only the masks cause. */
export function optionsFor(marks: Marks, options: CheckOptions): CheckOptions {
  if (!marks.redacted?.length) return options;
  return { ...options, unchecked: uncheckedPlaces(marks), masked: marks.masked };
}

/** What a schema finds in a masked message, without what only the masks cause. */
export function checkMasked(
  checker: Checker,
  message: MaskedBody,
  options: CheckOptions = {},
): Finding[] {
  return checker.check(message.body, optionsFor(message, options));
}

/**
 * Of what a receiver's own validator found in a masked message, that which no mask explains. A
 * finding about something that holds a mask stands, and its fix says so.
 */
export function despiteMasks(findings: readonly Finding[], marks: Marks): Finding[] {
  const { redacted = [], masked = [] } = marks;
  const unchecked = uncheckedPlaces(marks);
  const isExplained = ({ path }: Finding): boolean =>
    unchecked.some((place) => isWithin(path, place) || isWithin(place, path)) ||
    masked.some((place) => isWithin(path, place) || place === path + KEY_MARK);
  return findings
    .filter((finding) => !isExplained(finding))
    .map((finding) => {
      const held = redacted.filter((place) => isWithin(place, finding.path));
      if (held.length === 0) return finding;
      const places = [...new Set(held.map(withoutPersonalKeys))].slice(0, MAX_NAMED_PLACES);
      const remark = `The message was masked at ${places.join(', ')}. If the rule reads such a place, list it under \`keep\`.`;
      return { ...finding, fix: `${finding.fix} ${remark}` };
    });
}
