import type { Broker } from '../../broker.ts';
import {
  pactsForVerification,
  type VerifiablePact,
} from '../../operations/pacts-for-verification.ts';
import { contentPath } from '../../paths.ts';
import { createAnswerer } from '../answers.ts';
import { readText, parseText, validate } from '../body.ts';
import { type App, type Exchange, link } from '../context.ts';
import { pactName } from '../documents.ts';
import { PROVIDER } from '../patterns.ts';
import { printable } from '../../../../support/text.ts';

const MAX_LISTED_MATCHES = 20;

function noticesFor({ pact, matches, isPending }: VerifiablePact, url: string): object[] {
  const { consumer, provider } = pact.content;
  const reasons = matches
    .slice(0, MAX_LISTED_MATCHES)
    .map(
      (match) => `\n  * ${printable(`${consumer} ${match.pact.versionNumber}, ${match.reason}`)}`,
    );
  const notices = [
    {
      when: 'before_verification',
      text: `The pact at ${url} is to be verified, because it is that of:${reasons.join('')}`,
    },
  ];
  if (!isPending) return notices;
  const text = printable(
    `This pact is pending: ${provider} has not yet passed it here, so a failure will not fail the build.`,
  );
  return [...notices, { when: 'before_verification', text }];
}

function verifiableDocument(c: Exchange, verifiable: VerifiablePact): object {
  const { pact, matches, isPending, isWip } = verifiable;
  const [consumerVersion, ...others] = new Set(matches.map((match) => match.pact.versionNumber));
  const alsoOf = others.slice(0, MAX_LISTED_MATCHES);
  const path = contentPath(pact.content, { wip: isWip, consumerVersion, alsoOf });
  const self = link(c, path, pactName(pact));
  return {
    shortDescription: [...new Set(matches.map(({ reason }) => reason))].join(', '),
    verificationProperties: {
      pending: isPending,
      wip: isWip || undefined,
      notices: noticesFor(verifiable, self.href),
    },
    _links: { self },
  };
}

export function forVerificationRoutes(app: App, { db }: Broker): void {
  const answerer = createAnswerer(db);
  app.on(['GET', 'POST'], `${PROVIDER}/for-verification`, async (c) => {
    const provider = c.req.param('provider');
    const body = c.req.method === 'POST' ? await readText(c) : '';
    return answerer(c, {
      body,
      gather: async (snapshot) =>
        pactsForVerification(snapshot, provider, await validate('PactSelection', parseText(body))),
      render: (pacts) => ({
        document: {
          _embedded: { pacts: pacts.map((pact) => verifiableDocument(c, pact)) },
          _links: {
            self: link(c, `/pacts/provider/${encodeURIComponent(provider)}/for-verification`),
          },
        },
      }),
    });
  });
}
