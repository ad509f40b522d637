import type { AgentOwner } from '../../../protocol/teams.ts';
import { ownersOf } from '../../access/owners.ts';
import type { Broker } from '../../broker.ts';
import type { Version } from '../../model.ts';
import { removePacticipant } from '../../operations/removal.ts';
import { pacticipantPath } from '../../paths.ts';
import { found } from '../../refusal.ts';
import {
  ensurePacticipants,
  listPacticipants,
  type Pacticipant,
  updatePacticipant,
} from '../../store/pacticipants.ts';
import { write } from '../../store/transactions.ts';
import { pickVersions } from '../../store/versions.ts';
import { readBody, type Valid, validNames } from '../body.ts';
import { type App, deleted, type Exchange, hal, link, selfLink, stamps } from '../context.ts';
import { pacticipantLink, shortVersion } from '../documents.ts';
import { pacticipantAt } from '../lookups.ts';
import { PACTICIPANT, LABEL } from '../patterns.ts';
import { addRow, deleteRow } from '../../store/rows.ts';

function labelDocument(c: Exchange, pacticipant: string, name: string): object {
  const path = `${pacticipantPath(pacticipant)}/labels/${encodeURIComponent(name)}`;
  return { name, _links: { self: link(c, path, name) } };
}

function pacticipantDocument(
  c: Exchange,
  pacticipant: Pacticipant,
  latest?: Version,
  owner?: AgentOwner,
): object {
  const { name, mainBranch, details, labels } = pacticipant;
  const path = pacticipantPath(name);
  return {
    name,
    ...details,
    displayName: details.displayName ?? name,
    mainBranch,
    owner: owner?.team,
    contact: owner?.contact,
    ...stamps(pacticipant),
    _embedded: {
      latestVersion: latest && shortVersion(c, latest),
      labels: labels.map((label) => labelDocument(c, name, label)),
    },
    _links: {
      self: pacticipantLink(c, name),
      'pb:versions': link(c, `${path}/versions`),
      'pb:branches': link(c, `${path}/branches`),
      'pb:version': link(c, `${path}/versions/{version}`),
      'pb:version-tag': link(c, `${path}/versions/{version}/tags/{tag}`),
      'pb:branch-version': link(c, `${path}/branches/{branch}/versions/{version}`),
      'pb:label': link(c, `${path}/labels/{label}`),
    },
  };
}

export function pacticipantRoutes(app: App, { db }: Broker): void {
  async function documentsOf(c: Exchange, pacticipants: readonly Pacticipant[]): Promise<object[]> {
    const names = pacticipants.map(({ name }) => name);
    const [versions, owners] = await Promise.all([
      pickVersions(db, names, { by: 'latest' }),
      ownersOf(db, names),
    ]);
    const latest = new Map(versions.map((version) => [version.pacticipant, version]));
    return pacticipants.map((each) =>
      pacticipantDocument(c, each, latest.get(each.name), owners.get(each.name)),
    );
  }

  async function serve(c: Exchange, name: string, isNew = false): Promise<Response> {
    const [document] = await documentsOf(c, [await pacticipantAt(db, name)]);
    return isNew ? hal(document!, 201, pacticipantLink(c, name).href) : hal(document!);
  }

  async function save(
    c: Exchange,
    name: string,
    changes: Valid<'AgentChanges'>,
  ): Promise<Response> {
    const isNew = await write(c.var.broker.db, async (transaction) => {
      const created = await ensurePacticipants(transaction, name);
      const stored = await pacticipantAt(transaction, name);
      const kept =
        c.req.method === 'PUT' ? {} : { ...stored.details, mainBranch: stored.mainBranch };
      const { mainBranch, ...details } = { ...kept, ...changes };
      await updatePacticipant(transaction, { name, mainBranch: mainBranch ?? undefined, details });
      return created.length > 0;
    });
    return serve(c, name, isNew);
  }

  async function list(c: Exchange, label?: string): Promise<Response> {
    const all = (await listPacticipants(db)).filter(
      ({ labels }) => label === undefined || labels.includes(label),
    );
    const pacticipants = await documentsOf(c, all);
    return hal({
      // The stock Rust client reads this one.
      pacticipants,
      _embedded: { pacticipants },
      _links: {
        self: selfLink(c),
        'pb:pacticipants': all.map(({ name }) => pacticipantLink(c, name)),
      },
    });
  }

  app.get('/pacticipants', (c) => list(c));
  app.post('/pacticipants', async (c) => {
    const { name, ...changes } = await readBody(c, 'NewAgent');
    return save(c, name, changes);
  });
  app.get(PACTICIPANT, (c) => serve(c, c.req.param('pacticipant')));
  app.on(['PUT', 'PATCH'], PACTICIPANT, async (c) =>
    save(c, (await validNames(c.req.param())).pacticipant, await readBody(c, 'AgentChanges')),
  );
  app.delete(PACTICIPANT, async (c) => {
    const { name } = await pacticipantAt(db, c.req.param('pacticipant'));
    return deleted(c, (transaction) => removePacticipant(transaction, name));
  });

  app.get(LABEL, async (c) => {
    const { name, labels } = await pacticipantAt(db, c.req.param('pacticipant'));
    const label = found(
      labels.find((each) => each === c.req.param('label')),
      'such label',
    );
    return hal(labelDocument(c, name, label));
  });
  app.put(LABEL, async (c) => {
    const { pacticipant, label: name } = await validNames(c.req.param());
    await write(c.var.broker.db, async (transaction) => {
      await ensurePacticipants(transaction, pacticipant);
      await addRow(transaction, 'labels', { pacticipant, name });
    });
    return hal(labelDocument(c, pacticipant, name), 201);
  });
  app.delete(LABEL, async (c) => {
    const { pacticipant, label: name } = c.req.param();
    return deleted(c, (transaction) => deleteRow(transaction, 'labels', { pacticipant, name }));
  });
  app.get('/pacticipants/label/:label', (c) => list(c, c.req.param('label')));
}
