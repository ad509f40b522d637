import { openBroker } from '../../../broker/client/broker.ts';
import { findConnection, requireConnection } from '../../../broker/client/connection.ts';
import { otherBroker } from '../../../broker/client/other-broker.ts';
import { shortCommits } from '../../../broker/protocol/short-commits.ts';
import { importBroker, type ImportReport } from '../../../broker/server/importing/import-broker.ts';
import { closeQuietBroker, openQuietBroker } from '../../../broker/server/open-broker.ts';
import { withDefaults } from '../../../broker/server/settings.ts';
import { count, printable } from '../../../support/text.ts';
import { type BrokerFlags, brokerSettings } from '../../options.ts';
import { finish, type JsonFlag, note } from '../../output.ts';

export interface ImportFlags extends BrokerFlags, JsonFlag {
  fromPactBroker: string;
}

function linesOf({ added, compared, differences }: ImportReport): string[] {
  const amounts = [
    count(added.agents, 'agent'),
    count(added.versions, 'version'),
    count(added.pacts, 'pact'),
    count(added.results, 'result'),
    count(added.environments, 'environment'),
    count(added.live, 'live version'),
  ];
  const questions = count(compared, 'question');
  return [
    `Added ${amounts.join(', ')}.`,
    ...differences.map(({ agent, version, environment, there, here }) => {
      const place = environment ? `to ${environment}` : 'beside the newest versions';
      return shortCommits(`✗ ${agent} ${version} ${place}: ${there} there, ${here} here.`);
    }),
    compared === 0
      ? 'That broker has no version, so there was nothing to compare.'
      : differences.length === 0
        ? `The two brokers gave the same answer to ${questions}.`
        : `The two brokers differ on ${differences.length} of ${questions}. can-i-deploy says why. If the other one is in use, run the import again.`,
  ];
}

export async function runImportBroker(db: string, flags: ImportFlags): Promise<void> {
  const connection = requireConnection({ ...brokerSettings(flags), baseUrl: flags.fromPactBroker });
  // The variables may already be those of the new broker, whose credentials the old one must not see.
  const usual = findConnection();
  if (
    usual &&
    usual.baseUrl !== connection.baseUrl &&
    usual.authorization === connection.authorization
  )
    delete connection.authorization;
  const other = otherBroker(openBroker(connection));
  const broker = await openQuietBroker(withDefaults({ db }));
  const report = await importBroker(broker, other, note).finally(() => closeQuietBroker(broker));
  const outcome =
    report.differences.length > 0 ? 'broken' : report.compared > 0 ? 'holds' : 'undecided';
  finish(outcome, flags, { ok: outcome === 'holds', ...report }, () =>
    linesOf(report).map(printable).join('\n'),
  );
}
