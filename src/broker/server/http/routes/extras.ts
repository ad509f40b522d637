import { readableSamples } from '../../access/samples.ts';
import type { Broker } from '../../broker.ts';
import { daysAgo } from '../../clock.ts';
import { liveContracts } from '../../operations/live-contracts.ts';
import { inheritableSets, recordValidations } from '../../operations/kept-samples.ts';
import { deleteOutdatedSummaries, listSummaries, saveSummary } from '../../store/summaries.ts';
import { read, write } from '../../store/transactions.ts';
import { readSchemas, ownSamplesOf } from '../../store/version-extras.ts';
import { announceRejections } from '../../webhooks/alerts.ts';
import { readBody, validate, validNames } from '../body.ts';
import { type App, hal } from '../context.ts';
import { environmentAt, versionAt } from '../lookups.ts';
import { ENVIRONMENT, VERSION, RECEIVERS } from '../patterns.ts';
import type { Db } from '../../store/db.ts';
import type { Environment } from '../../store/environments.ts';
import { announceSamples } from '../../webhooks/events.ts';
import { saveVersionOfAnyone } from '../../operations/versions.ts';
import { writeAndAnnounce } from '../../webhooks/judged-events.ts';

export function extraRoutes(app: App, broker: Broker): void {
  const { db, settings } = broker;
  async function serveExtras(address: { pacticipant: string; version: string }): Promise<Response> {
    const { id, schemas, waivers, conversations, declaredOnly } = await versionAt(db, address);
    const ownSamples = (await ownSamplesOf(db, [id])).get(id) ?? [];
    return hal({
      schemas: await readSchemas(db, schemas),
      waivers,
      conversations,
      declaredOnly,
      ownSamples,
    });
  }

  app.get(`${VERSION}/agent-pact`, (c) => serveExtras(c.req.param()));
  app.put(`${VERSION}/agent-pact`, async (c) => {
    const address = await validNames(c.req.param());
    const extras = await readBody(c, 'VersionExtras');
    const input = { pacticipant: address.pacticipant, number: address.version, extras };
    await writeAndAnnounce(
      c.var.broker,
      (transaction) => saveVersionOfAnyone(transaction, input),
      (outbox) => announceSamples(outbox, input, extras.sampleSets ?? []),
    );
    return serveExtras(address);
  });

  app.get(`${RECEIVERS}/:receiver/kept-samples`, async (c) => {
    const query = await validate(
      'KeptSamplesQuery',
      { ...c.req.query(), ...c.req.param() },
      'The address',
    );
    return hal(await readableSamples(broker, c.var.actor, query.receiver, query));
  });
  app.get('/agent-pact/senders/:pacticipant/samples', async (c) => {
    const query = await validate(
      'InheritanceQuery',
      { ...c.req.query(), ...c.req.param() },
      'The address',
    );
    return hal({
      sets: await read(db, (snapshot) => inheritableSets(snapshot, query.pacticipant, query)),
    });
  });
  app.post(`${RECEIVERS}/:pacticipant/versions/:version/validations`, async (c) => {
    const { pacticipant, version: number } = await validNames(c.req.param());
    const { validations } = await readBody(c, 'ValidationPublication');
    await write(c.var.broker.db, (transaction) =>
      recordValidations(transaction, { pacticipant, number }, validations),
    );
    return hal({ stored: validations.length }, 201);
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
    const { summaries } = await readBody(c, 'ReplayPublication');
    const since = daysAgo(settings.replayDays);
    const recent = summaries.filter(({ window }) => window.end >= since);
    async function save(transaction: Db): Promise<Environment> {
      const environment = await environmentAt(transaction, c.req.param());
      await Promise.all(summaries.map((each) => saveSummary(transaction, environment.uuid, each)));
      await deleteOutdatedSummaries(transaction, since);
      return environment;
    }
    await writeAndAnnounce(c.var.broker, save, (outbox, environment) =>
      announceRejections(outbox, environment, recent),
    );
    return hal({ stored: recent.length, expired: summaries.length - recent.length }, 201);
  });
}
