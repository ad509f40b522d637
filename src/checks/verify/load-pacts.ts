import { requireConnection, usesBroker } from '../../broker/client/connection.ts';
import type { Config } from '../../config/config-schema.ts';
import { atRoot, type Finding } from '../../model/finding.ts';
import { InputError } from '../../support/input-error.ts';
import { didYouMean } from '../../support/resemblance.ts';
import { readToVerify } from '../../contracts/pact/readings.ts';
import type { BrokerLink } from './broker/link.ts';
import { type SenderPact, sourceName } from './case.ts';
import type { VerifyOptions } from './options.ts';

interface LoadedPacts {
  pacts: SenderPact[];
  /** Why there is nothing, or less than there should be, to verify. */
  findings: Finding[];
  /** Set when the pacts came from a broker. */
  link?: BrokerLink;
}

function emptyPact(pact: SenderPact): Finding {
  const fix = `Run the tests of ${pact.consumer}, or delete that pact.`;
  return atRoot('no-interactions', `${sourceName(pact)} holds no interaction.`, fix);
}

function noPacts(sender: string, origin: string, others: readonly SenderPact[]): Finding {
  const senders = others.map(({ provider }) => provider);
  const fix = others.some(({ consumer }) => consumer === sender)
    ? `${sender} is the receiver in a pact there. Name the agent that sends to it.`
    : `Have a receiver record what it expects, or check the name.${didYouMean(sender, senders)}`;
  return atRoot('no-pacts', `${origin} has no pact for the sender ${sender}.`, fix);
}

/** The folder or file that holds the pacts. Undefined when they come from a broker. */
export function folderOfPacts(options: VerifyOptions, config: Config): string | undefined {
  const { pacts, broker = {} } = options;
  const isBroker =
    broker && (!!broker.pactUrls?.length || usesBroker({ ...broker, pacts }, config.broker));
  return isBroker ? undefined : config.pacts;
}

/** The pacts that a sender has to meet, from a folder or a broker. */
export async function loadPacts(
  sender: string,
  options: VerifyOptions,
  config: Config,
): Promise<LoadedPacts> {
  function loaded(all: SenderPact[], origin: string): LoadedPacts {
    const pacts = all.filter(({ provider }) => provider === sender);
    const empty = pacts.filter(({ interactions }) => interactions.length === 0).map(emptyPact);
    return { pacts, findings: pacts.length > 0 ? empty : [noPacts(sender, origin, all)] };
  }
  const broker = options.broker || {};
  const folder = folderOfPacts(options, config);
  if (folder !== undefined) {
    if (broker.publish) {
      throw new InputError(
        'Only the results for pacts from a broker can be published. Name a broker, and no folder of pacts.',
      );
    }
    return loaded(readToVerify(folder, sender, { optional: options.pacts === undefined }), folder);
  }
  const connection = requireConnection(broker, config.broker);
  const { linkToBroker } = await import('./broker/link.ts');
  const link = linkToBroker(connection, sender, broker);
  return { ...loaded(await link.fetchPacts(), connection.baseUrl), link };
}
