import type { Config } from '../config/config-schema.ts';
import { checkHeaders } from '../files/headers.ts';
import { checkWaivers } from '../finding/check-waivers.ts';
import { refuseUnknownOptions } from '../finding/unknown-options.ts';
import { BROKER_OPTIONS, VERIFY_OPTIONS, type VerifyOptions } from './options.ts';

/** The options, with what they leave open taken from the sender's section of the configuration. */
export function withConfiguration(
  sender: string,
  options: VerifyOptions,
  config: Config,
): VerifyOptions {
  refuseUnknownOptions('verifySender', options, VERIFY_OPTIONS);
  refuseUnknownOptions('broker', options.broker || undefined, BROKER_OPTIONS);
  checkWaivers(options.waivers);
  checkHeaders(options.headers ?? {});
  const section = new Map(Object.entries(config.senders ?? {})).get(sender) ?? {};
  const { command, url, protocol, declaredOnly: _ofOneAgent, ...rest } = section;
  const namesSender = options.sends ?? options.command ?? options.url ?? options.transport;
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return {
    ...rest,
    ...(options.sends === undefined && { protocol }),
    ...(namesSender === undefined && { command, url }),
    ...(Object.fromEntries(given) as VerifyOptions),
    waivers: [...(config.waivers ?? []), ...(options.waivers ?? [])],
  };
}
