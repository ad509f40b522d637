import { InputError } from '../finding/input-error.ts';
import type { Broker, Resource } from './broker.ts';
import { liveVersions } from './environments.ts';
import type { Answer, RowEvidence } from './extras.ts';
import { hasExtras } from './versions.ts';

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
export interface Question {
  candidates: VersionChoice[];
  ignored: VersionChoice[];
  environment?: string;
  tag?: string;
  mainBranch?: boolean;
}

interface RowEnd {
  name: string;
  version?: { number: string } | null;
}

export interface MatrixRow {
  consumer: RowEnd;
  provider: RowEnd;
  verificationResult?: (Resource & { success: boolean }) | null;
  ignored?: boolean;
  agentPact?: RowEvidence;
}

interface Matrix {
  summary: { deployable: boolean | null; reason: string; failed?: number; unknown?: number };
  notices?: { type: string; text: string }[];
  matrix: MatrixRow[];
}

export interface Judgement extends Matrix {
  ok: boolean;
  answer: Answer;
  /** The kinds of evidence that this broker does not keep. */
  missingExtras: string[];
}

export function answerOfRow({ agentPact, verificationResult }: MatrixRow): Answer {
  if (agentPact) return agentPact.answer;
  if (!verificationResult) return 'unknown';
  return verificationResult.success ? 'yes' : 'no';
}

function queryOf({ candidates, ignored, environment, tag, mainBranch }: Question): string {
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
  broker: Broker,
  { candidates, ignored, environment }: Question,
  rows: MatrixRow[],
): Promise<MatrixRow[]> {
  if (!environment) return [];
  const live = await liveVersions(broker, environment);
  const isCandidate = ({ name }: RowEnd): boolean =>
    candidates.some(({ pacticipant }) => pacticipant === name);
  const keyOf = ({ consumer, provider }: MatrixRow): string =>
    JSON.stringify([
      consumer.name,
      consumer.version?.number,
      provider.name,
      provider.version?.number,
    ]);
  const isIgnored = ({ name, version: live }: RowEnd): boolean =>
    ignored.some(
      ({ pacticipant, version }) => pacticipant === name && (!version || version === live?.number),
    );
  const pairs = new Map(
    rows.map((row) => [keyOf({ ...row, provider: { name: row.provider.name } }), row]),
  );
  const listed = new Set(rows.map(keyOf));
  return [...pairs]
    .filter(([pair, { provider }]) => !listed.has(pair) && !isCandidate(provider))
    .flatMap(
      ([
        ,
        {
          consumer,
          provider: { name },
        },
      ]) =>
        [...(live.get(name) ?? [])].map((number): MatrixRow => {
          const provider = { name, version: { number } };
          return {
            consumer,
            provider,
            verificationResult: null,
            ...(isIgnored(provider) && { ignored: true }),
          };
        }),
    )
    .filter((row) => !listed.has(keyOf(row)));
}

function withRows(matrix: Matrix, added: MatrixRow[]): Matrix {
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

/** Asks a broker, in such a way that a stock one does not overlook a live version. */
export async function judge(broker: Broker, question: Question): Promise<Judgement> {
  const [isOurs, reply] = await Promise.all([
    hasExtras(broker),
    broker.request<Partial<Matrix>>('GET', `./matrix?${queryOf(question)}`),
  ]);
  const { summary, matrix: rows } = reply;
  if (!summary || !Array.isArray(rows)) {
    throw new InputError(
      `${broker.baseUrl} does not answer with a matrix. Is it a broker's address?`,
    );
  }
  const added = isOurs ? [] : await unverifiedRows(broker, question, rows);
  const matrix = withRows({ ...reply, summary, matrix: rows }, added);
  const answer = answerOf(matrix);
  const missingExtras = isOurs ? [] : ['pooled samples', 'proofs', 'replay summaries', 'waivers'];
  return { ok: answer === 'yes', answer, ...matrix, missingExtras };
}
