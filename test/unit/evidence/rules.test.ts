import { expect, test } from 'vitest';
import { evidence, evidenceRules } from '../../../src/entries/tools.ts';
import type { RuleFixture } from '../../../src/authoring/evidence/rules/rule.ts';
import { serve } from '../../support/http-server.ts';

async function codesOf({ document, probe, reply = {} }: RuleFixture) {
  const { status = 200, mediaType = 'application/json', body } = reply;
  const baseUrl = await serve((_, response) =>
    response.writeHead(status, { 'content-type': mediaType }).end(JSON.stringify(body)),
  );
  const { findings } = await evidence(document, { baseUrl, probes: probe ? [probe] : [] });
  return findings.map(({ code, severity }) => `${severity} ${code}`);
}

test.each(evidenceRules)(
  '$id tells its fixtures apart',
  async ({ id, severity, failing, passing }) => {
    expect(new Set(await codesOf(failing))).toEqual(new Set([`${severity} ${id}`]));
    expect(await codesOf(passing)).toEqual([]);
  },
);
