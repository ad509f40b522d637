export { chainOf, withChain } from '../adapters/a2a/chain.ts';
export { type ExecutorGuardOptions, guardExecutor } from '../adapters/a2a/guard-executor.ts';
export { guardInterceptor } from '../adapters/a2a/guard-interceptor.ts';
export type { A2aGuardOptions } from '../adapters/a2a/parts.ts';
