import type { z } from 'zod';
import type { Route } from '../../../finding/finding.ts';
import { groupBy } from '../../../finding/lists.ts';
import type { Broker } from '../../broker.ts';
import { daysAgo } from '../../clock.ts';
import { liveContracts } from '../../operations/live-contracts.ts';
import { saveVersionOfAnyone } from '../../operations/versions.ts';
import { deleteSummariesBefore, listSummaries, saveSummary } from '../../store/summaries.ts';
import { read, write } from '../../store/transactions.ts';
import { readOwnSamples, readSchemas } from '../../store/version-extras.ts';
import { readAddress, readBody } from '../body.ts';
import { type App, hal } from '../context.ts';
import { environmentAt, versionAt } from '../lookups.ts';
import { VERSION } from '../patterns.ts';
import { ReplayPublication, VersionAddress, VersionExtras } from '../shapes.ts';

const ENVIRONMENT = '/agent-pact/environments/:name';

const pairOf = ({ from, to }: Route): string => JSON.stringify([from, to]);

export function extraRoutes(app: App, { db, settings }: Broker): void {
  async function serveExtras(address: z.output<typeof VersionAddress>): Promise<Response> {
    const { id, schemas, waivers, declaredOnly } = await versionAt(db, address);
    const ownSamples = await readOwnSamples(db, id);
    return hal({ schemas: await readSchemas(db, schemas), waivers, declaredOnly, ownSamples });
  }

  app.get(`${VERSION}/agent-pact`, (c) => serveExtras(c.req.param()));
  app.put(`${VERSION}/agent-pact`, async (c) => {
    const address = readAddress(c, VersionAddress);
    const extras = await readBody(c, VersionExtras);
    const input = { pacticipant: address.pacticipant, number: address.version, extras };
    await write(db, (transaction) => saveVersionOfAnyone(transaction, input));
    return serveExtras(address);
  });

  app.get(`${ENVIRONMENT}/live-contracts`, async (c) => {
    const { name } = await environmentAt(db, c.req.param());
    return hal(await read(db, (snapshot) => liveContracts(snapshot, name)));
  });
  app.get(`${ENVIRONMENT}/replay-summaries`, async (c) => {
    const { uuid } = await environmentAt(db, c.req.param());
    return hal({ summaries: await listSummaries(db, uuid, daysAgo(settings.replayDays)) });
  });
  app.post(`${ENVIRONMENT}/replay-summaries`, async (c) => {
    const { summaries, waivers = [] } = await readBody(c, ReplayPublication);
    const since = daysAgo(settings.replayDays);
    const recent = summaries.filter(({ window }) => window.end >= since);
    const waiversOf = groupBy(waivers, pairOf);
    await write(db, async (transaction) => {
      const { uuid } = await environmentAt(transaction, c.req.param());
      await deleteSummariesBefore(transaction, since);
      await Promise.all(
        recent.map((summary) =>
          saveSummary(transaction, uuid, {
            ...summary,
            waivers: waiversOf.get(pairOf(summary)) ?? [],
          }),
        ),
      );
    });
    return hal({ stored: recent.length, expired: summaries.length - recent.length }, 201);
  });
}
