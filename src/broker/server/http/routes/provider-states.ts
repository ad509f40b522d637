import { groupBy } from '../../../../support/lists.ts';
import { canonicalJson } from '../../../../support/canonical.ts';
import type { Broker } from '../../broker.ts';
import type { PactPick } from '../../model.ts';
import { pickPacts, readContent } from '../../store/pacts.ts';
import { type App, hal } from '../context.ts';
import { environmentAt, pacticipantAt } from '../lookups.ts';
import { PROVIDER } from '../patterns.ts';

export function providerStateRoutes(app: App, { db, reader }: Broker): void {
  async function listStates(provider: string, pick: PactPick): Promise<Response> {
    await pacticipantAt(db, provider);
    const reading = (await pickPacts(db, { provider }, pick)).map(async ({ content }) => {
      const own = await reader.run('states', await readContent(db, content));
      return own.map((state) => ({ ...state, consumer: content.consumer }));
    });
    const states = await Promise.all(reading);
    const groups = groupBy(states.flat(), ({ name, params }) => canonicalJson([name, params]));
    const providerStates = [...groups.keys()].sort().map((key) => {
      const group = groups.get(key)!;
      const { name, params } = group[0]!;
      return { name, params, consumers: [...new Set(group.map(({ consumer }) => consumer))] };
    });
    return hal({ providerStates });
  }

  app.get(`${PROVIDER}/provider-states`, (c) =>
    listStates(c.req.param('provider'), { pact: 'mainline' }),
  );
  app.get(`${PROVIDER}/provider-states/branch/:branch`, (c) =>
    listStates(c.req.param('provider'), {
      by: 'head',
      kind: 'branch',
      name: c.req.param('branch'),
    }),
  );
  app.get(`${PROVIDER}/provider-states/environment/:uuid`, async (c) => {
    const { name } = await environmentAt(db, { uuid: c.req.param('uuid') });
    return listStates(c.req.param('provider'), { by: 'environment', name });
  });
}
