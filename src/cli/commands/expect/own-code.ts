import { ExpectationError } from '../../../checks/expect/expectation-error.ts';
import { tryProgram } from '../../../checks/expect/try-program.ts';
import type { NewInteraction } from '../../../contracts/pact/write/new-interaction.ts';
import { type OwnCode, startOwnCode } from '../../../contracts/receiver-program/own-code.ts';
import { formatFindings } from '../../../model/format.ts';
import { resultType } from '../../../model/route.ts';
import { InputError } from '../../../support/input-error.ts';
import { count, printable } from '../../../support/text.ts';
import { note } from '../../output.ts';
import type { CheckResult } from '../../reports/report.ts';
import type { ExpectFlags } from './flags.ts';

export const start = ({
  command,
  pydantic,
  handler,
  python,
}: ExpectFlags): Promise<OwnCode | undefined> =>
  startOwnCode({
    command,
    python,
    pydantic: pydantic === undefined ? undefined : [pydantic],
    handler: handler === undefined ? undefined : [handler],
  });

/** Has the receiver's own code meet the examples. Variants are for a handler. */
export async function tryOwnCode(
  code: OwnCode,
  interaction: NewInteraction,
  { receiver: to, example, skip }: ExpectFlags,
): Promise<CheckResult> {
  const isMessage = interaction.kind === 'message';
  const type = isMessage ? interaction.type : resultType(interaction.type);
  const { expected, examples } = isMessage ? interaction.message : interaction.response;
  const own = expected && code.messageFor(type, expected);
  if (!own) throw new InputError(printable(`The command does not list ${type} among its types.`));
  const route = { from: interaction.provider, to, type };
  const options = { skip, variants: code.hasHandlers };
  try {
    const { outcomes } = await tryProgram({ route, examples, isMadeUp: !example, options }, own);
    const evidence = `${to} takes ${count(outcomes.length, 'message')}`;
    return { name: to, outcome: 'holds', evidence, findings: [] };
  } catch (error) {
    if (!(error instanceof ExpectationError)) throw error;
    const { findings } = error;
    if (!example && findings.every((each) => each.code === 'refinement')) {
      const advice = `The validator refuses the example that was made up. Give a real one with --example:\n${formatFindings(findings)}`;
      if (code.hasHandlers) throw new InputError(advice);
      note(`Warning: ${advice}`);
      return { name: to, outcome: 'holds', findings: [] };
    }
    return { name: to, outcome: 'broken', findings };
  }
}
