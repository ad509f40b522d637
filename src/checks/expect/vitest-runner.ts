import type * as Vitest from 'vitest';

type VitestRunner = Pick<
  typeof Vitest.TestRunner,
  'getCurrentTest' | 'getCurrentSuite' | 'getSuiteHooks'
>;

/** Gone from vitest 5, so no bundler must look for it. */
const SUITE_ENTRY = ['vitest', 'suite'].join('/');

/** What vitest knows of the running test. Before 4.1 these functions have an entry of their own. */
export async function runnerOf(
  vitest: Partial<Pick<typeof Vitest, 'TestRunner'>>,
): Promise<VitestRunner> {
  if (vitest.TestRunner) return vitest.TestRunner;
  const suite = (await import(/* @vite-ignore */ SUITE_ENTRY)) as VitestRunner & {
    getHooks: VitestRunner['getSuiteHooks'];
  };
  // In vitest 3 only the worker knows the file of a suite that is being collected.
  const worker = (): { current?: Vitest.RunnerTask } =>
    Reflect.get(globalThis, '__vitest_worker__');
  const getCurrentSuite = (() => ({
    ...suite.getCurrentSuite(),
    file: worker().current?.file,
  })) as unknown as VitestRunner['getCurrentSuite'];
  return { ...suite, getCurrentSuite, getSuiteHooks: suite.getHooks };
}
