import type { Broker } from '../../broker.ts';
import { removeIntegration } from '../../operations/removal.ts';
import { listIntegrations } from '../../store/pacticipants.ts';
import { type App, deleted, hal, selfLink } from '../context.ts';
import { shortPacticipant } from '../documents.ts';

export function integrationRoutes(app: App, { db }: Broker): void {
  app.get('/integrations', async (c) => {
    const integrations = (await listIntegrations(db)).map(({ consumer, provider }) => ({
      consumer: shortPacticipant(c, consumer),
      provider: shortPacticipant(c, provider),
    }));
    return hal({ _embedded: { integrations }, _links: { self: selfLink(c) } });
  });
  app.delete('/integrations/provider/:provider/consumer/:consumer', (c) =>
    deleted(c, (transaction) => removeIntegration(transaction, c.req.param())),
  );
}
