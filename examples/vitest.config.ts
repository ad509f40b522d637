import { join } from 'node:path';
import { agentPact } from 'agent-pact/vitest-plugin';
import { defineConfig } from 'vitest/config';

const root = import.meta.dirname;
const folders = (pacts: string, schemas: string) => ({
  AGENT_PACT_PACTS: join(root, pacts),
  AGENT_PACT_SCHEMAS: join(root, schemas),
});

export default defineConfig({
  root,
  plugins: [agentPact()],
  test: {
    projects: [
      {
        extends: true,
        test: {
          name: 'fleet',
          include: ['fleet/**/*.test.ts'],
          testTimeout: 60_000,
          env: folders('../pacts', 'fleet/schemas'),
        },
      },
      {
        extends: true,
        test: {
          name: 'guides',
          exclude: ['fleet', 'python-receiver', '**/node_modules'],
          testTimeout: 60_000,
          env: folders('../.agent-pact/pacts', '../.agent-pact/schemas'),
        },
      },
    ],
  },
});
