// As a whole, so that a version without `http` can be named.
import * as msw from 'msw';
import type { RequestHandler } from 'msw';
import { groupBy } from '../../support/lists.ts';
import { type A2aExpectation, agentCard, answerA2a } from './answer-a2a.ts';
import { answerHttp, type HttpExpectation, type PathParams } from './answer-http.ts';
import { answerMcp } from './answer-mcp.ts';
import type { RpcExpectation } from './json-rpc.ts';
import { refusal, type Round } from './round.ts';
import type { Eventually } from '../../support/eventually.ts';
import { requirePeer } from '../../support/peers.ts';

export type AnyExpectation =
  | HttpExpectation
  | A2aExpectation
  | (RpcExpectation & { protocol: 'mcp' });

/** Outside a round the handlers answer nothing, so on a shared server they do no harm afterwards. */
function handler(
  url: string,
  currentRound: () => Round | undefined,
  answer: (round: Round, request: Request, params: PathParams) => Eventually<Response | undefined>,
): RequestHandler {
  requirePeer('http' in msw, 'mockCalls', 'msw 2 or later');
  return msw.http.all(url, async ({ request, params }) => {
    const round = currentRound();
    try {
      return round && (await answer(round, request, params));
    } catch (error) {
      round?.problems.push(error);
      return refusal();
    }
  });
}

export function expectationHandlers(
  all: readonly AnyExpectation[],
  currentRound: () => Round | undefined,
): RequestHandler[] {
  const plain = all.filter((each) => each.protocol === 'http');
  const tools = all.filter((each) => each.protocol === 'mcp');
  const skills = all.filter((each) => each.protocol === 'a2a');
  const byUrl = <Item extends AnyExpectation>(items: Item[]): [string, Item[]][] => [
    ...groupBy(items, ({ url }) => url),
  ];
  // A fixed path comes before one with a parameter in its place.
  const parameters = (url: string): number => url.split(/\/[:*]/).length;
  const cardsOf = (url: string): string[] =>
    ['/', url.replace(/\/?$/, '/')].map(
      (base) => new URL('.well-known/agent-card.json', new URL(base, url)).href,
    );
  return [
    ...byUrl(plain)
      .toSorted(([a], [b]) => parameters(a) - parameters(b))
      .map(([url, own]) =>
        handler(url, currentRound, (round, request, params) =>
          answerHttp(round, own, request, params),
        ),
      ),
    ...byUrl(tools).map(([url, own]) =>
      handler(url, currentRound, (round, request) => answerMcp(round, own, request)),
    ),
    ...byUrl(skills).flatMap(([url, own]) => [
      handler(url, currentRound, (round, request) => answerA2a(round, own, request)),
      ...cardsOf(url).map((card) =>
        handler(card, currentRound, (_, request) => agentCard(own, request)),
      ),
    ]),
  ];
}

/** Fails the round for any request that gets this far, or for those to the given origins only. */
export function unexpectedHandler(
  currentRound: () => Round | undefined,
  origins?: ReadonlySet<string>,
): RequestHandler {
  return handler('*', currentRound, (round, request) => {
    if (origins && !origins.has(new URL(request.url).origin)) return undefined;
    round.unexpected(request);
    return refusal();
  });
}
