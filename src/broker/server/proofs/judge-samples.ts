import { hasHiddenRule } from '../../protocol/hidden-rules.ts';
import { type KeptMessage, type KeptSample, receivedPart } from '../../protocol/kept-samples.ts';
import { atRoot, type Finding, findingKey, isError, inMetadata } from '../../../model/finding.ts';
import { InputError } from '../../../support/input-error.ts';
import type { Interaction } from '../../../contracts/pact/model.ts';
import { requestsByHash } from '../../../contracts/pact/request-hash.ts';
import { checkerOf, type CheckOptions, createChecker } from '../../../schema/checker.ts';
import { checkMasked, optionsFor } from '../../../traffic/masking/masked-body.ts';
import { shareable } from '../../../traffic/masking/shareable.ts';
import type { SetVerdict } from '../decisions/sample-evidence.ts';
import { readInteractions } from '../reading/interactions.ts';
import { parseNoting } from '../../../support/numerals.ts';

const MAX_KINDS = 200;

export interface SamplesJob {
  kind: 'samples';
  /** As JSON text. */
  pact: string;
  /** The index of an interaction, the `KeptSample`s of one set as JSON text, and the set's `request`. */
  steps: [interaction: number, kept: string, request?: string | undefined][];
}

function checkOf(
  interaction: Interaction,
  request: CheckOptions['request'],
): (message: KeptMessage) => Finding[] {
  const { expected, metadataSchema } = receivedPart(interaction);
  const options = { reader: interaction.consumer };
  const ofBody = expected && checkerOf(expected);
  const ofMetadata =
    metadataSchema === undefined ? undefined : createChecker({ schema: metadataSchema });
  return (message) => [
    ...(ofBody ? checkMasked(ofBody, message, { ...options, request }) : []),
    ...(ofMetadata
      ?.check(message.metadata ?? {}, optionsFor(message.metadataMarks ?? {}, options))
      .map(inMetadata) ?? []),
  ];
}

function judgeSet(
  interaction: Interaction,
  samples: readonly KeptSample[],
  requestHash?: string,
): SetVerdict {
  const request = requestsByHash(interaction).get(requestHash);
  const check = checkOf(interaction, request);
  const kinds = new Map<string, Finding>();
  let failed = 0;
  for (const { messages, count } of samples) {
    const findings = messages.flatMap(check).filter(isError);
    if (findings.length > 0) failed += count;
    for (const finding of findings.map(shareable)) {
      kinds.set(findingKey(finding), finding);
    }
  }
  const findings = [...kinds.values()].slice(0, MAX_KINDS);
  if (kinds.size > MAX_KINDS) {
    findings.push(
      atRoot('more-breaks', 'breaks in more ways than are listed.', 'Mend these first.'),
    );
  }
  return {
    failed,
    findings,
    hasHiddenRule: hasHiddenRule(receivedPart(interaction), samples, request),
  };
}

/** The verdict of each step in turn, from the one at `from`. Null where the schema cannot be read. */
export function* judgeSamples(job: SamplesJob, from: number): Generator<SetVerdict | null> {
  const interactions = readInteractions(job.pact);
  for (const [index, kept, request] of job.steps.slice(from)) {
    try {
      yield judgeSet(interactions[index]!, parseNoting(kept) as KeptSample[], request);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      yield null;
    }
  }
}
