import type { MatrixQuery, MatrixSelector } from '../decisions/matrix-query.ts';
import type { App, Exchange } from '../http/context.ts';
import { pactAt } from '../http/lookups.ts';
import { PAIR } from '../http/patterns.ts';
import { PATH_QUESTIONS, type QuestionNames } from '../http/questions.ts';
import type { PactPick } from '../model.ts';
import { askMatrix } from '../operations/matrix.ts';
import { findResult } from '../store/results.ts';
import { drawBadge } from './badge.ts';
import { answerOf } from '../decisions/verdict.ts';
import { respond } from './respond.ts';
import type { Answer } from '../../../model/outcome.ts';
import { unlessAbsent } from '../refusal.ts';

type Names = QuestionNames & Record<'consumer' | 'provider' | 'providerTag', string>;

interface Badge {
  label: (names: Names, c: Exchange) => string;
  question: (names: Names, c: Exchange) => MatrixQuery | Promise<MatrixQuery>;
  words: Record<Answer, string>;
}

function initialsOf(name: string): string {
  const words = name.split(/[\s_-]+|(?<=\p{Ll})(?=\p{Lu})/u).filter(Boolean);
  return words.length > 1 ? words.map(([first]) => first).join('') : name;
}

function pactLabel({ consumer, provider, tag, providerTag }: Names, { req }: Exchange): string {
  const shown = (name: string, ofTag?: string): string =>
    (req.query('initials') === 'true' ? initialsOf(name) : name) + (ofTag ? ` (${ofTag})` : '');
  const ends = { consumer: shown(consumer, tag), provider: shown(provider, providerTag) };
  const wanted = req.query('label');
  return `${wanted === 'consumer' || wanted === 'provider' ? ends[wanted] : `${ends.consumer}/${ends.provider}`} pact`;
}

const PACT_WORDS = { yes: 'verified', no: 'failed', unknown: 'unknown' };

/** Judges a pact with the provider version that last verified it or, if none did, the newest. */
function pactBadge(pick?: PactPick): Badge {
  return {
    label: pactLabel,
    words: PACT_WORDS,
    async question(names, c) {
      const { db } = c.var.broker;
      const { content, versionNumber } = await pactAt(db, names, pick);
      const version = (await findResult(db, content))?.providerVersion;
      const provider: MatrixSelector = { pacticipant: names.provider, version, latest: true };
      return { selectors: [{ pacticipant: names.consumer, version: versionNumber }, provider] };
    },
  };
}

const RELEASE_BADGES = PATH_QUESTIONS.map(({ path, label, query }): [string, Badge] => [
  path,
  {
    label: (names, { req }) => req.query('label') || label(names),
    question: query,
    words: { yes: 'yes', no: 'no', unknown: 'unknown' },
  },
]);

const BADGES: Record<string, Badge> = {
  [`${PAIR}/latest`]: pactBadge(),
  [`${PAIR}/latest/:tag`]: pactBadge(),
  [`${PAIR}/latest-untagged`]: pactBadge({ pact: 'newest-untagged' }),
  '/matrix/provider/:provider/latest/:providerTag/consumer/:consumer/latest/:tag': {
    label: pactLabel,
    words: PACT_WORDS,
    question: ({ consumer, provider, tag, providerTag }) => ({
      selectors: [
        { pacticipant: consumer, tag, latest: true },
        { pacticipant: provider, tag: providerTag, latest: true },
      ],
    }),
  },
  ...Object.fromEntries(RELEASE_BADGES),
};

/** Undefined when there is nothing to answer. */
async function answerFor(
  { question, words }: Badge,
  names: Names,
  c: Exchange,
): Promise<Answer | undefined> {
  const verdict = await askMatrix(c.var.broker, await question(names, c));
  // Two versions without a pact between them may be deployed, but nothing was verified.
  const isAboutNothing = verdict.rows.length === 0 && (!verdict.deployable || words === PACT_WORDS);
  return isAboutNothing ? undefined : answerOf(verdict);
}

export function badgeRoutes(app: App): void {
  for (const [path, badge] of Object.entries(BADGES)) {
    app.on('GET', [`${path}/badge`, `${path}/badge.svg`], async (c) => {
      const names = c.req.param() as Names;
      const answer = await unlessAbsent(answerFor(badge, names, c));
      const picture = drawBadge(
        badge.label(names, c),
        answer ? badge.words[answer] : 'not found',
        answer ?? 'none',
      );
      return respond(await picture, 'image/svg+xml');
    });
  }
}
