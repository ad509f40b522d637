import { hrefOf, path } from '../../../broker/client/broker.ts';
import { WEBHOOK_EVENTS } from '../../../broker/protocol/webhook-events.ts';
import { parseHeaderLines } from '../../../support/http/headers.ts';
import { readText } from '../../../support/files/read-document.ts';
import { flagAt, members, optional, textAt } from '../../../support/shape.ts';
import { InputError } from '../../../support/input-error.ts';
import { type Json, jsonOrText } from '../../../support/json.ts';
import type { BrokerAction } from './run.ts';

interface WebhookFlags extends Partial<
  Record<`${'consumer' | 'provider'}${'' | 'Label'}`, string>
> {
  uuid?: string;
  request: string;
  header?: string[];
  data?: string;
  user?: string;
  description?: string;
}

/** JSON is sent as such, so that the broker knows how to escape the values that it fills in. */
const bodyOf = (data: string): Json =>
  jsonOrText(data.startsWith('@') ? readText(data.slice(1)) : data);

const scopeOf = (name?: string, label?: string): object | undefined =>
  name || label ? { name, label } : undefined;

export const save: BrokerAction<WebhookFlags> = async (flags, { broker, operands: [url] }) => {
  const isSet = (event: string): boolean =>
    event.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()) in flags;
  const events = Object.keys(WEBHOOK_EVENTS)
    .filter(isSet)
    .map((name) => ({ name }));
  if (events.length === 0)
    throw new InputError(
      'Give at least one event, such as --contract-requiring-verification-published.',
    );
  const [username, password] = flags.user?.split(/:(.*)/s) ?? [];
  const webhook = {
    description: flags.description,
    consumer: scopeOf(flags.consumer, flags.consumerLabel),
    provider: scopeOf(flags.provider, flags.providerLabel),
    events,
    request: {
      method: flags.request,
      url,
      headers: parseHeaderLines(flags.header),
      body: flags.data && bodyOf(flags.data),
      username,
      password,
    },
  };
  const saved = await (flags.uuid
    ? broker.request('PUT', path`/webhooks/${flags.uuid}`, webhook)
    : broker.request('POST', path`/webhooks`, webhook));
  return {
    json: saved,
    lines: [`Saved the webhook with UUID ${hrefOf(saved, 'self').split('/').at(-1)}.`],
  };
};

export const fire: BrokerAction<{ uuid: string }> = async ({ uuid }, { broker }) => {
  const result = await broker
    .expecting(members({ success: flagAt, logs: optional(textAt) }))
    .request('POST', path`/webhooks/${uuid}/execute`, {});
  return {
    json: result,
    lines: [
      ...(result.logs?.trimEnd().split('\n') ?? []),
      `The webhook ${result.success ? 'was delivered' : 'failed'}.`,
    ],
    outcome: result.success ? 'holds' : 'broken',
  };
};

export const remove: BrokerAction<{ uuid: string }> = async ({ uuid }, { broker }) => {
  await broker.request('DELETE', path`/webhooks/${uuid}`);
  return { json: { uuid, deleted: true }, lines: [`Deleted the webhook ${uuid}.`] };
};
