import { expect, test } from 'vitest';
import { agentPact } from '../../../test/support/cli.ts';
import { folder, folders } from './samples.ts';

const env = { AGENT_PACT_PACTS: folders.pacts, AGENT_PACT_SCHEMAS: folders.schemas };

test.each([
  'lint schemas --deny-warnings',
  'lint schemas/checker --profile flat --profile openai --profile anthropic --deny-warnings',
  'generate docs --out generated --check',
])('agent-pact %s', async (command) => {
  const { status, json } = await agentPact([...command.split(' '), '--json'], { cwd: folder, env });
  expect({ status, findings: json?.findings }).toEqual({ status: 0, findings: [] });
});
