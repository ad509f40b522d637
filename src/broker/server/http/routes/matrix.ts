import { withOwners } from '../../access/owners.ts';
import type { Broker } from '../../broker.ts';
import {
  type MatrixQuery,
  parseCanIDeployQuery,
  parseMatrixQuery,
} from '../../decisions/matrix-query.ts';
import { withReservationNotices } from '../../decisions/reservations.ts';
import type { ListedRow, MatrixVerdict } from '../../decisions/verdict.ts';
import type { Version } from '../../model.ts';
import { gatherMatrix, judgeMatrix } from '../../operations/matrix.ts';
import { judgeAndReserve } from '../../operations/reserve.ts';
import { pacticipantPath, pactPath, resultPath, versionPath } from '../../paths.ts';
import { createAnswerer } from '../answers.ts';
import { readBody } from '../body.ts';
import { type App, type Exchange, hal, link, queryOf } from '../context.ts';
import { shortRefs } from '../documents.ts';
import { PATH_QUESTIONS, type QuestionNames } from '../questions.ts';

const SUCCESS_WORDS = { yes: 'true', no: 'false', unknown: '' };

const self = (c: Exchange, path: string): object => ({ self: link(c, path) });

function versionInRow(c: Exchange, version: Version): object {
  const branches = shortRefs(c, version, 'branch');
  return {
    number: version.number,
    branch: branches.at(-1)?.name ?? null,
    branches,
    branchVersions: branches,
    environments: version.environments,
    tags: shortRefs(c, version, 'tag'),
    _links: self(c, versionPath(version)),
  };
}

function rowDocument(c: Exchange, row: ListedRow): object {
  const { consumer, providerName, provider, pact, result, evidence, isIgnored } = row;
  const party = (name: string, version?: Version): object => ({
    name,
    version: version ? versionInRow(c, version) : null,
    _links: self(c, pacticipantPath(name)),
  });
  const published = pact ? pactPath(pact.content, consumer.number) : versionPath(consumer);
  return {
    consumer: party(consumer.pacticipant, consumer),
    provider: party(providerName, provider),
    pact: pact ? { createdAt: pact.created, _links: self(c, published) } : null,
    // Stock clients show only this, so it stands for proofs and traffic too.
    verificationResult:
      evidence.answer === 'unknown'
        ? null
        : {
            success: evidence.answer === 'yes',
            verifiedAt: result?.created ?? (pact ?? consumer).created,
            _links: self(c, pact && result ? resultPath(pact.content, result.id) : published),
          },
    ignored: isIgnored || undefined,
    agentPact: evidence,
  };
}

/** `limit` and `success` shorten the list, but every row counts in the verdict. */
async function verdictDocument(
  c: Exchange,
  verdict: MatrixVerdict,
  query: MatrixQuery,
): Promise<object> {
  const { deployable, counts, notices, rows } = await withOwners(
    c.var.broker.db,
    withReservationNotices(verdict, query),
  );
  const successes = ['success[]', 'success'].flatMap((name) => c.req.queries(name) ?? []);
  const listed = rows
    .filter(
      ({ evidence }) =>
        successes.length === 0 || successes.includes(SUCCESS_WORDS[evidence.answer]),
    )
    .slice(0, query.limit);
  return {
    summary: { deployable, reason: notices.map(({ text }) => text).join('\n'), ...counts },
    notices,
    matrix: listed.map((row) => rowDocument(c, row)),
  };
}

export function matrixRoutes(app: App, broker: Broker): void {
  const answerer = createAnswerer(broker.db);
  const answer = (c: Exchange, query: MatrixQuery): Promise<Response> =>
    answerer(c, {
      gather: (db) => gatherMatrix(db, query, broker.settings.replayDays),
      async render(facts) {
        const verdict = await judgeMatrix(c.var.broker, facts);
        const isProvisional = verdict.rows.some(({ isProving }) => isProving);
        return { document: await verdictDocument(c, verdict, query), isProvisional };
      },
    });

  app.get('/matrix', (c) => answer(c, parseMatrixQuery(queryOf(c))));
  app.post('/agent-pact/reservations', async (c) => {
    const [query, { seconds }] = [parseMatrixQuery(queryOf(c)), await readBody(c, 'Duration')];
    const { verdict, reserved } = await judgeAndReserve(c.var.broker, query, seconds);
    return hal({ ...(await verdictDocument(c, verdict, query)), reserved });
  });
  app.get('/can-i-deploy', (c) => answer(c, parseCanIDeployQuery(queryOf(c))));
  app.get('/matrix/provider/:provider/consumer/:consumer', (c) => {
    const { consumer, provider } = c.req.param();
    return answer(c, { selectors: [{ pacticipant: consumer }, { pacticipant: provider }] });
  });
  for (const { path, query } of PATH_QUESTIONS) {
    app.get(path, (c) => answer(c, query(c.req.param() as QuestionNames)));
  }
}
