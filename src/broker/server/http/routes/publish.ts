import { setImmediate } from 'node:timers/promises';
import { InputError } from '../../../../support/input-error.ts';
import type { Broker } from '../../broker.ts';
import type { PactContent } from '../../model.ts';
import { type OfferedPact, publish } from '../../operations/publish.ts';
import { refPath } from '../../paths.ts';
import type { Reader } from '../../reading/reader.ts';
import { concerning } from '../../refusal.ts';
import { decodeText, readBody, type Valid } from '../body.ts';
import { type App, hal, link } from '../context.ts';
import {
  pacticipantLink,
  pactLink,
  shortPacticipant,
  shortVersion,
  versionLink,
} from '../documents.ts';
import { printable } from '../../../../support/text.ts';

const CONTRACTS_IN_A_TURN = 10;

async function decodeContract(
  reader: Reader,
  contract: Valid<'Publication'>['contracts'][number],
  pacticipant: string,
): Promise<PactContent> {
  const { consumerName: consumer, providerName: provider, content } = contract;
  if (consumer !== pacticipant) {
    throw new InputError(`is of ${consumer}, but the version is of ${pacticipant}`);
  }
  return reader.content(decodeText(Buffer.from(content, 'base64')), { consumer, provider });
}

export function publishRoutes(app: App, broker: Broker): void {
  app.post('/contracts/publish', async (c) => {
    const body = await readBody(c, 'Publication');
    const {
      pacticipantName: pacticipant,
      pacticipantVersionNumber: number,
      branch,
      tags = [],
    } = body;
    const version = { pacticipant, number };
    const mayChange = broker.settings.allowDangerousContractModification;
    const pacts: OfferedPact[] = [];
    for (const contract of body.contracts) {
      const reading = decodeContract(broker.reader, contract, pacticipant);
      const content = await concerning(`The pact with ${contract.providerName}`, reading);
      pacts.push({
        ...content,
        onConflict: mayChange ? (contract.onConflict ?? 'overwrite') : 'refuse',
      });
      // Many small pacts take as long as a large one, so other requests get their turn.
      if (pacts.length % CONTRACTS_IN_A_TURN === 0) await setImmediate();
    }
    const input = {
      ...version,
      branch,
      tags,
      buildUrl: body.buildUrl,
      extras: body.agentPact,
      pacts,
    };
    const published = await publish(c.var.broker, input);

    const labels = [
      branch && `on branch ${branch}`,
      tags.length > 0 && `with tags ${tags.join(', ')}`,
    ];
    const notices = [
      {
        type: 'info',
        text: [`Recorded ${pacticipant} version ${number}`, ...labels].filter(Boolean).join(' '),
      },
      ...published.map(({ pact, change }) => ({
        type: 'success',
        text: `Pact successfully ${change === 'none' ? 'republished, unchanged,' : 'published'} for ${pacticipant} version ${number} and provider ${pact.content.provider}: ${pactLink(c, pact).href}`,
      })),
    ].map(({ type, text }) => ({ type, text: printable(text) }));
    return hal({
      notices,
      logs: notices.map(({ text }) => ({ level: 'info', message: text })),
      _embedded: {
        pacticipant: shortPacticipant(c, pacticipant),
        version: shortVersion(c, version),
      },
      _links: {
        'pb:pacticipant': pacticipantLink(c, pacticipant),
        'pb:pacticipant-version': versionLink(c, version),
        'pb:pacticipant-version-tags': tags.map((name) =>
          link(c, refPath(version, { kind: 'tag', name }), name),
        ),
        'pb:contracts': published.map(({ pact }) => pactLink(c, pact)),
      },
    });
  });
}
