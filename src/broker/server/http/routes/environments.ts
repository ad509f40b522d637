import { randomUUID } from 'node:crypto';
import { InputError } from '../../../../support/input-error.ts';
import type { Broker } from '../../broker.ts';
import { removeEnvironment } from '../../operations/removal.ts';
import {
  type Environment,
  findEnvironment,
  listEnvironments,
  saveEnvironment,
} from '../../store/environments.ts';
import { write } from '../../store/transactions.ts';
import { readBody } from '../body.ts';
import { type App, deleted, type Exchange, hal, link, selfLink, stamps } from '../context.ts';
import { environmentAt } from '../lookups.ts';

export function environmentDocument(c: Exchange, environment: Environment): object {
  const { uuid, name, displayName, production, contacts } = environment;
  const path = `/environments/${uuid}`;
  return {
    uuid,
    name,
    displayName,
    production,
    contacts,
    ...stamps(environment),
    _links: {
      self: link(c, path, name),
      'pb:currently-deployed-deployed-versions': link(
        c,
        `${path}/deployed-versions/currently-deployed`,
      ),
      'pb:currently-supported-released-versions': link(
        c,
        `${path}/released-versions/currently-supported`,
      ),
      'pb:environments': link(c, '/environments'),
    },
  };
}

export function environmentRoutes(app: App, { db }: Broker): void {
  async function save(c: Exchange, uuid: string): Promise<object> {
    const {
      name,
      displayName = name,
      production = false,
      contacts,
    } = await readBody(c, 'EnvironmentDefinition');
    const saved = await write(c.var.broker.db, async (transaction) => {
      const namesake = await findEnvironment(transaction, { name });
      if (namesake && namesake.uuid !== uuid) {
        throw new InputError(`An environment named "${name}" already exists.`);
      }
      await saveEnvironment(transaction, { uuid, name, displayName, production, contacts });
      return environmentAt(transaction, { uuid });
    });
    return environmentDocument(c, saved);
  }

  app.get('/environments', async (c) => {
    const environments = await listEnvironments(db, { name: c.req.query('name') || undefined });
    return hal({
      _embedded: { environments: environments.map((each) => environmentDocument(c, each)) },
      _links: {
        self: selfLink(c),
        'pb:environments': environments.map(({ uuid, name }) =>
          link(c, `/environments/${uuid}`, name),
        ),
      },
    });
  });
  app.post('/environments', async (c) => {
    const uuid = randomUUID();
    return hal(await save(c, uuid), 201, link(c, `/environments/${uuid}`).href);
  });
  app.get('/environments/:uuid', async (c) =>
    hal(environmentDocument(c, await environmentAt(db, c.req.param()))),
  );
  app.put('/environments/:uuid', async (c) =>
    hal(await save(c, (await environmentAt(db, c.req.param())).uuid)),
  );
  app.delete('/environments/:uuid', (c) =>
    deleted(c, async (transaction) =>
      removeEnvironment(transaction, await environmentAt(transaction, c.req.param())),
    ),
  );
}
