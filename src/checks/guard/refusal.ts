import { atRoot, type Finding } from '../../model/finding.ts';
import { formatFindings } from '../../model/format.ts';
import { didYouMean } from '../../support/resemblance.ts';
import type { Refusal, Stage } from './harness-types.ts';
import { count, printable, shorten } from '../../support/text.ts';

const HEADINGS: Record<Stage, string> = {
  structure: 'was not run:',
  schema: 'was not run. Correct its arguments and call it again:',
  normalise: 'was not run:',
  authorise: 'was not run:',
  tool: 'failed, and may have had effects:',
  result: 'ran, but its result breaks its contract. Your arguments were not at fault:',
};

export function refusal(
  tool: string,
  stage: Stage,
  findings: readonly Finding[],
  cause?: unknown,
): Refusal {
  const text = `${printable(shorten(tool))} ${HEADINGS[stage]}\n${formatFindings(findings)}`;
  return Object.defineProperty({ ok: false as const, tool, stage, findings, text }, 'cause', {
    value: cause,
  });
}

export function unknownTool(name: string, names: Iterable<string>): Finding {
  return atRoot(
    'unknown-tool',
    'is for a tool that does not exist.',
    `Call one of the listed tools.${didYouMean(name, names)}`,
  );
}

export function chainTooLong(maxChain: number): Finding {
  const message = `would make a chain of more than ${count(maxChain, 'peer call')}.`;
  return atRoot('chain-too-long', message, 'Answer with what you have instead of calling further.');
}

export function notAuthorised(reason: unknown): Finding {
  const fix = typeof reason === 'string' && reason ? reason : 'Do not repeat this call.';
  return atRoot('not-authorised', 'is not permitted.', fix);
}

export function stepFailed(stage: Stage): Finding {
  return atRoot(
    'step-failed',
    `met an error in the ${stage} step.`,
    'Try another way, or report the failure.',
  );
}
