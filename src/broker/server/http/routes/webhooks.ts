import { randomUUID } from 'node:crypto';
import { InputError } from '../../../../support/input-error.ts';
import type { Broker } from '../../broker.ts';
import { found } from '../../refusal.ts';
import { findPacticipant } from '../../store/pacticipants.ts';
import { write } from '../../store/transactions.ts';
import { listDeliveries, listWebhooks, saveWebhook } from '../../store/webhooks.ts';
import { contextForTest } from '../../webhooks/events.ts';
import { answerOn } from '../../webhooks/judged-events.ts';
import { parametersOf } from '../../webhooks/parameters.ts';
import { renderRequest } from '../../webhooks/render.ts';
import { send } from '../../webhooks/send.ts';
import {
  maskSecrets,
  type WebhookParameters,
  restoreSecrets,
  type Webhook,
  type WebhookDefinition,
} from '../../webhooks/webhook.ts';
import { readBody, validate } from '../body.ts';
import { type App, deleted, type Exchange, hal, type Link, link, selfLink } from '../context.ts';
import { deleteRow } from '../../store/rows.ts';
import { WEBHOOK_LISTS } from '../patterns.ts';

const LISTED_DELIVERIES = 100;

const teamOf = ({ var: { actor } }: Exchange): string | undefined =>
  actor.role === 'administrator' ? undefined : actor.name;

const titleOf = ({ description, request }: Webhook): string =>
  description ?? `${request.method} ${new URL(request.url).host}`;

const webhookLink = (c: Exchange, webhook: Webhook): Link =>
  link(c, `/webhooks/${webhook.uuid}`, titleOf(webhook), titleOf(webhook));

function webhookDocument(c: Exchange, webhook: Webhook): object {
  return {
    ...webhook,
    description: titleOf(webhook),
    request: maskSecrets(webhook.request),
    _links: {
      self: webhookLink(c, webhook),
      'pb:execute': link(c, `/webhooks/${webhook.uuid}/execute`),
      'pb:webhooks': link(c, '/webhooks'),
      'ap:deliveries': link(c, `/webhooks/${webhook.uuid}/deliveries`),
    },
  };
}

export function webhookRoutes(app: App, { db, dispatcher: { allowList } }: Broker): void {
  const webhookAt = async (uuid: string): Promise<Webhook> =>
    found((await listWebhooks(db, uuid))[0], 'such webhook');

  /** Older clients name the pacticipants in the path. */
  async function readDefinition(c: Exchange): Promise<WebhookDefinition> {
    const definition = await readBody(c, 'WebhookDefinition');
    allowList.check(definition.request);
    for (const role of ['consumer', 'provider'] as const) {
      const name = c.req.param(role) ?? definition[role]?.name;
      if (name === undefined) continue;
      if (!(await findPacticipant(db, name)))
        throw new InputError(`There is no pacticipant named "${name}".`);
      definition[role] = { name };
    }
    return definition;
  }

  async function save(c: Exchange, uuid: string): Promise<Response> {
    const definition = await readDefinition(c);
    const [stored] = await listWebhooks(db, uuid);
    const request = restoreSecrets(definition.request, stored?.request);
    await write(c.var.broker.db, (transaction) =>
      saveWebhook(transaction, uuid, { ...definition, request, team: teamOf(c) }),
    );
    const webhook = await webhookAt(uuid);
    const document = webhookDocument(c, webhook);
    return stored ? hal(document) : hal(document, 201, webhookLink(c, webhook).href);
  }

  async function execute(c: Exchange, webhook: WebhookDefinition): Promise<Response> {
    const context = await contextForTest(c.var.broker, webhook);
    const parameters = context
      ? parametersOf('test', {
          ...context,
          answer: await answerOn(c.var.broker, context),
          summary: 'This is a test.',
        })
      : { eventName: 'test' };
    const request = renderRequest(webhook.request, parameters);
    // Nothing is stored but the audit's event.
    await write(c.var.broker.db, () => Promise.resolve());
    const { success, status, log } = await send(request, allowList);
    return hal({
      success,
      logs: log,
      request: maskSecrets(request),
      response: status === undefined ? undefined : { status },
      _links: { 'try-again': selfLink(c) },
    });
  }

  app.on('POST', WEBHOOK_LISTS, (c) => save(c, randomUUID()));
  app.on('GET', WEBHOOK_LISTS, async (c) => {
    const [consumer, provider] = [c.req.param('consumer'), c.req.param('provider')];
    const webhooks = (await listWebhooks(db)).filter(
      (each) =>
        (teamOf(c) ?? each.team) === each.team &&
        (!consumer || each.consumer?.name === consumer) &&
        (!provider || each.provider?.name === provider),
    );
    const links = webhooks.map((webhook) => webhookLink(c, webhook));
    return hal({ _links: { self: selfLink(c), 'pb:create': selfLink(c), 'pb:webhooks': links } });
  });
  app.post('/webhooks/execute', async (c) => execute(c, await readDefinition(c)));
  app.get('/webhooks/:uuid', async (c) =>
    hal(webhookDocument(c, await webhookAt(c.req.param('uuid')))),
  );
  app.put('/webhooks/:uuid', async (c) =>
    save(c, await validate('WebhookUuid', c.req.param('uuid'), 'The uuid')),
  );
  app.delete('/webhooks/:uuid', async (c) => {
    const { uuid } = await webhookAt(c.req.param('uuid'));
    return deleted(c, (transaction) => deleteRow(transaction, 'webhooks', { uuid }));
  });
  app.post('/webhooks/:uuid/execute', async (c) =>
    execute(c, await webhookAt(c.req.param('uuid'))),
  );
  app.get('/webhooks/:uuid/deliveries', async (c) => {
    const { uuid } = await webhookAt(c.req.param('uuid'));
    const deliveries = (await listDeliveries(db, uuid, LISTED_DELIVERIES)).map((delivery) => ({
      event: (JSON.parse(delivery.parameters) as WebhookParameters).eventName,
      status: delivery.success ? 'delivered' : delivery.due ? 'waiting' : 'failed',
      attempts: delivery.attempts,
      nextAttemptAt: delivery.due ?? undefined,
      createdAt: delivery.created,
      log: delivery.log,
    }));
    return hal({ deliveries });
  });
}
