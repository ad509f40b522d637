import type { Broker } from '../../broker.ts';
import { now } from '../../clock.ts';
import type { PlacementKind } from '../../model.ts';
import { found } from '../../refusal.ts';
import type { Db } from '../../store/db.ts';
import type { Environment } from '../../store/environments.ts';
import {
  listPlacements,
  type Placement,
  recordPlacement,
  setEnded,
} from '../../store/placements.ts';
import { write } from '../../store/transactions.ts';
import { announceDeployment } from '../../webhooks/events.ts';
import { readBody } from '../body.ts';
import { type App, type Exchange, hal, link, selfLink, stamps } from '../context.ts';
import { shortPacticipant, shortVersion } from '../documents.ts';
import { environmentAt, versionAt } from '../lookups.ts';
import { VERSION } from '../patterns.ts';
import { environmentDocument } from './environments.ts';
import { PRESENCE_WORDS } from '../../../protocol/presence.ts';
import { writeAndAnnounce } from '../../webhooks/judged-events.ts';

function placementDocument(c: Exchange, placement: Placement, environment: Environment): object {
  const { uuid, kind, pacticipant, instance, ended, lapses } = placement;
  return {
    uuid,
    [PRESENCE_WORDS[kind].isLive]: ended === null,
    [PRESENCE_WORDS[kind].ended]: ended ?? undefined,
    applicationInstance: instance || undefined,
    target: instance || undefined,
    reservedUntil: lapses ?? undefined,
    ...stamps(placement),
    _embedded: {
      pacticipant: shortPacticipant(c, pacticipant),
      version: shortVersion(c, placement),
      environment: environmentDocument(c, environment),
    },
    _links: { self: link(c, `/${kind}-versions/${uuid}`) },
  };
}

function addRoutes(app: App, db: Db, kind: PlacementKind): void {
  const list = `${kind}-versions` as const;
  const { current } = PRESENCE_WORDS[kind];

  const placementAt = async (reader: Db, uuid: string): Promise<Placement> =>
    found((await listPlacements(reader, { uuid, kind }, 'any'))[0], `such ${kind} version`);

  async function serve(c: Exchange, uuid: string, status = 200): Promise<Response> {
    const placement = await placementAt(db, uuid);
    const environment = await environmentAt(db, { uuid: placement.environment });
    return hal(placementDocument(c, placement, environment), status);
  }

  const serveAll = (c: Exchange, placements: Placement[], environment: Environment): Response =>
    hal({
      _embedded: {
        [`${kind}Versions`]: placements.map((each) => placementDocument(c, each, environment)),
      },
      _links: { self: selfLink(c) },
    });

  // A reservation is made only together with its judgement.
  if (kind !== 'reserved') {
    app.post(`${VERSION}/${list}/environment/:uuid`, async (c) => {
      const { applicationInstance, target } = await readBody(c, 'Instance');
      const instance = (kind === 'deployed' && (applicationInstance ?? target)) || '';
      const { placement } = await writeAndAnnounce(
        c.var.broker,
        async (transaction) => {
          const { id, pacticipant, number } = await versionAt(transaction, c.req.param());
          const { uuid, name } = await environmentAt(transaction, { uuid: c.req.param('uuid') });
          const place = { kind, environment: uuid, pacticipant, version: id, instance };
          const recorded = await recordPlacement(transaction, place);
          return { placement: recorded, agent: pacticipant, version: number, environment: name };
        },
        announceDeployment,
      );
      return serve(c, placement, 201);
    });
  }
  app.get(`${VERSION}/${list}/environment/:uuid`, async (c) => {
    const { id } = await versionAt(db, c.req.param());
    const environment = await environmentAt(db, { uuid: c.req.param('uuid') });
    return serveAll(
      c,
      await listPlacements(db, { kind, environment: environment.uuid, version: id }, 'any'),
      environment,
    );
  });
  app.get(`/environments/:uuid/${list}/${current}`, async (c) => {
    const environment = await environmentAt(db, { uuid: c.req.param('uuid') });
    const { pacticipant, version, applicationInstance, target } = c.req.query();
    const filter = {
      kind,
      environment: environment.uuid,
      pacticipant: pacticipant || undefined,
      instance: applicationInstance ?? target,
    };
    const live = await listPlacements(db, filter, 'live');
    return serveAll(
      c,
      live.filter(({ number }) => !version || number === version),
      environment,
    );
  });
  app.get(`/${list}/:uuid`, (c) => serve(c, c.req.param('uuid')));
  app.patch(`/${list}/:uuid`, async (c) => {
    await readBody(c, `${kind}Ending`);
    await write(c.var.broker.db, async (transaction) => {
      const { uuid, ended } = await placementAt(transaction, c.req.param('uuid'));
      if (ended === null) await setEnded(transaction, uuid, now());
    });
    return serve(c, c.req.param('uuid'));
  });
}

export function placementRoutes(app: App, { db }: Broker): void {
  for (const kind of ['deployed', 'released', 'reserved'] as const) addRoutes(app, db, kind);
}
