import type { Broker } from '../../broker.ts';
import type { Ref, Version, VersionPick } from '../../model.ts';
import { removeVersion } from '../../operations/removal.ts';
import { saveVersionOfAnyone } from '../../operations/versions.ts';
import { versionPath } from '../../paths.ts';
import { found } from '../../refusal.ts';
import { listEnvironments } from '../../store/environments.ts';
import { write } from '../../store/transactions.ts';
import { listVersions, pickVersions } from '../../store/versions.ts';
import { readBody, validate, validNames } from '../body.ts';
import { type App, deleted, type Exchange, hal, link, selfLink, stamps } from '../context.ts';
import { pacticipantLink, pactLink, shortRefs, versionLink } from '../documents.ts';
import { pacticipantAt, versionAt } from '../lookups.ts';
import { BRANCH, PACTICIPANT, VERSION } from '../patterns.ts';
import { pactsOfVersions } from '../../store/pacts.ts';

/** For each kind of ref, where its versions are listed and where its head is. */
const REF_PATHS = [
  ['tag', `${PACTICIPANT}/tags/:name/versions`, `${PACTICIPANT}/latest-version/:name`],
  ['branch', `${BRANCH}/versions`, `${BRANCH}/latest-version`],
] as const;

export function versionDocument(c: Exchange, version: Version, links: object = {}): object {
  const branches = shortRefs(c, version, 'branch');
  return {
    number: version.number,
    buildUrl: version.buildUrl,
    ...stamps(version),
    _embedded: { branches, branchVersions: branches, tags: shortRefs(c, version, 'tag') },
    _links: {
      self: versionLink(c, version),
      'pb:pacticipant': pacticipantLink(c, version.pacticipant),
      'pb:tag': link(c, `${versionPath(version)}/tags/{tag}`),
      ...links,
    },
  };
}

export function versionRoutes(app: App, { db }: Broker): void {
  async function serve(c: Exchange, version: Version, status = 200): Promise<Response> {
    const [environments, pacts] = await Promise.all([
      listEnvironments(db),
      pactsOfVersions(db, [version]),
    ]);
    const recording = (list: string): object[] =>
      environments.map(({ uuid, name }) =>
        link(c, `${versionPath(version)}/${list}/environment/${uuid}`, name),
      );
    const links = {
      'pb:pact-versions': pacts.map((pact) => pactLink(c, pact)),
      'pb:record-deployment': recording('deployed-versions'),
      'pb:record-release': recording('released-versions'),
    };
    return hal(versionDocument(c, version, links), status);
  }

  async function servePicked(
    c: Exchange,
    pacticipant: string,
    pick: VersionPick,
  ): Promise<Response> {
    const [version] = await pickVersions(db, [pacticipant], pick);
    return serve(c, found(version, `such version of ${pacticipant}`));
  }

  async function list(c: Exchange, pacticipant: string, ref?: Ref): Promise<Response> {
    await pacticipantAt(db, pacticipant);
    const { page, size } = await validate('Paging', c.req.query(), 'The query');
    const versions = await listVersions(
      db,
      pacticipant,
      { limit: size, offset: (page - 1) * size },
      ref,
    );
    const self = selfLink(c);
    const next =
      versions.length === size ? { href: `${self.href}?page=${page + 1}&size=${size}` } : undefined;
    return hal({
      _embedded: { versions: versions.map((version) => versionDocument(c, version)) },
      _links: { self, next, 'pb:versions': versions.map((version) => versionLink(c, version)) },
    });
  }

  app.get(`${PACTICIPANT}/versions`, (c) => list(c, c.req.param('pacticipant')));
  app.get(VERSION, async (c) => serve(c, await versionAt(db, c.req.param())));
  app.on(['PUT', 'PATCH'], VERSION, async (c) => {
    const address = await validNames(c.req.param());
    const { tags, ...changes } = await readBody(c, 'VersionChanges');
    const input = {
      ...changes,
      pacticipant: address.pacticipant,
      number: address.version,
      tags: tags?.map(({ name }) => name),
    };
    const before = await write(c.var.broker.db, (transaction) =>
      saveVersionOfAnyone(transaction, input),
    );
    return serve(c, await versionAt(db, address), before ? 200 : 201);
  });
  app.delete(VERSION, (c) =>
    deleted(c, async (transaction) =>
      removeVersion(transaction, await versionAt(transaction, c.req.param())),
    ),
  );
  app.get(`${PACTICIPANT}/latest-version`, (c) =>
    servePicked(c, c.req.param('pacticipant'), { by: 'latest' }),
  );
  for (const [kind, all, head] of REF_PATHS) {
    app.get(all, (c) => list(c, c.req.param('pacticipant'), { kind, name: c.req.param('name') }));
    app.get(head, (c) => {
      const { pacticipant, name } = c.req.param();
      return servePicked(c, pacticipant, { by: 'head', kind, name });
    });
  }
}
