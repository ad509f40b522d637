import { defineConfig } from 'vitest/config';
import { projectsOf } from './test/support/projects.ts';

export default defineConfig({
  test: {
    projects: projectsOf('test/unit/**/*.test.ts'),
    env: {
      PACT_DO_NOT_TRACK: 'true',
      SCARF_ANALYTICS: 'false',
      // In GitHub Actions, commands would add annotations to the output that tests compare.
      GITHUB_ACTIONS: '',
      // No test leaves the machine, and Node takes 50 ms to read extra certificates as it starts.
      NODE_EXTRA_CA_CERTS: '',
    },
    // Most tests wait for a child process, so every core can have one.
    maxWorkers: '100%',
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
