import { setTimeout as sleep } from 'node:timers/promises';
import type { BrokerClient } from '../../../broker/client/broker.ts';
import { judge, type MatrixQuestion } from '../../../broker/client/matrix.ts';
import { type DeployJudgement, planRollout } from '../../../broker/client/rollout.ts';
import { writeAtomically } from '../../../support/files/write-file.ts';
import { describeRollout } from './rollout-words.ts';
import { toMilliseconds } from '../../../support/setting-values.ts';
import { InputError } from '../../../support/input-error.ts';
import { note } from '../../output.ts';
import { describeJudgement } from './judgement.ts';
import { versionChoices, type ChoiceFlag } from './question.ts';
import { DEFAULT_RESERVATION_SECONDS } from '../../../broker/protocol/presence.ts';
import type { BrokerActionResult, BrokerAction } from './run.ts';

interface QuestionFlags {
  choices: ChoiceFlag[];
  toEnvironment?: string;
  to?: string;
  retryWhileUnknown: number;
  retryInterval: number;
  dryRun?: boolean;
  reserve?: boolean;
  reserveFor?: string;
  order?: string;
}

/** With `--order`, the lack of a safe order is part of the answer. */
async function judgeWithOrder(
  broker: BrokerClient,
  question: MatrixQuestion,
  { order: orderFile }: QuestionFlags,
): Promise<DeployJudgement> {
  const agents = new Set(question.candidates.map(({ pacticipant }) => pacticipant));
  const hasSteps = agents.size > 1 && (question.environment ?? question.tag) !== undefined;
  if (!hasSteps && orderFile === undefined) return judge(broker, question);
  // First, so that nothing is reserved for a rollout that will not start.
  const rollout = await planRollout(broker, question);
  const isStopped = orderFile !== undefined && rollout.answer !== 'yes';
  const judgement = await judge(broker, {
    ...question,
    ...(isStopped && { reserveSeconds: undefined }),
  });
  const { ok, answer } = judgement;
  if (!ok) return { ...judgement, rollout: { answer, order: null, circle: [] } };
  return { ...judgement, rollout, ...(isStopped && { ok: false, answer: rollout.answer }) };
}

function describe(
  question: MatrixQuestion,
  judgement: DeployJudgement,
): ReturnType<typeof describeJudgement> {
  const { rollout } = judgement;
  const described = describeJudgement(question, judgement);
  const steps = rollout && question.candidates.length > 1 ? describeRollout(question, rollout) : [];
  return {
    ...described,
    lines: [...described.lines, ...steps],
    notes: [...steps, ...(described.notes ?? [])],
  };
}

async function awaitAnswer(
  broker: BrokerClient,
  question: MatrixQuestion,
  flags: QuestionFlags,
): Promise<DeployJudgement> {
  const { retryWhileUnknown: retries, retryInterval: seconds } = flags;
  for (let retry = 1; ; retry++) {
    const judgement = await judgeWithOrder(broker, question, flags);
    if (judgement.answer !== 'unknown' || retry > retries) return judgement;
    note(`Still unknown. Asking again in ${seconds} s (${retry} of ${retries}).`);
    await sleep(seconds * 1000);
  }
}

function secondsToReserve({
  reserve,
  reserveFor,
  toEnvironment,
}: QuestionFlags): number | undefined {
  if (!reserve && reserveFor === undefined) return undefined;
  if (toEnvironment === undefined) throw new InputError('--reserve needs --to-environment.');
  if (reserveFor === undefined) return DEFAULT_RESERVATION_SECONDS;
  return Math.ceil(toMilliseconds(reserveFor, '--reserve-for') / 1000);
}

async function ask(
  broker: BrokerClient,
  flags: QuestionFlags,
  destination: Partial<MatrixQuestion>,
): Promise<BrokerActionResult> {
  const title = destination.mainBranch ? 'can-i-merge' : 'can-i-deploy';
  const variable = `PACT_BROKER_CAN_I_${destination.mainBranch ? 'MERGE' : 'DEPLOY'}_DRY_RUN`;
  const isDryRun = flags.dryRun || process.env[variable] === 'true';
  const seconds = secondsToReserve(flags);
  const question = {
    ...versionChoices(flags.choices),
    ...destination,
    reserveSeconds: isDryRun ? undefined : seconds,
  };
  const reporting = awaitAnswer(broker, question, flags).then((judgement) => {
    const { lines, ...report } = describe(question, judgement);
    const agents = judgement.rollout?.order ?? [];
    if (flags.order) writeAtomically(flags.order, agents.map((agent) => `${agent}\n`).join(''));
    return { json: judgement, lines, report: { title, isDryRun, ...report } };
  });
  if (!isDryRun) return reporting;

  note(
    `This is a dry run: the exit status is 0 whatever the answer${seconds ? ', and nothing is reserved' : ''}.`,
  );
  return reporting.catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    const summary = `Unknown: ${error.message}`;
    return {
      json: { ok: false, answer: 'unknown', error: error.message },
      lines: summary.split('\n'),
      report: { title, isDryRun, outcome: 'undecided', summary, results: [] },
    };
  });
}

export const canIDeploy: BrokerAction<QuestionFlags> = (flags, { broker }) => {
  const { toEnvironment: environment, to: tag, order } = flags;
  if (order !== undefined && (environment ?? tag) === undefined)
    throw new InputError('--order needs --to-environment.');
  return ask(broker, flags, { environment, tag });
};

export const canIMerge: BrokerAction<QuestionFlags> = (flags, { broker }) =>
  ask(broker, flags, { mainBranch: true });
