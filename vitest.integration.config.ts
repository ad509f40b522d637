import { defineConfig } from 'vitest/config';
import unit from './vitest.config.ts';

// These suites need services, other programs or the public test sets; `.ci/run` provides them.
export default defineConfig({
  test: {
    ...unit.test,
    include: ['test/{integration,docs}/**/*.test.ts'],
    testTimeout: 240_000,
    hookTimeout: 240_000,
  },
});
