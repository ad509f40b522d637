import { groupBy } from '../../support/lists.ts';
import {
  countAt,
  flagAt,
  listOf,
  members,
  nameAt,
  nullable,
  optional,
  type Shaped,
  textAt,
} from '../../support/shape.ts';
import { type BrokerClient, NUMBERED, RESOURCE } from './broker.ts';
import { liveVersions } from './environments.ts';
import { ROUTE, ROW_EVIDENCE } from './extra-shapes.ts';
import { requireReservations } from './reservations.ts';
import { hasExtras } from './versions.ts';
import type { Answer } from '../../model/outcome.ts';

// A stock broker otherwise judges only the newest 100 rows, and so misses an older failure.
const ALL_ROWS = 1_000_000;

/** One or more versions of an agent, in the words of the matrix. */
export interface VersionChoice {
  pacticipant: string;
  version?: string;
  branch?: string;
  tag?: string;
  latest?: boolean;
  mainBranch?: boolean;
}

/** May these versions join those of an environment, a tag or the main branches? */
export interface MatrixQuestion {
  candidates: VersionChoice[];
  ignored: VersionChoice[];
  environment?: string;
  tag?: string;
  mainBranch?: boolean;
  /** For how long a yes is to count as live in the environment. */
  reserveSeconds?: number;
}

const ROW_END = members({ name: nameAt, version: nullable(NUMBERED) });

const ROW = members({
  consumer: ROW_END,
  provider: ROW_END,
  verificationResult: nullable(
    members({ ...RESOURCE, success: flagAt, verifiedAt: nullable(textAt) }),
  ),
  ignored: optional(flagAt),
  agentPact: optional(ROW_EVIDENCE),
});
export type ReceivedMatrixRow = Shaped<typeof ROW>;

const MATRIX = members({
  summary: members({
    deployable: nullable(flagAt),
    reason: optional(textAt),
    failed: optional(countAt),
    unknown: optional(countAt),
  }),
  notices: optional(
    listOf(members({ type: textAt, text: textAt, unexpected: optional(members(ROUTE)) })),
  ),
  matrix: listOf(ROW),
  /** Present where a reservation was asked for. */
  reserved: optional(
    listOf(members({ agent: nameAt, version: nameAt, environment: nameAt, until: textAt })),
  ),
});
type Matrix = Shaped<typeof MATRIX>;

export interface MatrixJudgement extends Matrix {
  ok: boolean;
  answer: Answer;
  /** The kinds of evidence that this broker does not keep. */
  missingExtras: string[];
}

export function answerOfRow({ agentPact, verificationResult }: ReceivedMatrixRow): Answer {
  if (agentPact) return agentPact.answer;
  if (!verificationResult) return 'unknown';
  return verificationResult.success ? 'yes' : 'no';
}

function queryOf({ candidates, ignored, environment, tag, mainBranch }: MatrixQuestion): string {
  // The order of the parameters groups them, so each group starts with the agent's name.
  const group = (list: string, { pacticipant, ...rest }: VersionChoice): [string, unknown][] =>
    Object.entries({ pacticipant, ...rest }).map(([key, value]) => [`${list}[][${key}]`, value]);
  const latest = !environment && (tag !== undefined || mainBranch || candidates.length === 1);
  const parameters = [
    ...candidates.flatMap((candidate) => group('q', candidate)),
    ...ignored.flatMap((choice) => group('ignore', choice)),
    // `cvp` would keep one version of each provider, and so hide another live one's failure.
    ...Object.entries({ latestby: 'cvpv', limit: ALL_ROWS, environment, tag, mainBranch, latest }),
  ];
  return parameters
    .filter(([, value]) => value)
    .map(([key, value]) => `${encodeURIComponent(key)}=${encodeURIComponent(String(value))}`)
    .join('&');
}

/** A stock broker has no row for a live provider version that never verified, if another one did. */
async function unverifiedRows(
  broker: BrokerClient,
  { candidates, ignored, environment }: MatrixQuestion,
  rows: ReceivedMatrixRow[],
): Promise<ReceivedMatrixRow[]> {
  if (!environment) return [];
  const live = await liveVersions(broker, environment);
  const isIgnored = (name: string, number: string): boolean =>
    ignored.some(({ pacticipant, version = number }) => pacticipant === name && version === number);
  const byPact = groupBy(rows, ({ consumer, provider }) =>
    JSON.stringify([consumer.name, consumer.version?.number, provider.name]),
  );
  return [...byPact.values()].flatMap((ofPact) => {
    const { consumer, provider } = ofPact[0]!;
    const { name } = provider;
    const listed = new Set(ofPact.map((row) => row.provider.version?.number));
    // A row without a provider version already stands for those that never verified.
    if (listed.has(undefined) || candidates.some(({ pacticipant }) => pacticipant === name))
      return [];
    return [...(live.get(name) ?? [])]
      .filter((number) => !listed.has(number))
      .map((number) => ({
        consumer,
        provider: { name, version: { number } },
        verificationResult: null,
        ...(isIgnored(name, number) && { ignored: true }),
      }));
  });
}

function withRows(matrix: Matrix, added: ReceivedMatrixRow[]): Matrix {
  const rows = [...matrix.matrix, ...added];
  const open = added.filter(({ ignored }) => !ignored).length;
  if (open === 0) return { ...matrix, matrix: rows };
  const { summary } = matrix;
  const reason = 'A live version of a provider has never verified the pact.';
  return {
    summary: {
      ...summary,
      unknown: (summary.unknown ?? 0) + open,
      ...(summary.deployable && { deployable: null, reason }),
    },
    notices: [
      ...(matrix.notices ?? []).filter(({ type }) => type !== 'success'),
      { type: 'error', text: reason },
    ],
    matrix: rows,
  };
}

/** A failure means no even beside a missing result, where the protocol says unknown. */
function answerOf({ summary, matrix }: Matrix): Answer {
  const answers = new Set(matrix.filter(({ ignored }) => !ignored).map(answerOfRow));
  if (summary.deployable === false || answers.has('no')) return 'no';
  return summary.deployable === true && !answers.has('unknown') ? 'yes' : 'unknown';
}

async function ask(broker: BrokerClient, question: MatrixQuestion): Promise<Matrix> {
  const asked = broker.expecting(MATRIX);
  const { reserveSeconds: seconds } = question;
  if (seconds === undefined) return asked.request('GET', `./matrix?${queryOf(question)}`);
  const address = await requireReservations(broker);
  return asked.request('POST', `${address}?${queryOf(question)}`, { seconds });
}

export const matrixRows = async (
  broker: BrokerClient,
  question: MatrixQuestion,
): Promise<ReceivedMatrixRow[]> => (await ask(broker, question)).matrix;

/** Asks a broker, in such a way that a stock one does not overlook a live version. */
export async function judge(
  broker: BrokerClient,
  question: MatrixQuestion,
): Promise<MatrixJudgement> {
  const reply = await ask(broker, question);
  const rows = reply.matrix;
  const isOurs = rows.some(({ agentPact }) => agentPact) || (await hasExtras(broker));
  const added = isOurs ? [] : await unverifiedRows(broker, question, rows);
  const matrix = withRows(reply, added);
  const answer = answerOf(matrix);
  const missingExtras = isOurs ? [] : ['pooled samples', 'proofs', 'replay summaries', 'waivers'];
  return { ok: answer === 'yes', answer, ...matrix, missingExtras };
}
