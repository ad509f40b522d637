import type { Broker } from '../../broker.ts';
import type { Ref, Version } from '../../model.ts';
import { saveVersionOfAnyone } from '../../operations/versions.ts';
import { branchPath, refPath } from '../../paths.ts';
import { found } from '../../refusal.ts';
import { type Branch, listBranches } from '../../store/refs.ts';
import { write } from '../../store/transactions.ts';
import { type App, deleted, type Exchange, hal, link, selfLink, stamps } from '../context.ts';
import { pacticipantLink, versionLink } from '../documents.ts';
import { branchAt, pacticipantAt, versionAt } from '../lookups.ts';
import { BRANCH, PACTICIPANT, VERSION } from '../patterns.ts';
import { versionDocument } from './versions.ts';
import { deleteRow } from '../../store/rows.ts';
import { validNames } from '../body.ts';

const REF_PATHS = [
  ['branch', `${BRANCH}/versions/:version`],
  ['tag', `${VERSION}/tags/:name`],
] as const;

type RefAddress = Record<'pacticipant' | 'version' | 'name', string>;

const isOn = (version: Version | undefined, { kind, name }: Ref): boolean =>
  version?.refs.some((ref) => ref.kind === kind && ref.name === name) ?? false;

function refDocument(c: Exchange, version: Version, ref: Ref): object {
  return {
    name: ref.name,
    _embedded: { version: versionDocument(c, version) },
    _links: {
      self: link(c, refPath(version, ref), ref.name),
      'pb:version': versionLink(c, version),
      'pb:pacticipant': pacticipantLink(c, version.pacticipant),
    },
  };
}

function branchDocument(c: Exchange, branch: Branch): object {
  const path = branchPath(branch.pacticipant, branch.name);
  const links = {
    self: link(c, path, branch.name),
    'pb:latest-version': link(c, `${path}/latest-version`),
  };
  return { name: branch.name, ...stamps(branch), _links: links };
}

/** Branches and tags. */
export function refRoutes(app: App, { db }: Broker): void {
  for (const [kind, path] of REF_PATHS) {
    async function memberAt(c: Exchange): Promise<[Version, Ref]> {
      const address = await validNames(c.req.param() as RefAddress);
      const [version, ref] = [await versionAt(db, address), { kind, name: address.name }];
      return [found(isOn(version, ref) ? version : undefined, `such ${kind} on this version`), ref];
    }
    app.get(path, async (c) => hal(refDocument(c, ...(await memberAt(c)))));
    app.put(path, async (c) => {
      const { pacticipant, version: number, name } = await validNames(c.req.param());
      const label = kind === 'tag' ? { tags: [name] } : { branch: name };
      const input = { pacticipant, number, ...label };
      const before = await write(c.var.broker.db, (transaction) =>
        saveVersionOfAnyone(transaction, input),
      );
      return hal(refDocument(c, ...(await memberAt(c))), isOn(before, { kind, name }) ? 200 : 201);
    });
    app.delete(path, async (c) => {
      const [{ id: version }, ref] = await memberAt(c);
      return deleted(c, (transaction) =>
        deleteRow(transaction, 'version_refs', { version, ...ref }),
      );
    });
  }

  app.get(`${PACTICIPANT}/branches`, async (c) => {
    const { name } = await pacticipantAt(db, c.req.param('pacticipant'));
    const branches = (await listBranches(db, name)).map((branch) => branchDocument(c, branch));
    return hal({ _embedded: { branches }, _links: { self: selfLink(c) } });
  });
  app.get(BRANCH, async (c) => hal(branchDocument(c, await branchAt(db, c.req.param()))));
  app.delete(BRANCH, async (c) => {
    const branch = await branchAt(db, c.req.param());
    return deleted(c, (transaction) => deleteRow(transaction, 'refs', branch));
  });
}
