import type { BrokerSettings } from '../../../broker/client/connection.ts';
import type { KeptSamplesQuery } from '../../../broker/protocol/kept-samples.ts';
import { InputError } from '../../../support/input-error.ts';
import { refuseUnknownOptions } from '../../../support/options.ts';

/** Where a sender's kept samples are, and what becomes of the verdict on them. */
export interface ReceiverBrokerOptions extends BrokerSettings {
  /** The default is whether `PACT_BROKER_PUBLISH_VERIFICATION_RESULTS` is `true`. */
  publish?: boolean;
  /** The receiver's version. The default is the commit. */
  version?: string;
}

export function checkBrokerOptions(given: ReceiverBrokerOptions | false | undefined): void {
  const known = ['baseUrl', 'token', 'username', 'password', 'publish', 'version'];
  refuseUnknownOptions('broker', given || undefined, known);
}

/** The one sender, and the one version of it, that the caller or a webhook's variables name. */
export function narrowing({ sender, senderVersion }: KeptSamplesQuery = {}): KeptSamplesQuery {
  // An unset shell variable must not quietly become other versions.
  if (senderVersion?.trim() === '') throw new InputError("The sender's version is empty.");
  const { AGENT_PACT_SENDER: named, AGENT_PACT_SENDER_VERSION: namedVersion } = process.env;
  const isOther = named && sender !== undefined && sender !== named;
  const query = {
    sender: sender ?? (named || undefined),
    senderVersion: senderVersion ?? ((!isOther && namedVersion) || undefined),
  };
  if (query.sender || !query.senderVersion) return query;
  throw new InputError("A sender's version needs its sender: --sender, or AGENT_PACT_SENDER.");
}
