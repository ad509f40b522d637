import type { Held } from '../../checks/expect/expect-message.ts';
import { receptionOf, turnsOf } from '../../checks/expect/kept/reception.ts';
import { distinctRequests, type Turn } from '../../checks/expect/requests.ts';
import {
  exampleCases,
  type TrialOutcome,
  runTrial,
  type Trial,
  type TrialOptions,
} from '../../checks/expect/trial.ts';
import type { Variant } from '../../checks/expect/variants.ts';
import { groupBy } from '../../support/lists.ts';
import { demandsOf } from '../../contracts/pact/schema-walk.ts';
import { descriptionOf, type NewInteraction } from '../../contracts/pact/write/new-interaction.ts';
import type { Arrival, Expectation } from './expectation.ts';
import { Round } from './round.ts';
import { partWith } from '../../checks/expect/placeholders.ts';

/** What the code under test made of one reply. `type` is the reply's, such as `billing.quote.result`. */
type ReplyOutcome<Result> = TrialOutcome<unknown, Result> & { type: string };

export interface RoundOptions<Result> extends Pick<TrialOptions, 'variants' | 'keptSamples'> {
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
    answers: expectation.fitted?.answers,
    options: {
      variants,
      skip: typeof skip === 'function' ? (variant) => skip(variant, type) : skip,
      onOutcome: (outcome) => onOutcome?.({ ...outcome, type }),
    },
  };
}

/** A round in which every reply was an example: that of `expectation` its `index`, and all others their first. */
interface ExampleRound {
  round: Round;
  expectation?: Expectation;
  index?: number;
}

/** One interaction for each address to which the rounds with examples made requests. */
async function interactionsOf(
  expectation: Expectation,
  shown: readonly ExampleRound[],
  rounds: readonly Round[],
): Promise<{ interaction: NewInteraction; made: Turn[] }[]> {
  const { route, request, response, fitted, examples, keep } = expectation;
  const madeIn = ({ arrivals }: Round): Arrival[] => arrivals.get(expectation) ?? [];
  const sent = demandsOf(request.sent());
  // Code that does not parse its requests may leave out a default or add a field, and must say so.
  const expected = rounds.flatMap(madeIn).every(({ body }) => sent.accepts(body))
    ? request.sent()
    : request.accepted();
  const runs = shown.map((each) => ({
    made: madeIn(each.round),
    example: examples?.[each.expectation === expectation ? (each.index ?? 0) : 0],
  }));
  const byAddress = groupBy(await distinctRequests(route, request, runs), ({ address }) => address);
  const reply =
    response && fitted
      ? partWith(response.type, response.accepted(), fitted.examples, keep)
      : { examples: [], metadata: {} };
  return [...byAddress.values()].map((arrivals, index) => {
    const part = partWith(
      route.type,
      expected,
      arrivals.map(({ body }) => body),
      keep,
    );
    const interaction = (arrivals[0] as Arrival).toInteraction(part, reply);
    if (index > 0) interaction.description = `${descriptionOf(interaction)} (request ${index + 1})`;
    return { interaction, made: arrivals };
  });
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
  const shown: ExampleRound[] = [{ round: first }];
  for (const [index, expectation] of all.entries()) {
    const trial = trials[index];
    if (!trial) continue;
    let examplesRun = 0;
    const { outcomes, untried } = await runTrial(trial, async ({ variant }) => {
      const isExample = variant.kind === 'example';
      if (isExample && examplesRun++ === 0) return report.result;
      const example = isExample ? examplesRun - 1 : undefined;
      const round = new Round(all, { expectation, reply: variant.body, example });
      const result = await play(round);
      if (isExample) shown.push({ round, expectation, index: example });
      return result;
    });
    report.outcomes.push(...outcomes.map((outcome) => ({ ...outcome, type: trial.route.type })));
    report.untried.push(...untried);
  }
  const written = await Promise.all(all.map((each) => interactionsOf(each, shown, rounds)));
  const receptions = all.flatMap((expectation, index) => {
    const [trial, own = []] = [trials[index], written[index]];
    if (!trial) return [];
    const interactions = own.map(({ interaction }) => interaction);
    return receptionOf(trial, options, interactions, (_, { body: reply }, { request }) => {
      const turns = new Map(
        own.flatMap(({ interaction, made }) => [...turnsOf(interaction, made)]),
      );
      return play(new Round(all, { expectation, reply, turn: turns.get(request) }));
    });
  });
  return { interactions: written.flat().map(({ interaction }) => interaction), receptions, report };
}
