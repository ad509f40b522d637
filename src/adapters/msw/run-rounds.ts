import { requestPart, responsePart } from '../../expect/expect-call.ts';
import type { Held } from '../../expect/expect-message.ts';
import { exampleCases, type Outcome, runTrial, type Trial } from '../../expect/trial.ts';
import type { Variant } from '../../expect/variants.ts';
import { demandsOf } from '../../pact/schema-walk.ts';
import type { NewInteraction } from '../../pact/write/new-interaction.ts';
import type { Arrival, Expectation } from './expectation.ts';
import { Round } from './round.ts';

/** What the code under test made of one reply. `type` is the reply's, such as `billing.quote.result`. */
type ReplyOutcome<Result> = Outcome<unknown, Result> & { type: string };

export interface RoundOptions<Result> {
  /** False runs the examples alone. */
  variants?: boolean;
  /** Variants to leave out: JSON Pointers, in which `*` is any one key, or a test. */
  skip?: readonly string[] | ((variant: Variant, type: string) => boolean);
  /** Asserts on each outcome. If it throws, the test fails. */
  onOutcome?: (outcome: ReplyOutcome<Result>) => unknown;
}

export interface RoundsReport<Result> {
  /** What the code gave when every reply was its first example. */
  result: Result;
  outcomes: ReplyOutcome<Result>[];
  untried: string[];
}

function trialOf<Result>(
  expectation: Expectation,
  { variants, skip, onOutcome }: RoundOptions<Result>,
): Trial<unknown, Result> | undefined {
  const { route, response: message, replies } = expectation;
  if (!message) return undefined;
  const { type } = message;
  return {
    route: { from: route.to, to: route.from, type },
    message,
    examples: replies,
    isMadeUp: !expectation.examples,
    options: {
      variants,
      skip: typeof skip === 'function' ? (variant) => skip(variant, type) : skip,
      onOutcome: (outcome) => onOutcome?.({ ...outcome, type }),
    },
  };
}

/** `shown` has one request for each example, and `rounds` all that were made. */
async function interactionOf(
  expectation: Expectation,
  shown: Arrival[],
  rounds: Round[],
): Promise<NewInteraction> {
  const { route, request, response, replies, keep } = expectation;
  const made = rounds.flatMap(({ arrivals }) => arrivals.get(expectation) ?? []);
  const sent = demandsOf(request.sent().schema);
  // Code that does not parse its requests may leave out a default or add a field, and must say so.
  const expected = made.every(({ body }) => sent.accepts(body))
    ? request.sent()
    : request.accepted();
  const seen = shown.map(({ body }) => body);
  return (shown[0] as Arrival).toInteraction(
    await requestPart(route, request, expectation, seen, expected),
    response ? responsePart(response, replies, keep) : { examples: [], metadata: {} },
  );
}

/** Plays one round with the first examples, and then one for each other example and variant. */
export async function runRounds<Result>(
  all: readonly Expectation[],
  options: RoundOptions<Result>,
  playCode: (round: Round) => Promise<Result>,
): Promise<Held<RoundsReport<Result>>> {
  const rounds: Round[] = [];
  async function play(round: Round): Promise<Result> {
    rounds.push(round);
    // A refused request is the cause of whatever the code then throws.
    const result = await playCode(round).finally(() => round.refuseProblems());
    round.refuseUnused();
    return result;
  }

  const trials = all.map((expectation) => trialOf(expectation, options));
  for (const trial of trials) if (trial) await exampleCases(trial);
  const first = new Round(all);
  const report: RoundsReport<Result> = { result: await play(first), outcomes: [], untried: [] };
  const shown = all.map((expectation) => first.arrivals.get(expectation)?.slice(0, 1) ?? []);
  for (const [index, expectation] of all.entries()) {
    const trial = trials[index];
    if (!trial) continue;
    let examplesRun = 0;
    const { outcomes, untried } = await runTrial(trial, async ({ variant }) => {
      const isExample = variant.kind === 'example';
      if (isExample && examplesRun++ === 0) return report.result;
      const round = new Round(all, { expectation, reply: variant.body });
      const result = await play(round);
      if (isExample) shown[index]?.push(round.arrivals.get(expectation)?.[0] as Arrival);
      return result;
    });
    report.outcomes.push(...outcomes.map((outcome) => ({ ...outcome, type: trial.route.type })));
    report.untried.push(...untried);
  }
  const interactions = all.map((each, index) => interactionOf(each, shown[index] ?? [], rounds));
  return { interactions: await Promise.all(interactions), report };
}
