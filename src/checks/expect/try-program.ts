import { ProgramFailure } from '../../contracts/receiver-program/program-failure.ts';
import type { Message } from '../../contracts/types.ts';
import { checkerOf } from '../../schema/checker.ts';
import { runTrial, type Trial, type TrialReport } from './trial.ts';

/**
 * Runs a receiver's program on the examples and their variants. The program validates and handles
 * in one step, so what a trial takes for the parsed message is the failure to throw, if any.
 */
export function tryProgram(
  trial: Omit<Trial<unknown, void>, 'message'>,
  own: Message,
): Promise<TrialReport<Error | undefined, void>> {
  const expected = own.accepted();
  const receive: Message<Error | undefined>['receive'] = async (body, options) => {
    const findings = checkerOf(expected).check(body, options);
    if (findings.length > 0) return { ok: false, findings };
    const parsed = await own.receive(body, { ...options, values: true });
    if (parsed.ok) return { ok: true, value: undefined };
    if (parsed.cause instanceof ProgramFailure) return { ok: true, value: parsed.cause };
    // A pact without losses says that the validator takes all that the schema does.
    if (expected.losses?.length) return parsed;
    const reasons = parsed.findings.map((each) => `${each.path} ${each.message}`.trim());
    return { ok: true, value: new Error(`its validator rejects it: ${reasons[0]}`) };
  };
  return runTrial({ ...trial, message: { ...own, receive } }, ({ message: failure }) => {
    if (failure) throw failure;
  });
}
