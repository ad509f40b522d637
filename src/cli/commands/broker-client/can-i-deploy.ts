import { setTimeout as sleep } from 'node:timers/promises';
import type { Broker } from '../../../broker/client/broker.ts';
import { judge, type Judgement, type Question } from '../../../broker/client/matrix.ts';
import { toMilliseconds } from '../../../support/setting-values.ts';
import { InputError } from '../../../support/input-error.ts';
import type { Outcome } from '../../../model/outcome.ts';
import { note } from '../../output.ts';
import type { Report, Work } from './client-command.ts';
import type { ChoiceFlag } from './define-release.ts';
import { judgementLines } from './judgement-lines.ts';
import { versionChoices } from './question.ts';
import {
  DEFAULT_RESERVATION_SECONDS,
  type Reservation,
} from '../../../broker/protocol/presence.ts';
import type { Answer } from '../../../model/outcome.ts';

interface QuestionFlags {
  choices: ChoiceFlag[];
  toEnvironment?: string;
  to?: string;
  retryWhileUnknown: number;
  retryInterval: number;
  dryRun?: boolean;
  reserve?: boolean;
  reserveFor?: string;
}

const OUTCOMES: Record<Answer, Outcome> = { yes: 'holds', no: 'broken', unknown: 'undecided' };

async function awaitAnswer(
  broker: Broker,
  question: Question,
  { retryWhileUnknown: retries, retryInterval: seconds }: QuestionFlags,
): Promise<Judgement> {
  for (let retry = 1; ; retry++) {
    const judgement = await judge(broker, question);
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

const reservedLine = ({ agent, version, environment, until }: Reservation): string =>
  `Reserved: ${agent} ${version} counts as live in ${environment} until it is recorded, or until ${until}.`;

async function ask(
  broker: Broker,
  flags: QuestionFlags,
  destination: Partial<Question>,
): Promise<Report> {
  const variable = `PACT_BROKER_CAN_I_${destination.mainBranch ? 'MERGE' : 'DEPLOY'}_DRY_RUN`;
  const isDryRun = flags.dryRun || process.env[variable] === 'true';
  const seconds = secondsToReserve(flags);
  const question = {
    ...versionChoices(flags.choices),
    ...destination,
    reserveSeconds: isDryRun ? undefined : seconds,
  };
  const reporting = awaitAnswer(broker, question, flags).then((judgement) => ({
    json: judgement,
    lines: [
      ...judgementLines(question, judgement),
      ...(judgement.reserved ?? []).map(reservedLine),
    ],
    outcome: OUTCOMES[judgement.answer],
  }));
  if (!isDryRun) return reporting;

  note(
    `This is a dry run: the exit status is 0 whatever the answer${seconds ? ', and nothing is reserved' : ''}.`,
  );
  const report = await reporting.catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    const json = { ok: false, answer: 'unknown', error: error.message };
    return { json, lines: `Unknown: ${error.message}`.split('\n') };
  });
  return { ...report, outcome: 'holds' };
}

export const canIDeploy: Work<QuestionFlags> = (flags, { broker }) =>
  ask(broker, flags, { environment: flags.toEnvironment, tag: flags.to });

export const canIMerge: Work<QuestionFlags> = (flags, { broker }) =>
  ask(broker, flags, { mainBranch: true });
