import type { Broker } from '../../broker.ts';
import type { StoredPact } from '../../model.ts';
import { publish } from '../../operations/publish.ts';
import { removePact } from '../../operations/removal.ts';
import {
  contentPath,
  type PactContext,
  pactPath,
  pairPath,
  readPactContext,
  versionPath,
} from '../../paths.ts';
import { concerning, found } from '../../refusal.ts';
import { pactHistory, pickPacts, readContent } from '../../store/pacts.ts';
import { readText, validNames } from '../body.ts';
import { type App, deleted, type Exchange, hal, link } from '../context.ts';
import { pacticipantLink, pactLink, versionLink } from '../documents.ts';
import { pactAt } from '../lookups.ts';
import { PAIR, CONTENT } from '../patterns.ts';

function linksOf(c: Exchange, pact: StoredPact, { wip, alsoOf = [] }: PactContext): object {
  const { content, versionNumber } = pact;
  const version = { pacticipant: content.consumer, number: versionNumber };
  const results = `${contentPath(content, { wip, consumerVersion: versionNumber })}/verification-results`;
  const published = pactPath(content, versionNumber);
  return {
    self: pactLink(c, pact),
    'pb:consumer': pacticipantLink(c, content.consumer),
    'pb:consumer-version': versionLink(c, version),
    'pb:consumer-versions': [versionNumber, ...alsoOf].map((number) =>
      versionLink(c, { ...version, number }),
    ),
    'pb:provider': pacticipantLink(c, content.provider),
    'pb:pact-version': link(c, contentPath(content), content.sha),
    'pb:latest-pact-version': link(c, `${pairPath(content)}/latest`),
    'pb:all-pact-versions': link(c, `${pairPath(content)}/versions`),
    'pb:previous-distinct': link(c, `${published}/previous-distinct`),
    'pb:diff-previous-distinct': link(c, `${published}/diff/previous-distinct`),
    'pb:tag-version': link(c, `${versionPath(version)}/tags/{tag}`),
    'pb:publish-verification-results': link(c, results),
    'pb:latest-verification-results': link(
      c,
      `${contentPath(content)}/verification-results/latest`,
    ),
  };
}

export function pactRoutes(app: App, broker: Broker): void {
  const { db, reader } = broker;
  const documentOf = ({ content }: StoredPact): Promise<string> => readContent(db, content);

  async function serve(
    c: Exchange,
    pact: StoredPact,
    context: PactContext = {},
    status = 200,
  ): Promise<Response> {
    // The stored text is not parsed again: that would be slow, and would round its numbers.
    const additions = JSON.stringify({
      createdAt: pact.created,
      _links: linksOf(c, pact, context),
    });
    return hal(`${(await documentOf(pact)).slice(0, -1)},${additions.slice(1)}`, status);
  }

  async function previousDistinct({ content, versionId }: StoredPact): Promise<StoredPact> {
    const query = { ...content, before: versionId, otherThan: content.id, limit: 1 };
    return found((await pactHistory(db, query))[0], 'earlier pact with other content');
  }

  for (const path of [
    `${PAIR}/version/:version`,
    `${PAIR}/versions/:version`,
    CONTENT,
    `${PAIR}/latest`,
    `${PAIR}/latest/:tag`,
    `${PAIR}/branch/:branch/latest`,
  ] as const) {
    app.get(path, async (c) => serve(c, await pactAt(db, c.req.param())));
  }
  app.get(`${PAIR}/latest-untagged`, async (c) =>
    serve(c, await pactAt(db, c.req.param(), { pact: 'newest-untagged' })),
  );
  app.get(`${CONTENT}/metadata/:metadata`, async (c) => {
    const context = readPactContext(c.req.param('metadata'));
    const newest = await pactAt(db, c.req.param());
    const name = context.consumerVersion ?? newest.versionNumber;
    const [meant] = await pickPacts(db, newest.content, { by: 'number', name });
    return serve(c, meant?.content.id === newest.content.id ? meant : newest, context);
  });
  app.get(`${PAIR}/version/:version/previous-distinct`, async (c) =>
    serve(c, await previousDistinct(await pactAt(db, c.req.param()))),
  );
  app.get(`${PAIR}/version/:version/diff/previous-distinct`, async (c) => {
    const pact = await pactAt(db, c.req.param());
    return c.text(
      await reader.run(
        'changes',
        await documentOf(await previousDistinct(pact)),
        await documentOf(pact),
      ),
    );
  });

  app.on(['PUT', 'PATCH'], `${PAIR}/version/:version`, async (c) => {
    const { version: number, ...pair } = await validNames(c.req.param());
    const text = await readText(c);
    const content = await concerning('The pact', reader.content(text, pair));
    const replacing = broker.settings.allowDangerousContractModification ? 'overwrite' : 'refuse';
    const onConflict = c.req.method === 'PATCH' ? 'merge' : replacing;
    const input = {
      pacticipant: pair.consumer,
      number,
      pacts: [{ ...content, onConflict }],
    } as const;
    const { pact, change } = (await publish(c.var.broker, input))[0]!;
    return serve(c, pact, {}, change === 'created' ? 201 : 200);
  });
  app.delete(`${PAIR}/version/:version`, (c) =>
    deleted(c, async (transaction) =>
      removePact(transaction, await pactAt(transaction, c.req.param())),
    ),
  );
}
