import type { KeptSample } from './kept-samples.ts';
import type { Part } from '../../contracts/pact/model.ts';
import { checkerOf, type CheckOptions, createChecker } from '../../schema/checker.ts';
import { hiddenByMask } from '../../schema/diagnosis/masks.ts';
import type { MessageSchema } from '../../schema/types.ts';
import { type Marks, optionsFor } from '../../traffic/masking/masked-body.ts';

function hidesRule(schema: MessageSchema | undefined, marks: readonly Marks[]): boolean {
  const places = new Set(
    marks.flatMap(({ redacted = [], masked = [] }) => [...redacted, ...masked]),
  );
  if (!schema || places.size === 0) return false;
  const { root } = createChecker(schema);
  return [...places].some((place) => hiddenByMask(root, place).length > 0);
}

/** Whether a mask in these samples keeps a rule, such as a pattern or an enum, from being checked. */
export function hasHiddenRule(
  { expected, metadataSchema }: Part,
  samples: readonly KeptSample[],
  request: CheckOptions['request'],
): boolean {
  const messages = samples.flatMap((sample) => sample.messages);
  const ofMetadata = metadataSchema === undefined ? undefined : { schema: metadataSchema };
  const metadataMarks = messages.flatMap((message) => message.metadataMarks ?? []);
  const rules = expected && checkerOf(expected).rules;
  const isUndecided = messages.some(
    (message) => rules?.judge(message.body, optionsFor(message, { request })).undecided.length,
  );
  return isUndecided || hidesRule(expected, messages) || hidesRule(ofMetadata, metadataMarks);
}
