import { defineConfig } from 'vitest/config';
import { projectsOf } from './test/support/projects.ts';
import unit from './vitest.config.ts';

// These suites need services, other programs or the public test sets; `.ci/run` provides them.
export default defineConfig({
  test: {
    ...unit.test,
    projects: projectsOf('test/{integration,docs}/**/*.test.ts'),
    testTimeout: 240_000,
    hookTimeout: 240_000,
  },
});
