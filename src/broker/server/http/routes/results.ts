import type { Broker } from '../../broker.ts';
import type { Content } from '../../model.ts';
import { recordResult } from '../../operations/record-result.ts';
import { contentPath, readPactContext, resultPath } from '../../paths.ts';
import { found } from '../../refusal.ts';
import { findResult, type FullResult } from '../../store/results.ts';
import { readBody } from '../body.ts';
import { type App, type Exchange, hal, link } from '../context.ts';
import { type PactAddress, pactAt } from '../lookups.ts';
import { PAIR, CONTENT } from '../patterns.ts';

function resultDocument(c: Exchange, content: Content, result: FullResult): object {
  const { id, success, created, providerVersion, details, interactions } = result;
  return {
    providerName: content.provider,
    providerApplicationVersion: providerVersion,
    success,
    verificationDate: created,
    ...details,
    agentPact: interactions && { interactions },
    _links: {
      self: link(c, resultPath(content, id), `Verification result ${id}`),
      'pb:pact-version': link(c, contentPath(content), content.sha),
    },
  };
}

export function resultRoutes(app: App, broker: Broker): void {
  async function serve(c: Exchange, address: PactAddress, id?: number): Promise<Response> {
    const { content } = await pactAt(broker.db, address);
    const result = found(await findResult(broker.db, content, id), 'such verification result');
    return hal(resultDocument(c, content, result));
  }

  for (const path of [CONTENT, `${CONTENT}/metadata/:metadata`] as const) {
    app.post(`${path}/verification-results`, async (c) => {
      const { consumer, provider, sha } = c.req.param();
      const { success, providerApplicationVersion, agentPact, ...details } = await readBody(
        c,
        'VerificationResult',
      );
      const input = {
        content: { consumer, provider, sha },
        context: readPactContext(c.req.param('metadata')),
        providerVersion: providerApplicationVersion,
        success,
        details,
        extras: agentPact,
      };
      const { pact, result } = await recordResult(c.var.broker, input);
      const location = link(c, resultPath(pact.content, result.id)).href;
      return hal(resultDocument(c, pact.content, result), 201, location);
    });
    app.get(`${path}/verification-results/:id{[0-9]{1,9}}`, (c) =>
      serve(c, c.req.param(), Number(c.req.param('id'))),
    );
  }
  for (const path of [
    CONTENT,
    `${PAIR}/version/:version`,
    `${PAIR}/latest`,
    `${PAIR}/latest/:tag`,
  ] as const) {
    app.get(`${path}/verification-results/latest`, (c) => serve(c, c.req.param()));
  }
}
