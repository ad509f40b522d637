import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/unit/**/*.test.ts'],
    // In GitHub Actions, commands would add annotations to the output that tests compare.
    env: { PACT_DO_NOT_TRACK: 'true', SCARF_ANALYTICS: 'false', GITHUB_ACTIONS: '' },
    // Most tests wait for a child process, so every core can have one.
    maxWorkers: '100%',
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
